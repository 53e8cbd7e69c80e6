"""Hashed words and word pairs, weighted by rarity. Only hashes are kept, so a saved detector holds no vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from infodemic.text.hashing import BITS, batches_of, hashed_ngrams
from infodemic.text.words import rarity

Hasher = Literal["polynomial", "murmur"]
"""`murmur` only reads detectors of format 1."""


@dataclass(frozen=True)
class Tfidf:
    """An n-gram counts once in a text, however often it comes."""

    buckets: np.ndarray
    idf: np.ndarray
    hasher: Hasher = "polynomial"

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "Tfidf":
        """Keep the n-grams that at least two of the texts share."""
        counts = np.bincount(_ngrams(texts, "polynomial")[1], minlength=1 << BITS)
        buckets = np.flatnonzero(counts >= 2)
        return cls(buckets, inverse_frequency(counts[buckets], len(texts)))

    def __call__(self, texts: Sequence[str]) -> "scipy.sparse.csr_matrix":
        """Return rows of unit length (n, len(buckets))."""
        rows, columns, values = self._entries(texts)
        return scipy.sparse.csr_matrix((values, (rows, columns)), (len(texts), len(self.buckets)))

    def weighted(self, texts: Sequence[str], weights: np.ndarray) -> np.ndarray:
        """Return `self(texts) @ weights`, without the time that importing sparse matrices takes."""
        rows, columns, values = self._entries(texts)
        return np.bincount(rows, values * weights[columns], len(texts))

    def _entries(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        column_of = np.full(1 << BITS, -1, dtype=np.int32)
        column_of[self.buckets] = np.arange(len(self.buckets))
        rows, buckets = _ngrams(texts, self.hasher)
        known = column_of[buckets] >= 0
        rows, columns = rows[known], column_of[buckets[known]]
        lengths = np.sqrt(np.bincount(rows, np.square(self.idf[columns])))
        return rows, columns, (self.idf[columns] / lengths[rows]).astype(np.float32)


def inverse_frequency(counts: np.ndarray, texts: int) -> np.ndarray:
    """As in scikit-learn. `counts` are the numbers of texts that hold each n-gram."""
    return (rarity(counts, texts) + 1).astype(np.float32)


def _ngrams(texts: Sequence[str], hasher: Hasher) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and the bucket of each different n-gram of each text."""
    if not len(texts):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    if hasher == "murmur":
        return _murmur_ngrams(texts)
    keys = []
    for batch in batches_of(texts):
        rows, buckets = hashed_ngrams(texts[batch])
        ordered = np.sort((rows + batch.start) << BITS | buckets)
        keys.append(ordered[np.diff(ordered, prepend=-1) > 0])
    return np.divmod(np.concatenate(keys), 1 << BITS)


def _murmur_ngrams(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.feature_extraction.text import HashingVectorizer

    words = r"\w+|[^\w\s]"
    hasher = HashingVectorizer(n_features=1 << BITS, ngram_range=(1, 2), token_pattern=words, alternate_sign=False)
    return hasher.transform(texts).nonzero()
