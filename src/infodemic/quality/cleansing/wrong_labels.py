"""The chance that each label is wrong, under class-conditional noise.

A post's held-out score gives the chance of its true class, by a logistic curve. The file's label is that class,
flipped at one rate for each class, and a trusted label is never flipped. Where the classes merely overlap, the curve
explains every disagreement and the rates come out as 0. Flips show as disagreements that persist at the surest scores.

The constants were chosen on nine corpora in four languages, with Constraint left out.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit

from infodemic.detect.methods.fast.space import Features
from infodemic.quality.cleansing.influence import class_weights, design

_FOLDS = 5
_PENALTY = 10.0
"""Strong, so that the flipped labels among the other folds hardly move a post's score."""

_PRIOR_RIGHT_LABELS, _PRIOR_RIGHT_SHARE = 10, 0.01
"""Each class counts as having this many more labels that are right, and this share of the posts besides. So neither a
few odd posts in a small file nor a curve that fits a large one loosely is taken for noise."""

_MOST_FLIP_RATE = 0.45
_SLOPE_SPREAD, _SHIFT_SPREAD = 10.0, 2.0
"""Weak normal priors, which keep the curve finite where the classes separate or the trusted posts are few."""


def probably_wrong(
    features: Features, labels: np.ndarray, trusted: np.ndarray, texts: np.ndarray, kinds: np.ndarray | None = None
) -> np.ndarray:
    """Return the rows that are likelier wrong than right, worst first.

    `trusted` marks the rows whose labels are right, and `texts` has a hash of each row's text. Rows of one text and
    label may share a row of `features`, and `kinds` then says which.
    """
    kinds = np.arange(len(labels)) if kinds is None else kinds
    _, first, copies = np.unique(kinds, return_index=True, return_counts=True)
    chances = chances_wrong(_held_out_scores(features, labels[first], texts[first], copies)[kinds], labels, trusted)
    as_reliable, as_misinfo = (np.isin(texts, texts[trusted & (labels == label)]) for label in (0, 1))
    chances = np.where(as_reliable != as_misinfo, labels != as_misinfo, chances)  # a trusted copy settles it
    return np.argsort(-chances, kind="stable")[: (chances > 0.5).sum()]


def chances_wrong(scores: np.ndarray, labels: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """Fit the curve and the two rates, and apply Bayes' rule. `trusted` marks the labels that are right."""
    scores = (scores - scores.mean()) / (scores.std() + 1e-12)

    def joint(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chances of seeing each label with it right, and with it wrong."""
        slope, bias, shift, *rates = parameters  # the trusted posts may have another share of misinformation
        own_class = expit((2 * labels - 1) * (slope * scores + bias + shift * trusted))
        flips_out, flips_in = (np.where(trusted, 0, np.take(rates, side)) for side in (labels, 1 - labels))
        return own_class * (1 - flips_out), (1 - own_class) * flips_in

    def loss(parameters: np.ndarray) -> float:
        slope, _, shift, *rates = parameters
        prior = (_PRIOR_RIGHT_LABELS + _PRIOR_RIGHT_SHARE * len(labels)) * np.log1p(-np.array(rates)).sum()
        prior -= (slope / _SLOPE_SPREAD) ** 2 / 2 + (shift / _SHIFT_SPREAD) ** 2 / 2
        return -float(np.log(np.add(*joint(parameters)) + 1e-12).sum() + prior) / len(labels)

    bounds = [(0, None), (None, None), (None, None), (0, _MOST_FLIP_RATE), (0, _MOST_FLIP_RATE)]
    right, wrong = joint(minimize(loss, [2, 0, 0, 0.05, 0.05], method="L-BFGS-B", bounds=bounds).x)
    return wrong / (right + wrong + 1e-12)


def _held_out_scores(features: Features, labels: np.ndarray, texts: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Score each post by a ridge regression that saw neither it nor a copy of it."""
    scores, folds = np.zeros(len(labels)), texts % _FOLDS
    for fold in range(_FOLDS):
        held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        if len(held) and len(rest):
            scores[held] = design(features.take(held)) @ _ridge(design(features.take(rest)), labels[rest], copies[rest])
    return scores


def _ridge(inputs: LinearOperator, labels: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Fit ±1 labels with the classes weighted equally, in the dual, without a matrix of posts by posts."""
    noise = _PENALTY / (copies.sum() * class_weights(labels, copies))
    kernel = LinearOperator((len(labels), len(labels)), lambda v: inputs @ inputs.rmatvec(v) + noise * v, dtype=float)
    return inputs.rmatvec(cg(kernel, 2.0 * labels - 1, rtol=1e-4)[0])
