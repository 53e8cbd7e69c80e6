"""Agreement between two groupings of the same posts."""

from collections.abc import Hashable, Iterable

import numpy as np
from sklearn.metrics.cluster import pair_confusion_matrix


def pairwise(truth: Iterable[Hashable], found: Iterable[Hashable]) -> dict[str, float]:
    """Precision, recall and F1 over pairs of posts. A post whose group is 0, "" or None is in no pair."""
    (_, wrong), (missed, right) = pair_confusion_matrix(_numbered(truth), _numbered(found)).tolist()
    return {
        "precision": right / max(1, right + wrong),
        "recall": right / max(1, right + missed),
        "f1": 2 * right / max(1, 2 * right + wrong + missed),
    }


def _numbered(groups: Iterable[Hashable]) -> np.ndarray:
    first_rows: dict[Hashable, int] = {}
    return np.array([first_rows.setdefault(group, row) if group else row for row, group in enumerate(groups)])
