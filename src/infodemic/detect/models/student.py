"""A linear model on hashed n-grams that imitates another detector. It reads posts as they are, without torch."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.encoders.runtime import on_all_cores
from infodemic.text.hashing import BITS, batches_of, hashed_ngrams

log = logging.getLogger(__name__)

_UNKNOWN_SHARE, _KNOWN_SHARE = 0.15, 0.3
"""The shares of known n-grams at which a margin starts to count, and counts in full. Set by eye."""
_MANY_POSTS, _MANY_SHARE = 10, 0.1
"""So many guesses in one call earn a warning. Set by eye."""
_FILE = "student.safetensors"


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
        return self.estimates(texts)[0]

    def warn_of_guesses(self, margins: np.ndarray) -> None:
        guessed = int((margins == self._neutral).sum())
        if guessed >= max(_MANY_POSTS, _MANY_SHARE * len(margins)) and not self._has_warned:
            self._has_warned = True
            log.warning(
                "This student knows too few words of %d%% of these posts, and flags none of those. Use its original "
                "or a cascade, or export it again with posts like these.",
                100 * guessed // len(margins),
            )

    def estimates(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the margins, and the share of each post's n-grams that it knows."""
        if not len(texts):
            return np.zeros(0), np.zeros(0)
        margins, shares = on_all_cores(self._estimates, [texts[batch] for batch in batches_of(texts)]).T
        return margins, shares

    def _estimates(self, texts: Sequence[str]) -> np.ndarray:
        rows, buckets = hashed_ngrams(texts)
        found = self._table.take(buckets, axis=0)
        total, squares, known = (np.bincount(rows, values, len(texts)) for values in (*found.T, found[:, 1] > 0))
        margins = total / np.sqrt(squares).clip(1e-6) + self._bias
        shares = known / np.bincount(rows, minlength=len(texts)).clip(1)
        return np.column_stack([hedged(margins, shares, self._neutral), shares])

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / _FILE).write_bytes(safetensors.numpy.save(self._arrays))
        return {"student_bias": self._bias, "neutral": self._neutral}

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Student":
        return cls(
            **safetensors.numpy.load_file(folder / _FILE), bias=config["student_bias"], neutral=config["neutral"]
        )
