"""Label propagation over each post's nearest neighbours (Zhou et al. 2004, with a random walk)."""

import hashlib
from functools import partial

import numpy as np
from scipy import sparse

from infodemic.detect.methods.fast.constants import DISTILLING_RIDGE, NEIGHBOURS, POSTS_FOR_HALF_SPREAD
from infodemic.detect.methods.fast.space import Features, LeastSquares, Linear, centred_within
from infodemic.encoders.cache import EmbeddingCache
from infodemic.encoders.runtime import on_all_cores
from infodemic.encoders.tokens import chunks

_BLOCK, _SORTED_AT_ONCE = 1024, 64
"""Rows of distances that are held at once, and that a core takes. They bound memory and change no result."""
_STEPS = 60
"""At the longest reach, 0.95, the error is then under 5% of what it was."""


class Spreader:
    """Spreads a score over the graph, and refits a linear model to the result so that it can score new posts."""

    def __init__(self, posts: Features, languages: np.ndarray, cache: EmbeddingCache | None = None) -> None:
        self._posts, self._languages = posts, languages
        self._graph = neighbour_graph(posts.dense, cache)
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


def neighbour_graph(points: np.ndarray, cache: EmbeddingCache | None = None) -> sparse.csr_matrix:
    """Link each of `points` (n, d) with its nearest by cosine, both ways. Each row sums to 1.

    A cache spares the search when the same posts come again, as with new labels or at the desk.
    """
    n = len(points)
    k = max(1, min(NEIGHBOURS, n // 20))  # in a small file, ten neighbours would span both classes
    unit = points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-12)

    def nearest_from(start: int) -> np.ndarray:
        distances = -unit[start : start + _BLOCK] @ unit.T
        np.fill_diagonal(distances[:, start:], np.inf)
        parts = chunks(distances, _SORTED_AT_ONCE)
        return on_all_cores(lambda part: part.argpartition(k - 1, axis=1)[:, :k].flatten(), parts)

    identity, starts = hashlib.sha256(np.ascontiguousarray(unit).data).digest(), range(0, n, _BLOCK)
    found = [
        cache.kept(repr(("neighbours", identity, unit.shape, k, start, _BLOCK)).encode(), partial(nearest_from, start))
        if cache
        else nearest_from(start)
        for start in starts
    ]
    nearest = np.concatenate(found).astype(np.int64)
    links = sparse.csr_matrix((np.ones(n * k), nearest, np.arange(0, n * k + 1, k)), shape=(n, n))
    links = links + links.T
    return (sparse.diags(1 / np.asarray(links.sum(1)).ravel()) @ links).tocsr()


def propagate(graph: sparse.csr_matrix, scores: np.ndarray, reach: float) -> np.ndarray:
    """Approach f = reach * graph @ f + (1 - reach) * scores."""
    spread = scores
    for _ in range(_STEPS):
        spread = reach * (graph @ spread) + (1 - reach) * scores
    return spread
