"""Learning from target labels: ridge regression that starts from the score with no labels."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from infodemic.methods.fast.prior import Prior
from infodemic.methods.fast.space import Features, Linear

_NOISE = 1.0
_NGRAM_WEIGHT = 1.3
_PRIOR_MEAN = 0.25
_PART_WEIGHT = 0.02


def fit_ridge(prior: Prior, features: Features, labels: np.ndarray) -> Linear:
    """Fit ±1 labels, with the classes weighted equally, and return the posterior mean of a Gaussian process.

    Its mean is the prior's score, so that the prior fades as labels grow. Its kernel adds the embeddings,
    the n-grams, a constant, and the prior's parts, whose weights the labels can thus change. The system is
    solved by conjugate gradients, and no matrix of posts by posts is made.
    """
    parts = [prior.descriptions, *prior.sources]
    part_scores = np.column_stack([part(features) for part in parts])
    noise = _NOISE * 2 * np.bincount(labels)[labels] / len(labels)

    def kernel_times(v: np.ndarray) -> np.ndarray:
        single = v.astype(np.float32)
        return (
            features.dense @ (single @ features.dense)
            + _NGRAM_WEIGHT * (features.ngrams @ (features.ngrams.T @ single))
            + _PART_WEIGHT * part_scores @ (v @ part_scores)
            + v.sum()
            + noise * v
        )

    kernel = LinearOperator((len(labels), len(labels)), kernel_times, dtype=np.float64)
    dual, _ = cg(kernel, 2.0 * labels - 1 - _PRIOR_MEAN * prior.score(features), rtol=1e-5, maxiter=1000)
    own = Linear(
        dual.astype(np.float32) @ features.dense, _NGRAM_WEIGHT * (features.ngrams.T @ dual), float(dual.sum())
    )
    reweighted = (float(weight) * part for weight, part in zip(_PART_WEIGHT * dual @ part_scores, parts, strict=True))
    return sum(reweighted, own + _PRIOR_MEAN * prior.score)


def kernel(a: Features, b: Features) -> np.ndarray:
    """The main terms of that kernel, as a matrix (len(a), len(b))."""
    return (a.dense @ b.dense.T + _NGRAM_WEIGHT * (a.ngrams @ b.ngrams.T).toarray() + 1).astype(np.float64)
