"""Metrics for two classes, of which 1 is misinformation. One that is undefined is NaN.

Where a metric takes `posts`, each row stands for that many.
"""

from dataclasses import dataclass

import numpy as np

CALIBRATION_BINS = 10
"""As is usual for the expected calibration error."""


@dataclass(frozen=True)
class HeldOut:
    scores: np.ndarray
    labels: np.ndarray


def confusion(labels: np.ndarray, flags: np.ndarray, posts: np.ndarray | None = None) -> np.ndarray:
    """Counts (2, 2), by true class and then by answer."""
    return np.bincount(2 * labels + flags, posts, minlength=4).reshape(2, 2)


def balanced_accuracy(labels: np.ndarray, flags: np.ndarray, posts: np.ndarray | None = None) -> float:
    counts = confusion(labels, flags, posts)
    return (_ratio(counts[0, 0], counts[0].sum()) + _ratio(counts[1, 1], counts[1].sum())) / 2


def auroc(labels: np.ndarray, scores: np.ndarray, posts: np.ndarray | int = 1) -> float:
    _, level = np.unique(scores, return_inverse=True)
    misinfo, reliable = np.bincount(level, posts * labels), np.bincount(level, posts * (1 - labels))
    return _ratio(misinfo @ (reliable.cumsum() - reliable / 2), misinfo.sum() * reliable.sum())


def average_precision(labels: np.ndarray, scores: np.ndarray, posts: np.ndarray | int = 1) -> float:
    _, level = np.unique(-scores, return_inverse=True)  # tied posts are reviewed together
    found, read = np.bincount(level, posts * labels), np.bincount(level, posts * np.ones(len(labels)))
    return _ratio((found * found.cumsum() / read.cumsum().clip(1)).sum(), found.sum())


def calibration_bins(scores: np.ndarray) -> np.ndarray:
    return np.minimum((scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)


def calibration_error(labels: np.ndarray, scores: np.ndarray, posts: np.ndarray | None = None) -> float:
    """The gap between mean score and share of misinformation, averaged over posts in ten equal-width bins."""
    posts = np.ones(len(labels)) if posts is None else posts
    return float(np.abs(np.bincount(calibration_bins(scores), posts * (scores - labels))).sum() / posts.sum())


def all_metrics(
    labels: np.ndarray, scores: np.ndarray, flags: np.ndarray, posts: np.ndarray | None = None
) -> dict[str, float]:
    posts = np.ones(len(labels)) if posts is None else posts
    counts = confusion(labels, flags, posts)
    result = {
        "balanced_accuracy": balanced_accuracy(labels, flags, posts),
        "accuracy": float(counts.trace() / counts.sum()),
    }
    for name, k in (("misinfo", 1), ("reliable", 0)):
        right, answered, present = counts[k, k], counts[:, k].sum(), counts[k].sum()
        result[f"{name}_precision"] = _ratio(right, answered)
        result[f"{name}_recall"] = _ratio(right, present)
        result[f"{name}_f1"] = _ratio(2 * right, answered + present)
    return result | {
        "macro_f1": (result["misinfo_f1"] + result["reliable_f1"]) / 2,
        "auroc": auroc(labels, scores, posts),
        "average_precision": average_precision(labels, scores, posts),
        "calibration_error": calibration_error(labels, scores, posts),
    }


def _ratio(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom else float("nan")
