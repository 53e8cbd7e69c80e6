"""The target labels: the fits for when they are few or repeated, and from a score to its calibration and cut."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from infodemic.detect.evaluation.intervals import balanced_accuracy_estimate
from infodemic.detect.evaluation.metrics import HeldOut
from infodemic.detect.manifest import Trust
from infodemic.detect.methods.fast.constants import (
    LEAST_PER_CLASS,
    LEAST_TO_CALIBRATE,
    MANY_COPIES,
    STAND_INS,
    UNMEASURED_SLOPE,
)
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.ridge import fit_ridge
from infodemic.detect.methods.fast.selection import Trial
from infodemic.detect.methods.fast.space import Features, Linear
from infodemic.detect.shift.calibration import Calibration, calibrate
from infodemic.detect.shift.thresholds import (
    Cut,
    balanced_threshold,
    can_place_alone,
    has_both_classes,
    is_like_a_draw,
    top_share_threshold,
)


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


def placing_labels(target: Features, prior: Prior, evidence: Evidence) -> np.ndarray:
    """Mark the labels that place the cut: all if they stand for the target, else the random sample's, else none."""
    labels, sampled = evidence.labels, np.isin(np.arange(len(evidence.labels)), evidence.sample_posts)
    if not len(target) or sampled.all() or is_drawn(target, prior, evidence.features, labels):
        return np.ones(len(labels), dtype=bool)
    return sampled & can_place_alone(labels[sampled])


def is_drawn(target: Features, prior: Prior, posts: Features, labels: np.ndarray) -> bool:
    """Whether these labelled or hinted posts look like a draw from the target."""
    return is_like_a_draw(labels, prior.score(posts), posts.dense, prior.score(target), target.dense)


def from_labels(
    score: Linear, chosen: str, trial: Trial, evidence: Evidence, placing: np.ndarray, prevalence: float | None
) -> Outcome:
    """Everything comes from the chosen trial's out-of-fold scores. Only the random sample measures."""
    sample = evidence.sample_labels
    trust = Trust.of_sample(sample)
    if trust.prevalence and prevalence is None:
        prevalence = (float(sample.sum()) + 0.5) / (len(sample) + 1)
    posts, truth = evidence.sample_posts[evidence.sample_posts >= 0], sample[evidence.sample_posts >= 0]
    # Chosen posts tend to be the hard ones, so they calibrate only when the random ones are too few.
    calibrated = len(sample) >= LEAST_TO_CALIBRATE and has_both_classes(truth)
    margins, classes = (
        (trial.margins[posts], truth) if calibrated else (trial.margins[placing], evidence.labels[placing])
    )
    calibration = calibrate(margins, classes)
    if prevalence is not None:
        calibration = calibration.shifted(float(classes.mean()), prevalence)
    scores, accuracy = calibration(trial.margins), balanced_accuracy_estimate(truth, trial.flags[posts], posts)
    return Outcome(
        score,
        calibration,
        float(calibration(np.array(balanced_threshold(trial.margins[placing], evidence.labels[placing])))),
        "labels",
        chosen,
        trust.model_copy(update={"calibrated": calibrated, "balanced_accuracy": accuracy}),
        held_out=HeldOut(scores, evidence.labels),
        sample=HeldOut(scores[posts], truth),
    )


def without_labels(
    score: Linear,
    chosen: str,
    posts: Features,
    rows: np.ndarray,
    prior: Prior,
    evidence: Evidence,
    prevalence: float | None,
) -> Outcome:
    """Where no labels can, a known prevalence or the hints place the cut. Else the top tenth is flagged."""
    score, trust = score.standardised(posts), Trust.of_sample(evidence.sample_labels)
    margins = score(posts)

    def even_at(margin: float) -> Calibration:
        return Calibration(UNMEASURED_SLOPE, -UNMEASURED_SLOPE * margin)

    if prevalence is not None:
        calibration = Calibration(UNMEASURED_SLOPE).matched(margins, prevalence)
        return Outcome(score, calibration, prevalence, "prevalence", chosen, trust)
    if not rows.any():  # `train` on a handful of posts, which are all that there is to cut between
        cut = balanced_threshold(score(evidence.features), evidence.labels)
        return Outcome(score, even_at(cut), 0.5, "labels", chosen, trust)
    if prior.hinted and prior.hinted.cut is not None:
        return Outcome(score, even_at(prior.hinted.cut), 0.5, "hints", chosen, trust)
    return Outcome(score, even_at(top_share_threshold(margins[rows > 0])), 0.5, "top tenth", chosen, trust)
