"""One topic's features, and linear scores on them."""

from dataclasses import dataclass

import numpy as np
import scipy

from infodemic.detect.methods.fast.constants import LAYER_WEIGHTS, VARIANCE_PRIOR_POSTS


@dataclass(frozen=True)
class Features:
    dense: np.ndarray
    """Standardised embeddings (n, d), with a mean squared length of 1."""
    ngrams: "scipy.sparse.csr_matrix"

    def __len__(self) -> int:
        return len(self.dense)

    def take(self, rows: np.ndarray) -> "Features":
        return Features(self.dense[rows], self.ngrams[rows])


@dataclass(frozen=True)
class Linear:
    """A score. Sums and multiples of scores are scores, so any blend is still one linear model."""

    dense: np.ndarray
    ngrams: np.ndarray | None = None
    bias: float = 0.0

    def __call__(self, features: Features) -> np.ndarray:
        scores = (features.dense @ self.dense.astype(np.float32)).astype(np.float64) + self.bias
        return scores if self.ngrams is None else scores + features.ngrams @ self.ngrams

    def __add__(self, other: "Linear") -> "Linear":
        ngrams = [weights for weights in (self.ngrams, other.ngrams) if weights is not None]
        return Linear(self.dense + other.dense, np.sum(ngrams, axis=0) if ngrams else None, self.bias + other.bias)

    def __rmul__(self, factor: float) -> "Linear":
        return Linear(factor * self.dense, None if self.ngrams is None else factor * self.ngrams, factor * self.bias)

    def agreement(self, other: "Linear", features: Features) -> float:
        """The correlation of two standardised scores, or 0 if it is negative."""
        return max(0.0, float(np.mean(self(features) * other(features))))

    def standardised(self, features: Features) -> "Linear":
        """The same ranking, with a mean of 0 and a standard deviation of 1 over `features`."""
        scores = self(features)
        spread = float(scores.std())  # a constant score stays as it is: scaled up, its weights would overflow
        return (1 / spread if spread > 1e-12 else 1.0) * Linear(
            self.dense, self.ngrams, self.bias - float(scores.mean())
        )


@dataclass(frozen=True)
class Space:
    """Standardises embeddings within one topic, which takes out what all its posts share."""

    mean: np.ndarray
    scale: np.ndarray
    spread: float
    """The mean squared distance of the embeddings from their mean."""

    @classmethod
    def fit(cls, embeddings: np.ndarray) -> "Space":
        n, variances = len(embeddings), embeddings.var(0)
        shrunk = (n * variances + VARIANCE_PRIOR_POSTS * variances.mean()) / (n + VARIANCE_PRIOR_POSTS) + 1e-12
        weights = np.repeat(LAYER_WEIGHTS, len(variances) // len(LAYER_WEIGHTS))
        scale = np.sqrt(weights / weights.sum() / shrunk).astype(np.float32)
        return cls(embeddings.mean(0), scale, float(shrunk.sum()))

    def __call__(self, embeddings: np.ndarray) -> np.ndarray:
        return (embeddings - self.mean) * self.scale

    def embeddings_of(self, features: Features) -> np.ndarray:
        return features.dense / self.scale + self.mean

    @property
    def last_layer(self) -> slice:
        """The columns that are the encoder's usual sentence embedding."""
        return slice(len(self.mean) - len(self.mean) // len(LAYER_WEIGHTS), None)

    def on_last_layer(self, weights: np.ndarray, bias: float = 0.0) -> Linear:
        """Restate a linear model of the sentence embedding as a score on standardised features."""
        full = np.zeros(len(self.mean))
        full[self.last_layer] = weights
        return self.restated(full, bias)

    def restated(self, weights: np.ndarray, bias: float = 0.0) -> Linear:
        """Restate a linear model of unstandardised embeddings likewise."""
        return Linear(weights / self.scale, bias=bias + float(weights @ self.mean))

    def on_embeddings(self, score: Linear) -> tuple[np.ndarray, float]:
        """Return the weights and bias that give a score's dense part from unstandardised embeddings."""
        weights = score.dense.astype(np.float64) * self.scale
        return weights, score.bias - float(weights @ self.mean)


class LeastSquares:
    """Ridge regression on centred points (n, d), factorised once for any number of targets."""

    def __init__(self, points: np.ndarray, ridge: float) -> None:
        self._points = points
        self._factor = scipy.linalg.cho_factor(
            (points.T @ points).astype(np.float64) / len(points) + ridge * np.eye(points.shape[1])
        )

    def __call__(self, targets: np.ndarray) -> np.ndarray:
        """Return the weights (d,) for centred targets (n,), or (d, k) for (n, k)."""
        return scipy.linalg.cho_solve(self._factor, self._points.T @ targets.astype(np.float32) / len(targets))


def centred_within(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    centred = values.copy()
    for group in np.unique(groups):
        centred[groups == group] -= values[groups == group].mean(0)
    return centred
