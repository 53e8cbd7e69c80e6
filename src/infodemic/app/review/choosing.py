"""Which posts to ask about next."""

import numpy as np

from infodemic.detect.methods.fast.ridge import kernel
from infodemic.detect.methods.fast.space import Features

RANDOM_EVERY = 2
"""One question in this many is a post drawn at random."""

_CANDIDATES, _MOST_LABELLED = 400, 1000
_TEMPERATURE = 0.6


def most_informative(
    posts: Features,
    distances: np.ndarray,
    copies: np.ndarray,
    free: np.ndarray,
    labelled: Features,
    count: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return up to `count` of the rows in `free`, best first. `distances` are margins less the threshold.

    Each is the post whose label would most reduce the model's variance on the others (Cohn et al. 1996).
    The others are drawn equally from each side of the threshold, so that a rare class gets its share, and
    more often near it. Asking only about the posts nearest the threshold does worse than chance
    where one class is rare.
    """
    if not len(free):
        return free
    flagged = (distances[free] >= 0).astype(np.int64)
    weights = copies[free] * np.exp(-np.abs(distances[free]) / max(distances.std(), 1e-12) / _TEMPERATURE)
    weights /= np.bincount(flagged, weights)[flagged]
    rows = free[np.argsort(-np.log(weights) - rng.gumbel(size=len(free)))[:_CANDIDATES]]

    candidates, known = posts.take(rows), labelled.take(rng.permutation(len(labelled))[:_MOST_LABELLED])
    across = kernel(candidates, known)
    covariance = kernel(candidates, candidates) - across @ np.linalg.solve(
        kernel(known, known) + np.eye(len(known)), across.T
    )
    chosen: list[int] = []
    for _ in range(min(count, len(rows))):
        variances = covariance.diagonal()
        gains = (np.sqrt(copies[rows]) @ covariance**2 - variances**2) / (variances + 1)
        gains[chosen] = -np.inf
        chosen.append(best := int(gains.argmax()))
        covariance = covariance - np.outer(covariance[best], covariance[best]) / (variances[best] + 1)
    return rows[chosen]
