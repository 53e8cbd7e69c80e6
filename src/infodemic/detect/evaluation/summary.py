"""Every metric with its bootstrap interval, beside what a constant answer would get."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from infodemic.detect.evaluation.metrics import CALIBRATION_BINS, all_metrics, calibration_bins, confusion

RESAMPLES = 1000
"""As is usual for a 95% percentile interval."""
_LEVELS = 2000
"""Of each class's scores, that the resamples tell apart. Set by eye: a larger file's time then does not grow."""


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
    resampled = _resampled(labels, scores, flags)

    metrics = {}
    for name, value in all_metrics(labels, scores, flags).items():
        defined = [draw[name] for draw in resampled if not math.isnan(draw[name])]
        low, high = np.percentile(defined, [2.5, 97.5]).clip(0, 1) if defined else (math.nan, math.nan)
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


def _resampled(labels: np.ndarray, scores: np.ndarray, flags: np.ndarray) -> list[dict[str, float]]:
    """Posts that the metrics hardly tell apart are drawn as one stratum. In a small file those are only the ties.

    The strata's own small error is taken off each resample.
    """
    ranked = [np.sort(scores[labels == k]) for k in (0, 1)]
    edges = np.unique(np.concatenate([own[:: 1 + len(own) // _LEVELS] for own in ranked]))
    levels = (2 * np.searchsorted(edges, scores, "right") + flags) * CALIBRATION_BINS + calibration_bins(scores)
    levels = np.unique(levels, return_inverse=True)[1]
    means = np.bincount(levels, scores) / np.bincount(levels)
    _, first, posts = np.unique(2 * levels + labels, return_index=True, return_counts=True)
    strata = labels[first], means[levels[first]], flags[first]
    exact, rough = all_metrics(labels, scores, flags), all_metrics(*strata, posts)
    rng = np.random.default_rng(0)
    draws = (all_metrics(*strata, rng.multinomial(len(labels), posts / len(labels))) for _ in range(RESAMPLES))
    return [{name: value + (exact[name] - rough[name]) for name, value in draw.items()} for draw in draws]
