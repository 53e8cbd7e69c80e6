"""One input's posts, beside the rows that they came from."""

from dataclasses import dataclass

import numpy as np

from infodemic.records.labelled import Labelled
from infodemic.records.table import Table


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
    hints: list[float | None] | None = None
    """The chance of misinformation, from 0 to 1. Only in a file of hints."""
    dates: np.ndarray | None = None
    """datetime64[s] in UTC, with NaT for a row that has none. This and what follows are read only from a target."""
    reach: np.ndarray | None = None
    """NaN for a row that has none. Reposts do not repeat their original's counts, so rows may be added up."""
    reach_unit: str = ""
    """What `reach` counts, in words that follow a number, such as "views" or "reposts and likes"."""
    links: list[str] | None = None
    """Each post's own http or https address, or an empty string."""
    earlier_texts: list[str] | None = None
    """What version 0.1 read as each row's text, under which labels may be stored. None if it read the same."""

    def labelled_rows(self) -> list[int]:
        return [i for i, label in enumerate(self.labels or []) if label is not None and self.texts[i]]

    def labelled(self) -> Labelled:
        labels, rows = self.labels or [], self.labelled_rows()
        return Labelled(
            [self.texts[i] for i in rows],
            np.array([labels[i] for i in rows], dtype=np.int64),
            np.array([bool(self.sampled and self.sampled[i]) for i in rows], dtype=bool),
        )
