"""A linear model on hashed n-grams that imitates another detector. It reads posts as they are, without torch."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.text.hashing import BITS, batches_of, hashed_ngrams

log = logging.getLogger(__name__)

_MANY_POSTS, _MANY_SHARE = 10, 0.1
_FILE = "student.safetensors"
_UNKNOWN_SHARE, _KNOWN_SHARE = 0.15, 0.3


def hedged(margins: np.ndarray, known_share: np.ndarray, neutral: float) -> np.ndarray:
    """Draw a margin to `neutral` as fewer of the post's n-grams are known. Marks are known in any language."""
    return neutral + (margins - neutral) * np.interp(known_share, [_UNKNOWN_SHARE, _KNOWN_SHARE], [0, 1])


class Student:
    kind = "student"

    def __init__(self, buckets: np.ndarray, idf: np.ndarray, weights: np.ndarray, bias: float, neutral: float) -> None:
        """`neutral` is the margin of a post whose words it does not know: just under the threshold."""
        self._arrays, self._bias = {"buckets": buckets, "idf": idf, "weights": weights}, bias
        self._neutral, self._has_warned = neutral, False
        self._table = np.zeros((1 << BITS, 2), dtype=np.float32)
        self._table[buckets] = np.column_stack([idf * weights, idf * idf])

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        result = self.estimates(texts)
        unread = int((result == self._neutral).sum())
        if unread >= max(_MANY_POSTS, _MANY_SHARE * len(texts)) and not self._has_warned:
            self._has_warned = True
            log.warning(
                "This student knows too few words of %d%% of these posts, and flags none of those. Use its original "
                "or a cascade, or export it again with posts like these.",
                100 * unread // len(texts),
            )
        return result

    def estimates(self, texts: Sequence[str]) -> np.ndarray:
        """The margins, for a caller who has the encoder rescore the posts near the threshold."""
        result = np.zeros(len(texts))
        for batch in batches_of(texts):
            rows, buckets = hashed_ngrams(texts[batch])
            found = self._table.take(buckets, axis=0)
            size = batch.stop - batch.start
            total, squares, known = (np.bincount(rows, values, size) for values in (*found.T, found[:, 1] > 0))
            margins = total / np.sqrt(squares).clip(1e-6) + self._bias
            result[batch] = hedged(margins, known / np.bincount(rows, minlength=size).clip(1), self._neutral)
        return result

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / _FILE).write_bytes(safetensors.numpy.save(self._arrays))
        return {"student_bias": self._bias, "neutral": self._neutral}

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Student":
        return cls(
            **safetensors.numpy.load_file(folder / _FILE), bias=config["student_bias"], neutral=config["neutral"]
        )
