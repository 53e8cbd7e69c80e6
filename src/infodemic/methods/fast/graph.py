"""Label propagation over each post's nearest neighbours (Zhou et al. 2004, with a random walk)."""

import numpy as np
from scipy import sparse

NEIGHBOURS = 10
_BLOCK = 1024
_STEPS = 60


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
