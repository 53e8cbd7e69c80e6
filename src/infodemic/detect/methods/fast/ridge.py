"""Learning from target labels: ridge regression that starts from the score with no labels."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from infodemic.detect.methods.fast.constants import LABEL_NOISE, NGRAM_WEIGHT, PART_VARIANCE, PRIOR_MEAN
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.space import Features, Linear


def fit_ridge(prior: Prior, features: Features, labels: np.ndarray, start: Linear | None = None) -> Linear:
    """Fit labels from 0 to 1, with the classes weighted equally, and return the posterior mean of a Gaussian process.

    Its mean is `start`, by default the prior's score, which thus fades as labels grow. Its kernel adds the embeddings,
    the n-grams, a constant, and the prior's parts, whose weights the labels can thus change. The system is
    solved by conjugate gradients, and no matrix of posts by posts is made.
    """
    start, parts = start or prior.score_given(features, labels), [*prior.parts, *prior.sources]
    part_scores = np.column_stack([part(features) for part in parts])
    share = float(labels.mean())
    noise = LABEL_NOISE * 2 * (labels * share + (1 - labels) * (1 - share)).clip(min=1 / len(labels))

    def kernel_times(v: np.ndarray) -> np.ndarray:
        single = v.astype(np.float32)
        return (
            features.dense @ (single @ features.dense)
            + NGRAM_WEIGHT * (features.ngrams @ (features.ngrams.T @ single))
            + PART_VARIANCE * part_scores @ (v @ part_scores)
            + v.sum()
            + noise * v
        )

    kernel = LinearOperator((len(labels), len(labels)), kernel_times, dtype=np.float64)
    dual, _ = cg(kernel, 2.0 * labels - 1 - PRIOR_MEAN * start(features), rtol=1e-5, maxiter=1000)
    own = Linear(dual.astype(np.float32) @ features.dense, NGRAM_WEIGHT * (features.ngrams.T @ dual), float(dual.sum()))
    reweighted = (float(weight) * part for weight, part in zip(PART_VARIANCE * dual @ part_scores, parts, strict=True))
    return sum(reweighted, own + PRIOR_MEAN * start)


def kernel(a: Features, b: Features) -> np.ndarray:
    """The main terms of that kernel, as a matrix (len(a), len(b))."""
    return (a.dense @ b.dense.T + NGRAM_WEIGHT * (a.ngrams @ b.ngrams.T).toarray() + 1).astype(np.float64)
