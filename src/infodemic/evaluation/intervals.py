"""95% intervals that hold for the small samples that a desk labels."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from infodemic.evaluation.metrics import balanced_accuracy, confusion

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


def balanced_accuracy_estimate(labels: np.ndarray, flags: np.ndarray) -> Estimate:
    """Draw each class's recall from its Jeffreys posterior. A bootstrap would give no width when all are right."""
    counts, rng = confusion(labels, flags), np.random.default_rng(0)
    recalls = [rng.beta(counts[k, k] + 0.5, counts[k, 1 - k] + 0.5, _DRAWS) for k in (0, 1)]
    low, high = np.percentile(np.mean(recalls, axis=0), [2.5, 97.5])
    value = balanced_accuracy(labels, flags)
    return Estimate(value, min(float(low), value), max(float(high), value))
