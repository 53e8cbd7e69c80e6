"""Label propagation over each post's nearest neighbours (Zhou et al. 2004, with a random walk)."""

import numpy as np
from scipy import sparse

from infodemic.detect.methods.fast.constants import DISTILLING_RIDGE, NEIGHBOURS, POSTS_FOR_HALF_SPREAD
from infodemic.detect.methods.fast.space import Features, LeastSquares, Linear, centred_within

_BLOCK = 1024
"""Rows of distances held at once. It bounds memory and changes no result."""
_STEPS = 60
"""At the longest reach, 0.95, the error is then under 5% of what it was."""


class Spreader:
    """Spreads a score over the graph, and refits a linear model to the result so that it can score new posts."""

    def __init__(self, posts: Features, languages: np.ndarray) -> None:
        self._posts, self._languages = posts, languages
        self._graph = neighbour_graph(posts.dense)
        self._fit = LeastSquares(posts.dense, DISTILLING_RIDGE)

    def __call__(self, score: Linear, reach: float) -> Linear:
        """Return a standardised score. No language ranks above another, since an encoder reads each in its own way."""
        plain = score.standardised(self._posts)
        spread = centred_within(propagate(self._graph, plain(self._posts), reach), self._languages)
        share = len(self._posts) / (len(self._posts) + POSTS_FOR_HALF_SPREAD)
        refitted = self.imitation(spread).standardised(self._posts)
        return (share * refitted + (1 - share) * plain).standardised(self._posts)

    def imitation(self, values: np.ndarray) -> Linear:
        """The linear score that is nearest to any `values` (n,) of the posts, less their mean."""
        return Linear(self._fit(values - values.mean()))


def neighbour_graph(points: np.ndarray) -> sparse.csr_matrix:
    """Link each of `points` (n, d) with its nearest by cosine, both ways. Each row sums to 1."""
    n = len(points)
    k = max(1, min(NEIGHBOURS, n // 20))  # in a small file, ten neighbours would span both classes
    unit = points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-12)
    nearest = np.empty((n, k), dtype=np.int64)
    for start in range(0, n, _BLOCK):
        distances = -(unit[start : start + _BLOCK] @ unit.T)
        np.fill_diagonal(distances[:, start:], np.inf)
        nearest[start : start + _BLOCK] = distances.argpartition(k - 1, axis=1)[:, :k]
    links = sparse.csr_matrix((np.ones(n * k), nearest.ravel(), np.arange(0, n * k + 1, k)), shape=(n, n))
    links = links + links.T
    return (sparse.diags(1 / np.asarray(links.sum(1)).ravel()) @ links).tocsr()


def propagate(graph: sparse.csr_matrix, scores: np.ndarray, reach: float) -> np.ndarray:
    """Approach f = reach * graph @ f + (1 - reach) * scores."""
    spread = scores
    for _ in range(_STEPS):
        spread = reach * (graph @ spread) + (1 - reach) * scores
    return spread
