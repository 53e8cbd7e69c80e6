"""From a model's margin (its raw log-odds of misinformation) to a probability."""

from dataclasses import dataclass

import numpy as np
import scipy

_LEAST_SLOPE = 0.02
"""Above 0, so that scores keep their order. Set by eye."""


def expit(log_odds: np.ndarray) -> np.ndarray:
    """SciPy has this and `logit` too, but importing them is a third of the time that scoring one post takes."""
    with np.errstate(invalid="ignore"):  # a row with no text is NaN
        return np.exp(-np.logaddexp(0, -log_odds))


def logit(probability: float) -> float:
    return float(np.log(probability) - np.log1p(-probability))


@dataclass(frozen=True)
class Calibration:
    """A temperature and a bias."""

    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, margins: np.ndarray) -> np.ndarray:
        return expit(self.slope * margins + self.intercept)

    def margin_of(self, probability: float) -> float:
        return (logit(probability) - self.intercept) / self.slope

    def shifted(self, old_prevalence: float, new_prevalence: float) -> "Calibration":
        """Bayes' rule for a change in the share of misinformation alone."""
        return Calibration(self.slope, self.intercept + logit(new_prevalence) - logit(old_prevalence))

    def matched(self, margins: np.ndarray, prevalence: float) -> "Calibration":
        """Move the bias until the mean probability over `margins` is `prevalence`."""
        scaled = self.slope * margins
        reach = float(np.abs(scaled).max() + abs(logit(prevalence))) + 1
        return Calibration(
            self.slope, scipy.optimize.brentq(lambda bias: expit(scaled + bias).mean() - prevalence, -reach, reach)
        )


def fit_logistic(
    inputs: np.ndarray, labels: np.ndarray, start: np.ndarray, lowest: list[float | None] | None = None
) -> np.ndarray:
    """Maximise the likelihood of `expit(inputs @ weights)`, for inputs (n, k).

    Platt's softened labels keep the weights finite when a few posts separate perfectly.
    """
    positives = labels.sum()
    targets = np.where(labels == 1, (positives + 1) / (positives + 2), 1 / (len(labels) - positives + 2))

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        z = inputs @ weights
        return float((np.logaddexp(0, z) - targets * z).sum()), inputs.T @ (expit(z) - targets)

    bounds = [(low, None) for low in lowest] if lowest else None
    return scipy.optimize.minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).x


def calibrate(margins: np.ndarray, labels: np.ndarray, with_bias: bool = True) -> Calibration:
    """Platt scaling on posts that the model was not trained on. It never reverses the ranking."""
    inputs = np.column_stack([margins, np.full(len(margins), float(with_bias))])
    slope, intercept = fit_logistic(inputs, labels, np.array([1.0, 0.0]), [_LEAST_SLOPE, None])
    return Calibration(float(slope), float(intercept))


def calibrate_for_cut(margins: np.ndarray, labels: np.ndarray) -> Calibration:
    """For a threshold at the labels' share of misinformation.

    Platt's softened labels have a slightly different mean. Under a weak slope, that would put all posts on one side.
    """
    return calibrate(margins, labels).matched(margins, float(labels.mean()))
