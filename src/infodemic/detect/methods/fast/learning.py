"""The target labels, what is learned from them, and the fits for when they are few or repeated."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from infodemic.detect.evaluation.held_out import HeldOut
from infodemic.detect.manifest import Trust
from infodemic.detect.methods.fast.constants import LEAST_PER_CLASS, MANY_COPIES, STAND_INS
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.ridge import fit_ridge
from infodemic.detect.methods.fast.selection import Trial
from infodemic.detect.methods.fast.space import Features, Linear
from infodemic.detect.shift.calibration import Calibration
from infodemic.detect.shift.thresholds import Cut, balanced_threshold


@dataclass(frozen=True)
class Evidence:
    """The target labels. A post that was labelled several times is here once."""

    features: Features
    labels: np.ndarray
    copies: np.ndarray
    """How many rows gave each post its label."""
    sample_posts: np.ndarray
    """For each row of the random sample, which of the posts it is; -1 if its copies' labels were tied."""
    sample_labels: np.ndarray


@dataclass(frozen=True)
class Outcome:
    score: Linear
    calibration: Calibration
    threshold: float
    cut: Cut
    chosen: str
    trust: Trust = field(default_factory=Trust)
    cross_validation: dict[str, float] = field(default_factory=dict)
    held_out: HeldOut | None = None
    """Every labelled post's out-of-fold score."""
    sample: HeldOut | None = None
    """The same for the rows of the random sample."""


def heeding_repeats(trial: Trial, evidence: Evidence) -> Linear:
    """A repeated post counts once, unless the fit then contradicts a label that was given many times."""
    features, labels = evidence.features, evidence.labels
    score, cut = trial.learn(features, labels), balanced_threshold(trial.margins, labels)
    wrong = (evidence.copies >= MANY_COPIES) & ((score(features) >= cut) != labels)
    if not wrong.any():
        return score
    rows = np.repeat(np.arange(len(labels)), np.where(wrong, MANY_COPIES, 1))
    return trial.learn(features.take(rows), labels[rows])


def with_stand_ins(target: Features, prior: Prior, evidence: Evidence, seed: int) -> Linear:
    """Fit the labels beside the prior's confident posts, which stand in for a class that has too few."""
    start = prior.score_given(evidence.features, evidence.labels)
    order = np.argsort(start(target), kind="stable")
    third, rng = max(1, len(order) // 3), np.random.default_rng(seed)
    features, labels = evidence.features, evidence.labels
    for label, confident in enumerate((order[:third], order[-third:])):
        if (evidence.labels == label).sum() < LEAST_PER_CLASS:
            extra = target.take(rng.permutation(confident)[:STAND_INS])
            features = Features(
                np.vstack([features.dense, extra.dense]), sparse.vstack([features.ngrams, extra.ngrams], "csr")
            )
            labels = np.concatenate([labels, np.full(len(extra), label)])
    return fit_ridge(prior, features, labels, start)
