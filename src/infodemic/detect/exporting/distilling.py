"""Fitting a student to its teacher's margins."""

from collections.abc import Sequence

import numpy as np
import scipy

from infodemic.detect.models.student import Student, hedged
from infodemic.detect.models.tfidf import inverse_frequency
from infodemic.errors import InputError
from infodemic.text.hashing import BITS, batches_of, hashed_ngrams

_FOLDS = 5
_RIDGE = 0.3


def distil(texts: Sequence[str], margins: np.ndarray, cut: float) -> tuple[Student, np.ndarray]:
    """Return the student, and its out-of-fold margin on each of the distinct `texts`.

    It answers in its teacher's units, and on posts that it has not seen it flags the same share above `cut`.
    """
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import KFold, cross_val_predict

    buckets, idf, features, known_share = _features(texts)
    ridge = Ridge(_RIDGE, solver="sparse_cg", tol=1e-3)
    held_out = cross_val_predict(ridge, features, margins, cv=KFold(_FOLDS, shuffle=True, random_state=0))
    ridge.fit(features, margins)
    # Ridge shrinks towards the mean. Undo that, so that the scores spread as the teacher's do.
    scale = float(margins.std() / max(held_out.std(), 1e-9))
    below = float(np.mean(margins < cut))
    shift = cut - scale * np.quantile(held_out, below) if 0 < below < 1 else margins.mean() - scale * held_out.mean()
    bias, neutral = float(scale * ridge.intercept_ + shift), cut - 1e-3 * float(margins.std())
    student = Student(buckets, idf, (scale * ridge.coef_).astype(np.float32), bias, neutral)
    return student, hedged(scale * held_out + shift, known_share, neutral)


def band_around(cut: float, margins: np.ndarray, share: float) -> tuple[float, float]:
    """Return the range of margins, centred on `cut`, that holds this share of them."""
    reach = float(np.quantile(np.abs(margins - cut), share))
    return cut - reach, cut + reach


def _features(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray, "scipy.sparse.csr_matrix", np.ndarray]:
    """The n-grams that at least two texts share, weighted by rarity, as `Student.margins` weighs them.

    Last comes the share of each text's n-grams that two others share, and so would be known without it.
    """
    parts = []
    for batch in batches_of(texts):
        rows, found = hashed_ngrams(texts[batch])
        shape = (batch.stop - batch.start, 1 << BITS)
        parts.append(scipy.sparse.csr_matrix((np.ones(len(rows)), (rows, found)), shape))
    counts = scipy.sparse.vstack(parts, "csr")
    posts = np.bincount(counts.indices, minlength=1 << BITS)
    buckets = np.flatnonzero(posts >= 2)
    if not len(buckets):
        raise InputError("A student needs words that come in more than one post, and there are none. Add --posts.")
    idf = inverse_frequency(posts[buckets], len(texts))
    known_share = counts @ (posts >= 3) / np.asarray(counts.sum(1)).ravel().clip(1)
    counts = counts[:, buckets]
    lengths = np.sqrt(counts @ np.square(idf)).clip(1e-6)
    return buckets, idf, (scipy.sparse.diags(1 / lengths) @ counts @ scipy.sparse.diags(idf)).tocsr(), known_share
