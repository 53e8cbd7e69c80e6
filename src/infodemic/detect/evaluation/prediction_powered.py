"""The share of misinformation from a random sample of labels, narrowed by the scores of all the posts."""

from dataclasses import dataclass

import numpy as np
import scipy

from infodemic.detect.evaluation.intervals import Estimate

_UNSEEN_ERRORS = 1.0
"""Added to the squared residuals. A small sample often holds none of the posts that the scores get quite wrong."""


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
    """`labels` and `scores` (n,) are the sample's, and `mean_score` is over all the posts.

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
    worth = value * (1 - value) / variance
    return Share(value, float(worth)) if worth > n else plain


def change_p_value(before: Share, after: Share) -> float:
    """The chance of a difference this large between two days with one share: a two-sided z-test of proportions."""
    pooled = (before.value * before.worth + after.value * after.worth) / (before.worth + after.worth)
    error = np.sqrt(pooled * (1 - pooled) * (1 / before.worth + 1 / after.worth))
    return float(2 * scipy.special.ndtr(-abs(after.value - before.value) / error)) if error > 0 else 1.0
