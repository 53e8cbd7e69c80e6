"""Estimating the share of misinformation in the target."""

import numpy as np
import scipy

EM_BOUNDS = (0.1, 0.9)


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
