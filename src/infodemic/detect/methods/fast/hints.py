"""Learning from noisy, soft guesses."""

import logging
from dataclasses import replace

import numpy as np

from infodemic.detect.methods.fast.constants import (
    CONTRARY_HINTS,
    HINT_EVIDENCE_RANGE,
    LEAST_HINTS_TO_TEST,
    LEAST_PER_CLASS,
)
from infodemic.detect.methods.fast.prior import Hinted, Prior
from infodemic.detect.methods.fast.ridge import fit_ridge
from infodemic.detect.methods.fast.selection import stratified_folds
from infodemic.detect.methods.fast.space import Features
from infodemic.detect.shift.thresholds import balanced_threshold

log = logging.getLogger(__name__)


def with_hints(prior: Prior, posts: Features, hinted: Features, chances: np.ndarray, skill: float, seed: int) -> Prior:
    """Fit the hints as soft labels. Only their order and spacing count, so a timid guesser teaches as much."""
    if len(chances) < 2 * LEAST_PER_CLASS or not np.ptp(chances):
        log.warning("The hints are not used: it takes %d that differ, on posts with no label.", 2 * LEAST_PER_CLASS)
        return prior
    targets, sides = (chances - chances.min()) / np.ptp(chances), (chances > 0.5).astype(np.int64)
    fitted = fit_ridge(prior, hinted, targets)

    left_out, unaided = np.zeros(len(targets)), np.zeros(len(targets))
    for held in stratified_folds(sides, seed):
        rest, part = (hinted.take(~held), targets[~held]), hinted.take(held)
        left_out[held], unaided[held] = fit_ridge(prior, *rest)(part), fit_ridge(prior.blank(), *rest)(part)
    evidence = max(_standard_errors(left_out, targets), _standard_errors(unaided, targets))
    trust = float(np.interp(evidence, HINT_EVIDENCE_RANGE, (0, 1)))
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

    scores, cut = fitted(posts), None
    if np.bincount(sides, minlength=2).min() >= LEAST_PER_CLASS and trust == 1 and not is_contrary:
        cut = (balanced_threshold(left_out, sides) - float(scores.mean())) / max(float(scores.std()), 1e-12)
    return replace(prior, hinted=Hinted(fitted.standardised(posts), trust, is_contrary, cut))


def _standard_errors(scores: np.ndarray, targets: np.ndarray) -> float:
    """How far their correlation is from 0."""
    return float((scores - scores.mean()) @ targets / max(scores.std() * targets.std() * np.sqrt(len(targets)), 1e-12))
