"""95% intervals that hold for the small samples that a desk labels."""

from dataclasses import dataclass

import numpy as np
import scipy

from infodemic.detect.evaluation.metrics import balanced_accuracy

LEAST_OF_EACH_CLASS = 5
"""Random labels. With fewer, an interval for accuracy spans most of what is possible."""
_DESIGN_EFFECT = 1.4
"""Answers from cross-validation share their fits and their cut, so they vary more than independent ones. Without this
the interval held in as few as 92% of simulated samples."""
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
    low, high = scipy.special.betaincinv(hits + 0.5, total - hits + 0.5, [0.025, 0.975])
    return Estimate(hits / total, float(low) if hits else 0.0, float(high) if hits < total else 1.0)


def missing_for_accuracy(labels: np.ndarray) -> str | None:
    """Say what a random sample with these labels lacks before it can measure accuracy."""
    reliable, misinfo = np.bincount(labels, minlength=2).tolist()
    if min(reliable, misinfo) >= LEAST_OF_EACH_CLASS:
        return None
    found = f"it has {misinfo:,} and {reliable:,}" if len(labels) else "no random posts are labelled yet"
    return (
        f"It needs a random sample with at least {LEAST_OF_EACH_CLASS} misinformation posts and "
        f"{LEAST_OF_EACH_CLASS} fine ones, and {found}."
    )


def balanced_accuracy_estimate(labels: np.ndarray, flags: np.ndarray, posts: np.ndarray) -> Estimate | None:
    """`posts` says which rows are copies of one post. They are right or wrong together, so they count for less.

    Each class's recall is drawn from its Clopper-Pearson bounds. A bootstrap has no width when all are right.
    """
    if missing_for_accuracy(labels):
        return None
    rng, lows, highs = np.random.default_rng(0), [], []
    for k in (0, 1):
        copies = np.unique(posts[labels == k], return_counts=True)[1]
        effective = copies.sum() ** 2 / np.square(copies).sum() / _DESIGN_EFFECT  # Kish's effective sample size
        right = effective * np.mean(flags[labels == k] == k)
        lows.append(rng.beta(right + 1e-9, effective - right + 1, _DRAWS))
        highs.append(rng.beta(right + 1, effective - right + 1e-9, _DRAWS))
    low, high = np.percentile(np.mean(lows, axis=0), 2.5), np.percentile(np.mean(highs, axis=0), 97.5)
    return Estimate(balanced_accuracy(labels, flags), float(low), float(high))
