"""Training the linear model, which screens every pair: logistic regression on words and on the embedding."""

import numpy as np
import scipy
from sklearn.linear_model import LogisticRegression

from infodemic.claims.stance_models import Arrays, cue_features, linear_inputs, word_features
from infodemic.encoders.embedding import Embedder
from infodemic.text.cleaning import clean

# Chosen as the thresholds in `claims/stance.py` were.
_INVERSE_PENALTY = 3.0
_EMBEDDING_LENGTH = 2.0
"""Of a centred embedding, where the words' is about 2.5."""


def fit(examples: list[tuple[str, str, int]], embedder: Embedder | None) -> Arrays:
    texts, claims, kinds = map(list, zip(*examples, strict=True))
    features = word_features(texts, claims)
    buckets = np.flatnonzero(features.getnnz(axis=0) > 1).astype(np.int32)
    cues = cue_features(texts, claims)
    inputs = scipy.sparse.hstack([linear_inputs(features, buckets), cues], format="csr")
    if embedder:
        embeddings = embedder([clean(text, "light") for text in texts])
        mean = embeddings.mean(0)
        scale = _EMBEDDING_LENGTH / np.linalg.norm(embeddings - mean, axis=1).mean()
        inputs = scipy.sparse.hstack([inputs, (embeddings - mean) * scale], format="csr")
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300).fit(inputs, kinds)
    words, signs, dense = np.split(model.coef_.T, [len(buckets), len(buckets) + cues.shape[1]])
    arrays = {"buckets": buckets, "words": words.astype(np.float16), "bias": model.intercept_.astype(np.float32)}
    arrays["cues"] = signs.astype(np.float32)
    if embedder:
        arrays["embedding"] = (dense * scale).astype(np.float32)
        arrays["bias"] -= mean @ arrays["embedding"]
    return {name: np.ascontiguousarray(array) for name, array in arrays.items()}
