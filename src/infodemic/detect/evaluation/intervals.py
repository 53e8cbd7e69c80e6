"""What a random sample of labels measures, with 95% intervals that hold for the small samples that a desk labels."""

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
"""Enough that a bound moves by about 0.002 with the seed."""
_LEAST_TO_STRAY = 30
"""The fewest labels at which the interval is tested. With fewer, the slope rests on a post or two, and may move the
share only so far: one standard error at 15 labels, and two at 30."""
_UNSEEN_ERRORS = 1.0
"""Added to the squared residuals. A small sample often holds none of the posts that the scores get quite wrong."""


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


@dataclass(frozen=True)
class Share:
    value: float
    worth: float
    """The size of a plain random sample that would be as precise."""

    def estimate(self) -> Estimate:
        """With a 95% interval for a sample of that size.

        It lies halfway between Jeffreys' interval, which falls short at some sizes, and Clopper and Pearson's, which
        is needlessly wide.
        """
        hits, misses = self.value * self.worth, (1 - self.value) * self.worth
        low = scipy.special.betaincinv(hits + 0.25, misses + 0.75, 0.025) if hits else 0.0
        high = scipy.special.betaincinv(hits + 0.75, misses + 0.25, 0.975) if misses else 1.0
        return Estimate(self.value, min(float(low), self.value), max(float(high), self.value))


def powered_share(labels: np.ndarray, scores: np.ndarray, mean_score: float) -> Share:
    """The share of misinformation from a random sample of labels, narrowed by the scores of all the posts.

    `labels` and `scores` (n,) are the sample's, and `mean_score` is over all the posts.

    This is prediction-powered inference with a tuned weight: mean(y) + λ (mean_score - mean(f)),
    where λ is the slope of the labels y on the scores f. The scores need not be calibrated or even useful, but none
    may have learned from its own post's label. If they are NaN, the labels alone count.
    """
    n, plain = len(labels), Share(float(labels.mean()), float(len(labels)))
    y, f = labels - labels.mean(), scores - scores.mean()
    if not f @ f > 0 or np.isnan(mean_score) or n < 3:
        return plain
    slope, gap = max(0.0, y @ f / (f @ f)), mean_score - scores.mean()
    residual = y - slope * f
    # The variance of a regression line at `mean_score`, whose second term is the cost of estimating the slope.
    variance = (residual @ residual + _UNSEEN_ERRORS) / (n - 2) * (1 / n + gap**2 / (f @ f))
    value = float(np.clip(plain.value + slope * gap, 0, 1))
    standard_error = np.sqrt(y @ y + _UNSEEN_ERRORS) / n
    if n < _LEAST_TO_STRAY and abs(value - plain.value) > 2 * standard_error * n / _LEAST_TO_STRAY:
        return plain
    worth = value * (1 - value) / variance
    return Share(value, float(worth)) if worth > n else plain


def change_p_value(before: Share, after: Share) -> float:
    """The chance of a difference this large between two days with one share: a two-sided z-test of proportions."""
    pooled = (before.value * before.worth + after.value * after.worth) / (before.worth + after.worth)
    error = np.sqrt(pooled * (1 - pooled) * (1 / before.worth + 1 / after.worth))
    return float(2 * scipy.special.ndtr(-abs(after.value - before.value) / error)) if error > 0 else 1.0
