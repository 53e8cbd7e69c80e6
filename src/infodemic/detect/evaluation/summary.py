"""Every metric with its bootstrap interval, beside what a constant answer would get."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from infodemic.detect.evaluation.metrics import all_metrics, confusion

RESAMPLES = 1000
"""As is usual for a 95% percentile interval."""


@dataclass(frozen=True)
class Metric:
    """A value with its 95% interval. Each part is None where it is undefined."""

    value: float | None
    low: float | None
    high: float | None
    constant: float | None
    """What always answering the commoner class gets."""


@dataclass(frozen=True)
class Evaluation:
    posts: int
    misinfo_posts: int
    skipped_rows: int
    """Rows with no text or no label."""
    seen_in_training: int
    """Rows left out because the detector learned from that post's label, or from a copy's."""
    unread_rows: int
    """Rows left out because the detector cannot read them."""
    threshold: float
    constant_answer: str
    metrics: dict[str, Metric]
    confusion: dict[str, int]

    def __getitem__(self, metric: str) -> float | None:
        return self.metrics[metric].value

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def summarise(
    labels: np.ndarray, scores: np.ndarray, threshold: float, seen: int, skipped: int, unread: int = 0
) -> Evaluation:
    flags = (scores >= threshold).astype(np.int64)
    n, prevalence = len(labels), float(labels.mean())
    commoner = int(prevalence > 0.5)
    constant = all_metrics(labels, np.full(n, prevalence), np.full(n, commoner))
    rng = np.random.default_rng(0)
    draws = (rng.integers(n, size=n) for _ in range(RESAMPLES))
    resampled = [all_metrics(labels[rows], scores[rows], flags[rows]) for rows in draws]

    metrics = {}
    for name, value in all_metrics(labels, scores, flags).items():
        defined = [draw[name] for draw in resampled if not math.isnan(draw[name])]
        low, high = np.percentile(defined, [2.5, 97.5]) if defined else (math.nan, math.nan)
        metrics[name] = Metric(*(None if math.isnan(x) else float(x) for x in (value, low, high, constant[name])))
    cells = ("true_negative", "false_positive", "false_negative", "true_positive")
    return Evaluation(
        posts=n,
        misinfo_posts=int(labels.sum()),
        skipped_rows=skipped,
        seen_in_training=seen,
        unread_rows=unread,
        threshold=threshold,
        constant_answer=("reliable", "misinformation")[commoner],
        metrics=metrics,
        confusion=dict(zip(cells, confusion(labels, flags).ravel().tolist(), strict=True)),
    )
