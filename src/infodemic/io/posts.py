"""One input's posts, beside the rows that they came from."""

from dataclasses import dataclass

import numpy as np

from infodemic.io.table import Table
from infodemic.text.labelled import Labelled


@dataclass(frozen=True)
class Posts:
    """One input, row by row. A row with no text has an empty string."""

    origin: str
    table: Table
    texts: list[str]
    ids: list[str] | None = None
    labels: list[int | None] | None = None
    """None unless the reader was asked for them."""
    sampled: list[bool] | None = None

    def labelled_rows(self) -> list[int]:
        return [i for i, label in enumerate(self.labels or []) if label is not None and self.texts[i]]

    def labelled(self) -> Labelled:
        labels, rows = self.labels or [], self.labelled_rows()
        return Labelled(
            [self.texts[i] for i in rows],
            np.array([labels[i] for i in rows], dtype=np.int64),
            np.array([bool(self.sampled and self.sampled[i]) for i in rows], dtype=bool),
        )
