"""Which epoch's weights are kept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Score(NamedTuple):
    """How a model does on the posts that choose the checkpoint."""

    balanced_accuracy: float
    auroc: float


def best_epoch(scores: Sequence[Score], bar: Score | None = None) -> int:
    """Return the epoch of the highest balanced accuracy, counted from 1. Of equals it is the last.

    An epoch that is below `bar` in either measure is passed over, and if all are, the answer is 0.
    """
    least = bar or Score(0, 0)
    fit = [
        (score.balanced_accuracy, epoch)
        for epoch, score in enumerate(scores, 1)
        if score.balanced_accuracy >= least.balanced_accuracy and score.auroc >= least.auroc
    ]
    return max(fit, default=(0, 0))[1]


def reach_of_chance(labels: np.ndarray) -> float:
    """How far from 0.5 a random ranking's AUROC may fall: two standard errors (Mann and Whitney 1947)."""
    return float(2 * np.sqrt((len(labels) + 1) / (12 * np.bincount(labels).prod())))
