"""What reading down the queue will find, estimated from a random sample of labels."""

from dataclasses import dataclass

import numpy as np
import scipy

from infodemic.detect.evaluation.intervals import Estimate, share_estimate
from infodemic.detect.evaluation.metrics import HeldOut
from infodemic.detect.shift.calibration import calibrate


@dataclass(frozen=True)
class Workload:
    right: Estimate | None
    """The share of flags that are misinformation, among posts that nobody labelled. None if no flag was sampled."""
    missed: Estimate
    """The share of such posts' misinformation that is not flagged."""
    found: np.ndarray
    """The expected number of misinformation posts among the queue's first 1, 2, ... posts."""


def workload(scores: np.ndarray, flags: np.ndarray, labels: np.ndarray, sample: HeldOut) -> Workload:
    """`labels` are NaN where there is none.

    The detector was fitted to the labelled posts, so they crowd both ends of the queue, and the sample's out-of-fold
    scores are not places in it. Those scores stand only for the unlabelled posts; a labelled one counts as labelled.
    """
    chances = calibrate(_log_odds(sample.scores), sample.labels)(_log_odds(scores))
    found = np.where(np.isnan(labels), chances, labels)[np.argsort(-scores, kind="stable")].cumsum()
    # The lowest flagged score, since a budget may have moved the cut. With no flags there is no cut to reach.
    cut = scores[flags].min(initial=np.inf)
    flagged, misinfo = sample.scores >= cut, sample.labels == 1
    right = share_estimate(int(misinfo[flagged].sum()), int(flagged.sum())) if flagged.any() else None
    return Workload(right, share_estimate(int((misinfo & ~flagged).sum()), int(misinfo.sum())), found)


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return scipy.special.logit(scores.clip(1e-9, 1 - 1e-9))
