"""Two-dimensional maps of a model's features."""

import numpy as np


def map_of(features: np.ndarray) -> np.ndarray:
    """Return t-SNE points (n, 2), rounded, since they are stored with the rows."""
    from sklearn.manifold import TSNE

    points = TSNE(perplexity=min(30, len(features) / 4), random_state=0).fit_transform(features)
    return points.astype(float).round(1)
