"""Metrics for two classes, of which 1 is misinformation. One that is undefined is NaN."""

from dataclasses import dataclass

import numpy as np

CALIBRATION_BINS = 10
"""As is usual for the expected calibration error."""


@dataclass(frozen=True)
class HeldOut:
    scores: np.ndarray
    labels: np.ndarray


def confusion(labels: np.ndarray, flags: np.ndarray) -> np.ndarray:
    """Counts (2, 2), by true class and then by answer."""
    return np.bincount(2 * labels + flags, minlength=4).reshape(2, 2)


def balanced_accuracy(labels: np.ndarray, flags: np.ndarray) -> float:
    counts = confusion(labels, flags)
    return (_ratio(counts[0, 0], counts[0].sum()) + _ratio(counts[1, 1], counts[1].sum())) / 2


def auroc(labels: np.ndarray, scores: np.ndarray) -> float:
    _, level = np.unique(scores, return_inverse=True)
    misinfo, reliable = np.bincount(level, weights=labels), np.bincount(level, weights=1 - labels)
    return _ratio(misinfo @ (reliable.cumsum() - reliable / 2), misinfo.sum() * reliable.sum())


def average_precision(labels: np.ndarray, scores: np.ndarray) -> float:
    _, level = np.unique(-scores, return_inverse=True)  # tied posts are reviewed together
    found = np.bincount(level, weights=labels)
    return _ratio((found * found.cumsum() / np.bincount(level).cumsum()).sum(), labels.sum())


def calibration_error(labels: np.ndarray, scores: np.ndarray) -> float:
    """The gap between mean score and share of misinformation, averaged over posts in ten equal-width bins."""
    bins = np.minimum((scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=scores - labels)).sum() / len(labels))


def all_metrics(labels: np.ndarray, scores: np.ndarray, flags: np.ndarray) -> dict[str, float]:
    counts = confusion(labels, flags)
    result = {
        "balanced_accuracy": balanced_accuracy(labels, flags),
        "accuracy": float(counts.trace() / counts.sum()),
    }
    for name, k in (("misinfo", 1), ("reliable", 0)):
        right, answered, present = counts[k, k], counts[:, k].sum(), counts[k].sum()
        result[f"{name}_precision"] = _ratio(right, answered)
        result[f"{name}_recall"] = _ratio(right, present)
        result[f"{name}_f1"] = _ratio(2 * right, answered + present)
    return result | {
        "macro_f1": (result["misinfo_f1"] + result["reliable_f1"]) / 2,
        "auroc": auroc(labels, scores),
        "average_precision": average_precision(labels, scores),
        "calibration_error": calibration_error(labels, scores),
    }


def _ratio(top: float, bottom: float) -> float:
    return float(top / bottom) if bottom else float("nan")
