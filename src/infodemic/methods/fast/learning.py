"""From the prior and any number of target labels to a score, its calibration and its threshold."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from infodemic.evaluation.held_out import HeldOut
from infodemic.evaluation.intervals import balanced_accuracy_estimate
from infodemic.methods.fast import selection
from infodemic.methods.fast.prior import Prior
from infodemic.methods.fast.ridge import fit_ridge
from infodemic.methods.fast.space import Features, Linear, Space
from infodemic.models.manifest import Trust
from infodemic.shift.calibration import Calibration, calibrate
from infodemic.shift.thresholds import balanced_threshold, unlabelled_threshold

LEAST_TO_CALIBRATE = 100
_UNMEASURED_SLOPE = 1.5
_STAND_INS = 10
_MANY_COPIES = 10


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
    chosen: str
    trust: Trust = field(default_factory=Trust)
    cross_validation: dict[str, float] = field(default_factory=dict)
    held_out: HeldOut | None = None
    """Every labelled post's out-of-fold score."""
    sample: HeldOut | None = None
    """The same for the rows of the random sample."""


def learn(
    space: Space, target: Features, prior: Prior, evidence: Evidence, prevalence: float | None, seed: int
) -> Outcome:
    sample = evidence.sample_labels
    trust = Trust.of_sample(sample)
    measured = trust.prevalence is not None
    if measured and prevalence is None:
        prevalence = (float(sample.sum()) + 0.5) / (len(sample) + 1)
    if np.bincount(evidence.labels, minlength=2).min() < selection.LEAST_PER_CLASS:
        return _unchecked(target, prior, evidence, prevalence, trust, seed)

    features, labels = evidence.features, evidence.labels
    folds = selection.stratified_folds(labels, seed)
    trials = {
        name: selection.cross_validate(learner, features, labels, folds)
        for name, learner in selection.candidates(space, prior).items()
    }
    chosen = selection.choose(trials, labels)
    trial = trials[chosen]
    cut = balanced_threshold(trial.margins, labels)
    score = _heeding_repeats(trial.learn, evidence, cut)

    posts, truth = evidence.sample_posts[evidence.sample_posts >= 0], sample[evidence.sample_posts >= 0]
    rarest = np.bincount(truth, minlength=2).min()
    if measured and rarest:
        trust = trust.model_copy(
            update={"balanced_accuracy": balanced_accuracy_estimate(truth, trial.flags[posts], posts)}
        )
    # Chosen posts tend to be the hard ones, so they calibrate only when the random ones are too few.
    calibrated = bool(len(sample) >= LEAST_TO_CALIBRATE and rarest >= selection.LEAST_PER_CLASS)
    margins, classes = (trial.margins[posts], truth) if calibrated else (trial.margins, labels)
    calibration = calibrate(margins, classes)
    if prevalence is not None:
        calibration = calibration.shifted(float(classes.mean()), prevalence)
    scores = calibration(trial.margins)
    return Outcome(
        score,
        calibration,
        float(calibration(np.array(cut))),
        chosen,
        trust.model_copy(update={"calibrated": calibrated}),
        {name: other.balanced_accuracy for name, other in trials.items()},
        HeldOut(scores, labels),
        HeldOut(scores[posts], truth),
    )


def _heeding_repeats(learner: selection.Learner, evidence: Evidence, cut: float) -> Linear:
    """A repeated post counts once, unless the fit then contradicts a label that was given many times."""
    features, labels = evidence.features, evidence.labels
    score = learner(features, labels)
    wrong = (evidence.copies >= _MANY_COPIES) & ((score(features) >= cut) != labels)
    if not wrong.any():
        return score
    rows = np.repeat(np.arange(len(labels)), np.where(wrong, _MANY_COPIES, 1))
    return learner(features.take(rows), labels[rows])


def _unchecked(
    target: Features, prior: Prior, evidence: Evidence, prevalence: float | None, trust: Trust, seed: int
) -> Outcome:
    """With too few labels of a class to cross-validate, the target's own scores set the threshold."""
    score, chosen = prior.score, "no labels"
    if len(evidence.labels):
        score, chosen = _with_stand_ins(target, prior, evidence, seed).standardised(target), selection.ADAPTED
    margins = score(target)
    if prevalence is None:
        return Outcome(
            score,
            Calibration(_UNMEASURED_SLOPE, -_UNMEASURED_SLOPE * unlabelled_threshold(margins)),
            0.5,
            chosen,
            trust,
        )
    return Outcome(score, Calibration(_UNMEASURED_SLOPE).matched(margins, prevalence), prevalence, chosen, trust)


def _with_stand_ins(target: Features, prior: Prior, evidence: Evidence, seed: int) -> Linear:
    """Fit the labels beside the prior's confident posts, which stand in for a class that has too few."""
    order = np.argsort(prior.score(target), kind="stable")
    third, rng = max(1, len(order) // 3), np.random.default_rng(seed)
    features, labels = evidence.features, evidence.labels
    for label, confident in enumerate((order[:third], order[-third:])):
        if (evidence.labels == label).sum() < selection.LEAST_PER_CLASS:
            extra = target.take(rng.permutation(confident)[:_STAND_INS])
            features = Features(
                np.vstack([features.dense, extra.dense]), sparse.vstack([features.ngrams, extra.ngrams], "csr")
            )
            labels = np.concatenate([labels, np.full(len(extra), label)])
    return fit_ridge(prior, features, labels)
