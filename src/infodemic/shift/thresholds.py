"""Where to cut a margin so that the two classes count equally."""

import numpy as np

_POOLED_POSTS = 10
_SKEW_WEIGHT = 0.3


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


def unlabelled_threshold(margins: np.ndarray) -> float:
    """The mean, moved a little towards the longer tail, where the rarer class tends to lie."""
    spread = max(float(margins.std()), 1e-12)
    skew = np.mean(((margins - margins.mean()) / spread) ** 3)
    return float(margins.mean() + _SKEW_WEIGHT * spread * np.clip(skew, -1, 1))
