"""A map of a sample of the posts, and the themes on it."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.manifold import TSNE

from infodemic.text.cleaning import text_key

_MOST_THEMES = 8
LEAST_POSTS = 10


@dataclass(frozen=True)
class Theme:
    cluster: int
    words: list[str]
    share: float
    flagged: float
    example: str


def map_posts(vectors: np.ndarray, texts: list[str], flags: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[Theme]]:
    """Return each post's place (n, 2) and cluster, and the themes, the most flagged first."""
    n = len(texts)
    reduced = PCA(min(30, n - 1, vectors.shape[1]), random_state=0).fit_transform(vectors)
    points = TSNE(perplexity=min(30, (n - 1) / 3), max_iter=350, random_state=0).fit_transform(reduced)
    clusters = KMeans(max(2, min(_MOST_THEMES, n // 15)), n_init=3, random_state=0).fit_predict(points)
    words = [set(re.findall(r"[^\W\d_]{3,}", text_key(text))) - ENGLISH_STOP_WORDS - {"url"} for text in texts]
    everywhere = Counter(word for own in words for word in own)

    themes = []
    for cluster in np.unique(clusters).tolist():
        rows = np.flatnonzero(clusters == cluster)
        here = Counter(word for row in rows for word in words[row])
        typical = sorted(here, key=lambda word: (-(here[word] ** 2) / (everywhere[word] + 2), word))[:5]
        central = rows[np.linalg.norm(reduced[rows] - reduced[rows].mean(0), axis=1).argmin()]
        themes.append(Theme(cluster, typical, len(rows) / n, float(flags[rows].mean()), texts[central]))
    return points, clusters, sorted(themes, key=lambda theme: -theme.flagged)
