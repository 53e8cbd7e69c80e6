"""Correcting for a shift in the share of misinformation: pseudo-labels (Yue et al. 2022, section 3.3), and EM."""

from dataclasses import dataclass

import numpy as np
import scipy

from infodemic.detect.shift.calibration import Calibration, calibrate

MOST_RATIO_ERROR = 20
"""As in the authors' code."""
_FALLBACK_SHARE = 0.5
"""Of the posts, kept by rank when no correction gives a usable set. Set by eye."""
_LEAST_SHARE = 0.1  # a weak model can be confident of only a handful of posts, and an epoch on those teaches nothing
EM_BOUNDS = (0.1, 0.9)
"""Set by eye."""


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


def em_prevalence(probabilities: np.ndarray, source_prior: float, bounds: tuple[float, float] = EM_BOUNDS) -> float:
    """Saerens et al. 2002, from target probabilities (n,) that were calibrated on the source.

    It assumes that each class reads the same in both topics. Where that is false it runs towards 0 or
    1, hence the bounds.
    """
    expit, logit = scipy.special.expit, scipy.special.logit
    evidence = logit(np.clip(probabilities, 1e-9, 1 - 1e-9)) - logit(source_prior)
    estimate = source_prior
    for _ in range(10_000):
        previous, estimate = estimate, float(np.clip(expit(evidence + logit(estimate)).mean(), *bounds))
        if abs(estimate - previous) < 1e-8:
            break
    return estimate
