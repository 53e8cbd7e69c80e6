"""95% intervals that hold for the small samples that a desk labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from infodemic.evaluation.metrics import balanced_accuracy

_DRAWS = 20_000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} (95% interval {self.low:.2f} to {self.high:.2f})"


def share_estimate(hits: int, total: int) -> Estimate:
    """A share, with Jeffreys' interval."""
    low, high = betaincinv(hits + 0.5, total - hits + 0.5, [0.025, 0.975])
    return Estimate(hits / total, float(low) if hits else 0.0, float(high) if hits < total else 1.0)


def balanced_accuracy_estimate(labels: np.ndarray, flags: np.ndarray, posts: np.ndarray) -> Estimate:
    """`posts` says which rows are copies of one post. They are right or wrong together, so they count for less.

    Each class's recall is drawn from its Clopper-Pearson bounds. Answers from cross-validation are not quite
    independent, and narrower intervals missed the truth too often. A bootstrap has no width when all are right.
    """
    rng, lows, highs = np.random.default_rng(0), [], []
    for k in (0, 1):
        copies = np.unique(posts[labels == k], return_counts=True)[1]
        effective = copies.sum() ** 2 / np.square(copies).sum()  # Kish's effective sample size
        right = effective * np.mean(flags[labels == k] == k)
        lows.append(rng.beta(right + 1e-9, effective - right + 1, _DRAWS))
        highs.append(rng.beta(right + 1, effective - right + 1e-9, _DRAWS))
    low, high = np.percentile(np.mean(lows, axis=0), 2.5), np.percentile(np.mean(highs, axis=0), 97.5)
    return Estimate(balanced_accuracy(labels, flags), float(low), float(high))
