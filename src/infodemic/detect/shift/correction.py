"""Label correction and pseudo-labels (Yue et al. 2022, section 3.3)."""

from dataclasses import dataclass

import numpy as np

from infodemic.detect.shift.calibration import Calibration, calibrate

MOST_RATIO_ERROR = 20
_FALLBACK_SHARE = 0.5
_LEAST_SHARE = 0.1  # a weak model can be confident of only a handful of posts, and an epoch on those teaches nothing


def fit_corrections(margins: np.ndarray, labels: np.ndarray) -> list[Calibration]:
    """Equation 4 on labelled target posts, and then equation 3, which has no bias.

    The authors fit softmax(w * logits + b) on centred logits, with no weight below 0. Two centred logits are minus and
    plus half the margin, so that is one slope and one bias, and it cannot reverse the ranking.
    """
    return [calibrate(margins, labels, with_bias) for with_bias in (True, False)]


@dataclass(frozen=True)
class PseudoLabels:
    rows: np.ndarray
    labels: np.ndarray
    by_rank: bool = False
    """Whether they are the most confident posts, because the threshold gave no usable set."""

    def plausible(self, prevalence: float) -> bool:
        """Whether the class ratio is within 20 times of the expected one, as in the authors' code."""
        reliable, misinfo = np.bincount(self.labels, minlength=2)
        if not reliable or not misinfo:
            return False
        return bool(1 / MOST_RATIO_ERROR <= misinfo / reliable * (1 - prevalence) / prevalence <= MOST_RATIO_ERROR)


def confident(probabilities: np.ndarray, threshold: float) -> PseudoLabels:
    """Equation 5, keeping the posts whose likelier class reaches `threshold`."""
    rows = np.flatnonzero(np.maximum(probabilities, 1 - probabilities) >= threshold)
    return PseudoLabels(rows, (probabilities[rows] > 0.5).astype(np.int64))


def most_confident(scores: np.ndarray, prevalence: float, share: float) -> PseudoLabels:
    """Keep `share` of the posts: each class's most confident, in the proportions of `prevalence`."""
    order = np.argsort(scores, kind="stable")
    reliable, misinfo = (max(1, int(share * part * len(scores))) for part in (1 - prevalence, prevalence))
    rows = np.concatenate([order[:reliable], order[-misinfo:]])
    return PseudoLabels(rows, np.repeat([0, 1], [reliable, misinfo]), by_rank=True)


def select_pseudo_labels(candidates: list[np.ndarray], prevalence: float, threshold: float) -> PseudoLabels:
    """Use the first of the candidate corrections whose confident posts are enough, in a plausible class ratio."""
    for probabilities in candidates:
        kept = confident(probabilities, threshold)
        if kept.plausible(prevalence) and len(kept.rows) >= _LEAST_SHARE * len(probabilities):
            return kept
    return most_confident(candidates[0], prevalence, _FALLBACK_SHARE)
