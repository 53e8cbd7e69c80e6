"""Where to cut a margin."""

import numpy as np

_POOLED_POSTS = 10


def balanced_threshold(margins: np.ndarray, labels: np.ndarray) -> float:
    """The point that is equally many standard deviations from each class's mean.

    With a handful of posts in one class, this is far steadier than the cut that scores best on them.
    Each class's variance is drawn towards the pooled one.
    """
    classes = [margins[labels == k] for k in (0, 1)]
    pooled = sum(part.var() * len(part) for part in classes) / len(margins) + 1e-12
    low, high = (
        np.sqrt((part.var() * len(part) + _POOLED_POSTS * pooled) / (len(part) + _POOLED_POSTS)) for part in classes
    )
    return float((classes[1].mean() * low + classes[0].mean() * high) / (low + high))


def top_share_threshold(margins: np.ndarray, counts: np.ndarray, share: float) -> float:
    """The lowest cut that at most `share` of the rows pass, where each margin stands for `counts` rows.

    The highest margin always passes. The cut lies midway between two margins, so rounding moves no post across it.
    """
    levels, level_of = np.unique(-margins[counts > 0], return_inverse=True)
    passed = np.bincount(level_of, weights=counts[counts > 0]).cumsum()
    last = max(1, int(np.searchsorted(passed, share * passed[-1] + 1e-9))) - 1
    return float(-levels[last : last + 2].mean())
