"""Meanings and words, as vectors in which what a whole topic shares counts for little."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from infodemic.claims.words import stems_of, words_of
from infodemic.encoders.embedding import LAYERS

if TYPE_CHECKING:
    from scipy import sparse

_RIDGE, _RIDGE_TEXTS = 2.0, 200
"""In units of the mean variance. The second adds to it for few texts, whose covariance is mostly noise."""


@dataclass(frozen=True)
class Meanings:
    """Whitens the encoder's last layer, which shrinks the directions of the topic, the genre and the language."""

    mean: np.ndarray
    whitening: np.ndarray
    spread: float
    """The root mean square cosine of two of the texts. It differs from one encoder to another."""

    @classmethod
    def fit(cls, embeddings: Sequence[np.ndarray]) -> "Meanings":
        points = np.vstack([last_layer(part) for part in embeddings])
        n, mean, covariance = len(points), points.mean(0), np.cov(points.T)
        ridge = np.diag(covariance).mean() * (_RIDGE + _RIDGE_TEXTS / n) + 1e-12
        whitening = np.linalg.cholesky(np.linalg.inv(covariance + ridge * np.eye(len(mean)))).astype(np.float32)
        units = unit_rows((points - mean) @ whitening)
        # The sum of all squared cosines is that of the d x d matrix, so no pairs are formed.
        squares = np.square(units.T @ units).sum(dtype=float) - n
        return cls(mean, whitening, float(np.sqrt(max(squares / (n * (n - 1)), 1e-12))))

    def __call__(self, embeddings: np.ndarray, mean: np.ndarray | None = None) -> np.ndarray:
        """Return unit vectors (n, width). Texts of another kind, such as lone words, bring their own `mean`."""
        return unit_rows((last_layer(embeddings) - (self.mean if mean is None else mean)) @ self.whitening)


@dataclass(frozen=True)
class StemWeights:
    """Weights the stems of words by their rarity."""

    rarity: np.ndarray
    """The inverse document frequency of each of `hashed`'s columns."""

    @classmethod
    def fit(cls, texts: Sequence[str]) -> "StemWeights":
        stems = hashed(texts)
        counts = np.bincount(stems.indices, minlength=stems.shape[1])
        return cls(np.log((len(texts) + 1) / (counts + 1)).astype(np.float32))

    def __call__(self, texts: Sequence[str]) -> "sparse.csr_matrix":
        """Return rows of unit length."""
        from sklearn.preprocessing import normalize

        stems = hashed(texts)
        stems.data = self.rarity[stems.indices]
        return normalize(stems)


def hashed(texts: Sequence[str], words: Callable[[str], list[str]] = words_of) -> "sparse.csr_matrix":
    """Mark each text's stems."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(analyzer=stems_of, binary=True, norm=None, alternate_sign=False, dtype=np.float32)
    return hasher.transform(map(words, texts))


def last_layer(embeddings: np.ndarray) -> np.ndarray:
    return embeddings[:, -(embeddings.shape[1] // LAYERS) :]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
