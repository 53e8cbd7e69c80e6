"""Students and cascades, as exports and for long queues. They keep their teacher's calibration and threshold."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import scipy

from infodemic.detect.detector import Detector
from infodemic.detect.exporting.agreement import LEAST_AGREEMENT, agreement_of, in_words, is_close
from infodemic.detect.languages import languages_of
from infodemic.detect.manifest import Export, Trust
from infodemic.detect.models.cascade import Cascade
from infodemic.detect.models.student import Student, hedged
from infodemic.detect.models.tfidf import inverse_frequency
from infodemic.encoders.tokens import chunks
from infodemic.errors import InputError
from infodemic.sharing import shared
from infodemic.text.hashing import BITS, batches_of, hashed_ngrams

log = logging.getLogger(__name__)

LEAST_TO_DISTIL = 200
"""Different posts. Set by eye: a student that agrees too little is refused whatever their number."""
_FOLDS = 5
"""scikit-learn's default."""
_POSTS_IN_PIECE = 50_000
"""For a worker. Set by eye."""
_RIDGE = 0.3
"""For rows of unit length. Set by eye."""


def student_of(original: Detector, texts: list[str], margins: np.ndarray, rescored: float = 0.0) -> Detector:
    """With a share of posts to be `rescored` by the original, it is a cascade."""
    student, held_out = distil(texts, margins, original.cut)
    low, high = band_around(original.cut, held_out, rescored)
    found = np.where((low <= held_out) & (held_out <= high), margins, held_out) if rescored else held_out
    export = Export(kind="cascade" if rescored else "student", agreement=agreement_of(original, margins, found))
    trust = original.card.trust  # its accuracy and calibration were measured on the original
    unmeasured = Trust(random_labels=trust.random_labels, prevalence=trust.prevalence)
    languages = original.card.languages if rescored else languages_of(student, texts)
    return replace(
        original,
        model=Cascade(student, original.model, original.cleaning, low, high) if rescored else student,
        cleaning="none",
        card=original.card.model_copy(update={"export": export, "trust": unmeasured, "languages": languages}),
    )


def cascade_margins(
    detector: Detector, texts: list[str], known: dict[str, float], rescored: int, budget: int | None
) -> tuple[np.ndarray, str]:
    """Score more posts than the encoder has time for, when `known` has its margins for a random sample of them.

    Return a margin for each text, and a sentence on how they were made.
    """
    rest = detector.readable([text for text in dict.fromkeys(texts) if text not in known])
    known = {text: margin for text, margin in known.items() if not math.isnan(margin)}
    margins, near = np.zeros(len(rest)), np.arange(len(rest))
    how = "The encoder scored every post."
    if len(rest) > rescored and len(known) >= LEAST_TO_DISTIL:
        expected = np.array(list(known.values()))
        student, held_out = distil(list(known), expected, detector.cut)
        agreement = agreement_of(detector, expected, held_out)
        if is_close(agreement, LEAST_AGREEMENT["student"]):
            margins = np.concatenate(list(shared(student.margins, chunks(rest, _POSTS_IN_PIECE))))
            cut = np.quantile(margins, max(0, 1 - budget / len(texts))) if budget else detector.cut
            distances = np.abs(margins - cut)
            distances[np.argsort(-margins)[: rescored // 3]] = -1  # the top of the queue is what gets read
            near = np.argpartition(distances, rescored)[:rescored]
            how = (
                f"The queue was made through a cascade. The encoder scored the sample and {rescored:,} posts from the "
                f"top of the queue and near the threshold, and a word model that imitates it scored the remaining "
                f"{len(rest) - rescored:,} (in a trial {in_words(agreement)})."
            )
        else:
            log.warning("A word model cannot imitate this detector, so the encoder scores every post. That is slow.")
    margins[near] = detector.margins([rest[i] for i in near])
    by_text = dict(zip(rest, margins.tolist(), strict=True)) | known
    return np.array([by_text.get(text, np.nan) for text in texts]), how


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
