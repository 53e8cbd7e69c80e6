"""The posts under review: their groups of copies, and the order in which they are drawn at random."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from infodemic.records.labelled import content_checksum
from infodemic.text.repeats import post_key


class Pool:
    """Rows are sorted, so the same posts in another order are the same pool, with the same random sample."""

    def __init__(self, texts: Iterable[str], ids: Iterable[str]) -> None:
        rows = sorted(zip(texts, ids, strict=True))
        self.texts, self.ids = [text for text, _ in rows], [post_id for _, post_id in rows]
        self.target = content_checksum(self.texts)
        # Stored draws are places in this order, so it must never change.
        self.order = np.random.RandomState(int(self.target[:8], 16)).permutation(len(rows))

    @cached_property
    def keys(self) -> list[str]:
        return [post_key(text) for text in self.texts]

    @property
    def drawn_keys(self) -> list[str]:
        """The keys in the order of the draw."""
        return [self.keys[row] for row in self.order]

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {key: row for row, key in reversed(list(enumerate(self.keys)))}

    @cached_property
    def group_of(self) -> np.ndarray:
        return np.unique([self.row_of[key] for key in self.keys], return_inverse=True)[1]

    @cached_property
    def leaders(self) -> np.ndarray:
        """Each group's first row."""
        return np.unique(self.group_of, return_index=True)[1]

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.group_of)

    def judged(self, keys: Iterable[str]) -> dict[int, int]:
        """Map each group that holds one of these posts to the row of the first that it holds."""
        rows = [self.row_of[key] for key in keys if key in self.row_of]
        return {int(self.group_of[row]): row for row in reversed(rows)}
