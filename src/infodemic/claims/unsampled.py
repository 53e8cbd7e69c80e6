"""Finding a claim's posts beyond the sample that was embedded, by their words alone."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy

from infodemic.claims.groups import Groups

_LEAST_COSINE = 0.28
"""With a group's centre. On PHEME and ANTiVax tweets, four in five such posts were where the encoder put them."""
_TERMS = 15
_MOST_CLAIMS_FOR_TERM = 50
_ROWS_AT_ONCE = 20_000


def nearest_groups(wordings: Sequence[str], found: Groups) -> np.ndarray:
    """Return the group of each wording, or -1 for one whose words are close to no group's."""
    index, nearest = _telling_terms(found), np.full(len(wordings), -1)
    for start in range(0, len(wordings), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        similarities = found.similarity.words(wordings[rows]) @ index
        close = similarities.max(1).toarray().ravel() >= _LEAST_COSINE
        nearest[rows] = np.where(close, similarities.argmax(1), -1)
    return nearest


def _telling_terms(found: Groups) -> scipy.sparse.csr_array:
    """An inverted index (terms, groups) of each group's weightiest words, so that a post meets only a few groups."""
    centres = found.means.by_words().unit().words
    return _largest_in_rows(_largest_in_rows(centres, _TERMS).T.tocsr(), _MOST_CLAIMS_FOR_TERM)


def _largest_in_rows(matrix: scipy.sparse.csr_array, most: int) -> scipy.sparse.csr_array:
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    kept = np.lexsort((-matrix.data, rows))[np.arange(len(rows)) - matrix.indptr[rows] < most]
    return scipy.sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), shape=matrix.shape)
