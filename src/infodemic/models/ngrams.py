"""Hashed word n-grams. Only hashes are kept, so a saved detector holds no vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

BUCKETS = 1 << 20


def _hashed(texts: Sequence[str]) -> sparse.csr_matrix:
    from sklearn.feature_extraction.text import HashingVectorizer

    return HashingVectorizer(
        n_features=BUCKETS,
        ngram_range=(1, 2),
        token_pattern=r"\w+|[^\w\s]",
        alternate_sign=False,
        binary=True,
        norm=None,
        dtype=np.float32,
    ).transform(texts)


@dataclass(frozen=True)
class Ngrams:
    """Words, punctuation marks and pairs of them, weighted by rarity."""

    buckets: np.ndarray
    idf: np.ndarray

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "Ngrams":
        """Keep the n-grams that at least two of the texts share."""
        counts = np.bincount(_hashed(texts).indices, minlength=BUCKETS)
        buckets = np.flatnonzero(counts >= 2)
        return cls(buckets, (np.log((1 + len(texts)) / (1 + counts[buckets])) + 1).astype(np.float32))

    def __call__(self, texts: Sequence[str]) -> sparse.csr_matrix:
        """Return rows of unit length (n, len(buckets))."""
        from sklearn.preprocessing import normalize

        if not len(texts) or not len(self.buckets):
            return sparse.csr_matrix((len(texts), len(self.buckets)), dtype=np.float32)
        return normalize(_hashed(texts)[:, self.buckets].multiply(self.idf).tocsr())
