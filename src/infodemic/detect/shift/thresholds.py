"""Where to cut a margin, and which labels may say so."""

from typing import Literal

import numpy as np

from infodemic.detect.evaluation.metrics import auroc

Cut = Literal["labels", "hints", "prevalence", "top tenth", "source"]
"""What placed a threshold."""

READ_FIRST = 0.1
"""The share that is flagged while nothing places the cut. No fixed cut on the score carries between topics."""
LEAST_PER_CLASS = 3
"""Fewer labels of a class cannot be cross-validated, nor place a cut."""
MOST_COMPARED = 400
"""Labelled posts, and as many of the target's, whose likeness is compared. More would cost time and tell no more."""

_LEAST_SAMPLE = 20
"""Random labels, to place the cut without the chosen ones beside them. In simulation, 10 flagged up to 71%."""
_POOLED_POSTS = 10
"""Each class's variance is drawn to the pooled one as if by this many posts. Set by eye."""
_SCORE_GAP, _SCORE_GAP_BY_CHANCE = 0.25, 2.0
_LIKENESS_GAP, _LIKENESS_GAP_BY_CHANCE = 0.15, 1.4
"""How far n labelled posts may differ from a draw: the first, or the second over √n if that is more. They lie past what
random draws of 20 to 400 posts reached on four streams (mpox, PHEME, MediaEval and WhatsApp)."""


def balanced_threshold(margins: np.ndarray, labels: np.ndarray) -> float:
    """The point that is equally many standard deviations from each class's mean.

    With a handful of posts in one class, this is far steadier than the cut that scores best on them.
    """
    classes = [margins[labels == k] for k in (0, 1)]
    pooled = sum(part.var() * len(part) for part in classes) / len(margins) + 1e-12
    low, high = (
        np.sqrt((part.var() * len(part) + _POOLED_POSTS * pooled) / (len(part) + _POOLED_POSTS)) for part in classes
    )
    return float((classes[1].mean() * low + classes[0].mean() * high) / (low + high))


def top_share_threshold(margins: np.ndarray, share: float = READ_FIRST) -> float:
    """The lowest cut that at most `share` of the margins pass.

    The highest margin always passes. The cut lies midway between two margins, so rounding moves no post across it.
    """
    levels, counts = np.unique(-margins, return_counts=True)
    last = max(1, int(np.searchsorted(counts.cumsum(), share * len(margins) + 1e-9))) - 1
    return float(-levels[last : last + 2].mean())


def has_both_classes(labels: np.ndarray) -> bool:
    return bool(np.bincount(labels, minlength=2).min() >= LEAST_PER_CLASS)


def can_place_alone(sample_labels: np.ndarray) -> bool:
    """Whether a random sample among chosen labels can place the cut."""
    return len(sample_labels) >= _LEAST_SAMPLE and has_both_classes(sample_labels)


def is_like_a_draw(
    labels: np.ndarray, scores: np.ndarray, vectors: np.ndarray, target_scores: np.ndarray, target_vectors: np.ndarray
) -> bool:
    """Whether labelled posts of both classes could have been drawn from the target, and so may place its cut.

    The top of a queue gives itself away by its scores, which must not have learned from these labels. Whole claims
    give themselves away by how alike their posts are. `vectors` may be those of a sample of either set.
    """
    return bool(
        _score_gap(labels, scores, target_scores) <= max(_SCORE_GAP, _SCORE_GAP_BY_CHANCE / np.sqrt(len(labels)))
        and _likeness_gap(vectors, target_vectors) <= max(_LIKENESS_GAP, _LIKENESS_GAP_BY_CHANCE / np.sqrt(len(labels)))
    )


def _score_gap(labels: np.ndarray, scores: np.ndarray, target_scores: np.ndarray) -> float:
    """Kolmogorov's distance to the target, for the best mixture of the classes: their ratio moves no balanced cut."""
    levels = np.unique(np.quantile(target_scores, np.linspace(0, 1, 101), method="lower"))
    reliable, misinfo, target = (
        (part[:, None] <= levels).mean(0) for part in (scores[labels == 0], scores[labels == 1], target_scores)
    )
    return float(min(np.abs(reliable + share * (misinfo - reliable) - target).max() for share in np.linspace(0, 1, 21)))


def _likeness_gap(vectors: np.ndarray, target_vectors: np.ndarray) -> float:
    """The chance, less a half, that a labelled post has a closer neighbour than a post has in a draw of that size."""
    rng, centre = np.random.default_rng(0), target_vectors.mean(0)
    size = min(len(vectors), len(target_vectors), MOST_COMPARED)

    def nearest_in_draw(points: np.ndarray) -> np.ndarray:
        drawn = points[rng.permutation(len(points))[:size]] - centre
        unit = drawn / np.linalg.norm(drawn, axis=1, keepdims=True).clip(1e-12)
        return (unit @ unit.T - 2 * np.eye(size)).max(1)

    draws = [nearest_in_draw(vectors), *(nearest_in_draw(target_vectors) for _ in range(MOST_COMPARED // size))]
    likeness = np.concatenate(draws)
    return auroc(np.arange(len(likeness)) < size, likeness) - 0.5
