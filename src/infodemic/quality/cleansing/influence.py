"""The influence function (Koh and Liang 2017) of a logistic regression on frozen features."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from infodemic.detect.methods.fast.space import Features

_PENALTY_TIMES_POSTS, _LEAST_PENALTY, _MOST_PENALTY = 2, 0.001, 0.03
"""Set by hand. No comparison with other values is on record."""


def penalty_for(trusted_posts: int) -> float:
    """A strong penalty keeps the model from learning wrong labels by heart. Few trusted posts need a stronger one."""
    return float(np.clip(_PENALTY_TIMES_POSTS / trusted_posts, _LEAST_PENALTY, _MOST_PENALTY))


def design(features: Features) -> LinearOperator:
    """The matrix of embeddings, n-grams and a constant, side by side, without building it."""
    dense, ngrams = features.dense, features.ngrams
    width = dense.shape[1]
    return LinearOperator(
        (len(features), width + ngrams.shape[1] + 1),
        matvec=lambda w: dense @ w[:width].astype(dense.dtype) + ngrams @ w[width:-1] + w[-1],
        rmatvec=lambda r: np.concatenate([r.astype(dense.dtype) @ dense, ngrams.T @ r, [r.sum()]]),
        dtype=np.float64,
    )


def class_weights(labels: np.ndarray, copies: np.ndarray | int = 1) -> np.ndarray:
    """Weights that sum to 1, and give each class that is present the same part. A row stands for `copies` posts."""
    weights = copies / np.bincount(labels, copies * np.ones(len(labels)))[labels]
    return weights / weights.sum()


def fit_logistic(inputs: LinearOperator, labels: np.ndarray, weights: np.ndarray, penalty: float) -> np.ndarray:
    def objective(w: np.ndarray) -> tuple[float, np.ndarray]:
        z = inputs @ w
        loss = weights @ (np.logaddexp(0, z) - labels * z) + penalty / 2 * w @ w
        return float(loss), inputs.rmatvec(weights * (expit(z) - labels)) + penalty * w

    options = {"gtol": 1e-8, "ftol": 1e-12}
    return minimize(objective, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B", options=options).x


def influences(
    training: Features, labels: np.ndarray, trusted: Features, trusted_labels: np.ndarray, copies: np.ndarray | int = 1
) -> np.ndarray:
    """To first order, how much the trusted posts' class-balanced loss would rise without each training post.

    The trusted posts' gradients are summed before the one Hessian solve, so memory and time grow with
    the two counts added, not multiplied. A training row stands for `copies` posts, and gets the influence of one.
    """
    inputs, checks, weights = design(training), design(trusted), class_weights(labels, copies)
    penalty = penalty_for(len(trusted_labels))
    w = fit_logistic(inputs, labels, weights, penalty)
    p = expit(inputs @ w)
    curvature = weights * p * (1 - p)
    hessian = LinearOperator((len(w), len(w)), lambda v: inputs.rmatvec(curvature * (inputs @ v)) + penalty * v)
    gradient = checks.rmatvec(class_weights(trusted_labels) * (expit(checks @ w) - trusted_labels))
    direction, _ = cg(hessian, gradient, rtol=1e-6, maxiter=500)
    return weights / copies * (p - labels) * (inputs @ direction)
