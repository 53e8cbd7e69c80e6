"""From a score to its calibration, its threshold and what is measured of it."""

import numpy as np

from infodemic.detect.evaluation.held_out import HeldOut
from infodemic.detect.evaluation.intervals import balanced_accuracy_estimate
from infodemic.detect.manifest import Trust
from infodemic.detect.methods.fast.constants import LEAST_PER_CLASS, LEAST_TO_CALIBRATE, READ_FIRST, UNMEASURED_SLOPE
from infodemic.detect.methods.fast.learning import Evidence, Outcome
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.selection import Trial
from infodemic.detect.methods.fast.space import Features, Linear
from infodemic.detect.shift.calibration import Calibration, calibrate
from infodemic.detect.shift.thresholds import balanced_threshold, top_share_threshold


def from_validation(
    score: Linear, chosen: str, trials: dict[str, Trial], evidence: Evidence, prevalence: float | None
) -> Outcome:
    """Everything comes from the chosen trial's out-of-fold scores. Only the random sample measures."""
    trial, sample = trials[chosen], evidence.sample_labels
    trust = Trust.of_sample(sample)
    if trust.prevalence and prevalence is None:
        prevalence = (float(sample.sum()) + 0.5) / (len(sample) + 1)
    posts, truth = evidence.sample_posts[evidence.sample_posts >= 0], sample[evidence.sample_posts >= 0]
    # Chosen posts tend to be the hard ones, so they calibrate only when the random ones are too few.
    calibrated = bool(len(sample) >= LEAST_TO_CALIBRATE and np.bincount(truth, minlength=2).min() >= LEAST_PER_CLASS)
    margins, classes = (trial.margins[posts], truth) if calibrated else (trial.margins, evidence.labels)
    calibration = calibrate(margins, classes)
    if prevalence is not None:
        calibration = calibration.shifted(float(classes.mean()), prevalence)
    scores, accuracy = calibration(trial.margins), balanced_accuracy_estimate(truth, trial.flags[posts], posts)
    return Outcome(
        score,
        calibration,
        float(calibration(np.array(balanced_threshold(trial.margins, evidence.labels)))),
        "labels",
        chosen,
        trust.model_copy(update={"calibrated": calibrated, "balanced_accuracy": accuracy}),
        {name: other.balanced_accuracy for name, other in trials.items()},
        HeldOut(scores, evidence.labels),
        HeldOut(scores[posts], truth),
    )


def without_validation(
    score: Linear,
    chosen: str,
    posts: Features,
    rows: np.ndarray,
    prior: Prior,
    evidence: Evidence,
    prevalence: float | None,
) -> Outcome:
    """With too few labels of a class, a known prevalence or the hints place the cut. Else the top tenth is flagged."""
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
    # Repeats may raise the threshold, so that a tenth of the rows is never passed, but they change no score.
    of_posts, of_rows = (top_share_threshold(margins, counts, READ_FIRST) for counts in (rows > 0, rows))
    calibration = even_at(of_posts)
    return Outcome(score, calibration, float(calibration(np.maximum(of_posts, of_rows))), "top tenth", chosen, trust)
