"""Learning from noisy, soft guesses."""

import logging
from dataclasses import replace

import numpy as np
from scipy.sparse.linalg import lsqr

from infodemic.detect.methods.fast.constants import (
    CONTRARY_HINTS,
    HINT_EVIDENCE_RANGE,
    LEAST_HINTS_TO_TEST,
    LEAST_PER_CLASS,
)
from infodemic.detect.methods.fast.prior import Hinted, Prior
from infodemic.detect.methods.fast.ridge import fit_ridge
from infodemic.detect.methods.fast.selection import stratified_folds
from infodemic.detect.methods.fast.space import Features, Linear
from infodemic.detect.shift.thresholds import balanced_threshold

log = logging.getLogger(__name__)

LEAST_HINTS = 2 * LEAST_PER_CLASS
_HINTS_FOR_STRICT_TEST = 100
"""With fewer, the evidence at which hints start to count is lower in proportion. On the files of benchmarks/hints,
fifty of a strong model's answers often fall short of the strict figure."""
_OWN_ANSWER = 0.8
"""How far a read post's score is moved from the fit to its own answer. On the files of benchmarks/hints, from 0 to 1
moves AUROC by under 0.005, so this is set by eye: a debunk among a rumour's posts ends on the right side."""
_OWN_ANSWER_DAMPING = 0.2
"""Keeps the weights small where two posts with nearly the same words have opposite answers. Set by eye."""


def soft_labels(chances: np.ndarray) -> np.ndarray:
    """Only the hints' order and spacing count, so a timid guesser teaches as much.

    A model crowds most posts near 0, and the square root spreads them out. It was chosen on the files of
    benchmarks/hints, and gained 0.01 of AUROC on the stored hints of benchmarks/budgets too.
    """
    return np.sqrt((chances - chances.min()) / np.ptp(chances))


def with_hints(
    prior: Prior, posts: Features, hinted: Features, chances: np.ndarray, read: np.ndarray, skill: float, seed: int
) -> Prior:
    """Fit the hints as soft labels. `read` marks those that say what the post claims, as a rule's guesses cannot."""
    if len(chances) < LEAST_HINTS or not np.ptp(chances):
        log.warning("The hints are not used: it takes %d that differ, on posts with no label.", LEAST_HINTS)
        return prior
    targets, sides = soft_labels(chances), (chances > 0.5).astype(np.int64)
    fitted = fit_ridge(prior, hinted, targets)

    left_out, unaided = np.zeros(len(targets)), np.zeros(len(targets))
    for held in stratified_folds(sides, seed):
        rest, part = (hinted.take(~held), targets[~held]), hinted.take(held)
        left_out[held], unaided[held] = fit_ridge(prior, *rest)(part), fit_ridge(prior.blank(), *rest)(part)
    evidence = max(_standard_errors(left_out, targets), _standard_errors(unaided, targets))
    least, full = HINT_EVIDENCE_RANGE
    trust = float(np.interp(evidence, (least * min(1, len(targets) / _HINTS_FOR_STRICT_TEST), full), (0, 1)))
    if len(targets) < LEAST_HINTS_TO_TEST:
        trust = max(trust, len(targets) / LEAST_HINTS_TO_TEST / 2)
    if not trust:
        log.warning("The hints are not used: they follow no pattern in the posts' text.")
        return prior
    is_contrary = skill * _standard_errors(prior.score(hinted), targets) < CONTRARY_HINTS
    if is_contrary:
        log.warning(
            "The hints run against the built-in score, so they count only as far as labels bear them out. "
            "Check that 1 means misinformation in them."
        )

    if read.any():
        fitted += _towards_own_answers(fitted, hinted.take(read), targets[read])
    scores, cut = fitted(posts), None
    if np.bincount(sides, minlength=2).min() >= LEAST_PER_CLASS and trust == 1 and not is_contrary:
        cut = (balanced_threshold(left_out, sides) - float(scores.mean())) / max(float(scores.std()), 1e-12)
    return replace(prior, hinted=Hinted(fitted.standardised(posts), trust, is_contrary, cut))


def _towards_own_answers(fitted: Linear, read: Features, targets: np.ndarray) -> Linear:
    """The smallest change to the n-grams' weights that moves each post's score towards its own answer.

    The fit averages over similar posts. That mends a rule's mistakes, but it would undo a reader's telling a debunk
    from the rumour that it quotes.
    """
    gaps = _OWN_ANSWER * (2 * targets - 1 - fitted(read))
    return Linear(np.zeros_like(fitted.dense), lsqr(read.ngrams.astype(np.float64), gaps, _OWN_ANSWER_DAMPING)[0])


def _standard_errors(scores: np.ndarray, targets: np.ndarray) -> float:
    """How far their correlation is from 0."""
    return float((scores - scores.mean()) @ targets / max(scores.std() * targets.std() * np.sqrt(len(targets)), 1e-12))
