"""Label correction and pseudo-labels (Yue et al. 2022, section 3.3)."""

from dataclasses import dataclass

import numpy as np

from infodemic.shift.calibration import fit_logistic

MOST_RATIO_ERROR = 20
_FALLBACK_SHARE = 0.5


@dataclass(frozen=True)
class VectorScaling:
    """Equation 2, softmax(w * logits + b). Of two biases, only their difference matters."""

    weights: np.ndarray
    bias: float

    def __call__(self, logits: np.ndarray) -> np.ndarray:
        """From logits (n, 2) to the corrected log-odds of misinformation (n,)."""
        return logits @ (self.weights * [-1, 1]) + self.bias


def fit_vector_scaling(logits: np.ndarray, labels: np.ndarray, with_bias: bool = True) -> VectorScaling:
    """Equation 4, on labelled target posts. Without the bias it is equation 3."""
    inputs = np.column_stack([logits * [-1, 1], np.full(len(logits), float(with_bias))])
    fitted = fit_logistic(inputs, labels, np.array([1.0, 1.0, 0.0]))
    return VectorScaling(fitted[:2], float(fitted[2]))


@dataclass(frozen=True)
class PseudoLabels:
    rows: np.ndarray
    labels: np.ndarray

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
    return PseudoLabels(np.concatenate([order[:reliable], order[-misinfo:]]), np.repeat([0, 1], [reliable, misinfo]))


def select_pseudo_labels(candidates: list[np.ndarray], prevalence: float, threshold: float) -> PseudoLabels:
    """Use the first of the candidate corrections whose confident posts have a plausible class ratio."""
    for probabilities in candidates:
        if (kept := confident(probabilities, threshold)).plausible(prevalence):
            return kept
    return most_confident(candidates[0], prevalence, _FALLBACK_SHARE)
