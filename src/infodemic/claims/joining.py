"""Finding the posts of claims that already exist."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy

from infodemic.claims.background import BACKGROUND
from infodemic.claims.pool import Embedded
from infodemic.claims.similarity import Similarity
from infodemic.encoders.embedding import Embedder

_LEAST_TO_JOIN = 0.3

_LEAST_COSINE = 0.28
"""With a group's centre. On PHEME and ANTiVax tweets, four in five such posts were where the encoder put them."""
_TERMS, _MOST_CLAIMS_FOR_TERM = 15, 50
"""Set by eye, to bound the time that a post takes."""
_ROWS_AT_ONCE = 20_000


def nearest_seeds(
    posts: Embedded, groups: np.ndarray, anchors: Embedded, owners: np.ndarray, embedder: Embedder | None
) -> tuple[np.ndarray, Similarity]:
    """Return each post's seed or -1, and the similarity used. `owners` gives the seed of each anchor."""
    everything = posts + anchors + Embedded.of(BACKGROUND, embedder)
    weights = np.concatenate([1 / np.bincount(groups)[groups], 1 / np.bincount(owners)[owners], [1] * len(BACKGROUND)])
    similarity = Similarity.fit(everything.wordings, everything.embeddings, weights)
    vectors = similarity(posts.wordings, posts.embeddings)
    centres = similarity(anchors.wordings, anchors.embeddings).means(owners).unit()
    scores = (vectors.similarities(centres) + vectors.means(groups).unit().similarities(centres)[groups]) / 2
    return np.where(scores.max(1) >= _LEAST_TO_JOIN, scores.argmax(1), -1), similarity


def nearest_by_words(wordings: Sequence[str], similarity: Similarity, centres: scipy.sparse.csr_array) -> np.ndarray:
    """Return the row of `centres` for each wording, or -1 for one whose words are close to none."""
    # An inverted index of each claim's weightiest words, so that a post meets only a few claims.
    index = _largest_in_rows(_largest_in_rows(centres, _TERMS).T.tocsr(), _MOST_CLAIMS_FOR_TERM)
    nearest = np.full(len(wordings), -1)
    for start in range(0, len(wordings), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        similarities = similarity.words(wordings[rows]) @ index
        close = similarities.max(1).toarray().ravel() >= _LEAST_COSINE
        nearest[rows] = np.where(close, similarities.argmax(1), -1)
    return nearest


def _largest_in_rows(matrix: scipy.sparse.csr_array, most: int) -> scipy.sparse.csr_array:
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    kept = np.lexsort((-matrix.data, rows))[np.arange(len(rows)) - matrix.indptr[rows] < most]
    return scipy.sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), shape=matrix.shape)
