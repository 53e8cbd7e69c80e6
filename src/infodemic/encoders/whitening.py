"""Comparing embeddings by what sets their texts apart from the others on a topic."""

from dataclasses import dataclass

import numpy as np

from infodemic.encoders.embedding import LAYERS


@dataclass(frozen=True)
class Whitening:
    """Shrinks the directions in which texts vary most: the topic's main themes, the genre and the language.

    It is that of Su et al. 2021, with a ridge.
    """

    mean: np.ndarray
    matrix: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, ridge: float) -> "Whitening":
        """`points` are (n, width), and `ridge` is in units of their mean variance."""
        centred = points - points.mean(0)
        variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
        added = ridge * variances.sum() / max(1, len(variances))
        return cls(points.mean(0), axes / np.sqrt((variances + added).clip(1e-12)))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return unit vectors (n, width)."""
        white = (points - self.mean) @ self.matrix
        return white / np.linalg.norm(white, axis=1, keepdims=True).clip(1e-12)


def last_layer(embeddings: np.ndarray) -> np.ndarray:
    """Of an `Embedder`'s vectors, the part that carries meaning."""
    return embeddings[:, -(embeddings.shape[1] // LAYERS) :]
