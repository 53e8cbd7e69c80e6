"""How alike a post and a checked claim are, beyond what their topic makes them share."""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from infodemic.claims.background import BACKGROUND
from infodemic.models.embedding import LAYERS, Embedder

_POSTS_AT_ONCE = 500


class ClaimIndex:
    def __init__(
        self,
        claims: Sequence[str],
        titles: Sequence[str],
        claim_embeddings: np.ndarray,
        posts: Sequence[str],
        post_embeddings: np.ndarray,
        embedder: Embedder,
    ) -> None:
        everything = np.vstack([_meaning(e) for e in (post_embeddings, claim_embeddings, embedder(BACKGROUND))])
        self._mean, covariance = everything.mean(0), np.cov(everything.T)
        ridge = np.diag(covariance).mean() * (2 + 200 / len(everything)) + 1e-12
        self._whitening = np.linalg.cholesky(np.linalg.inv(covariance + ridge * np.eye(len(covariance)))).astype("f4")
        self._claims = self._whitened(claim_embeddings)
        counts = np.bincount(_stems([*posts, *claims, *BACKGROUND]).indices, minlength=1 << 20)
        self._rarity = sparse.diags(np.log((len(everything) + 1) / (counts + 1)).astype("f4"))
        self._words = self._weighted(
            [f"{claim} {title}" for claim, title in zip(claims, titles, strict=True)]
        ).T.tocsr()

    def nearest(self, posts: Sequence[str], embeddings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        meanings, words = self._whitened(embeddings), self._weighted(posts)
        rows, best = [], []
        for start in range(0, len(posts), _POSTS_AT_ONCE):
            part = slice(start, start + _POSTS_AT_ONCE)
            scores = 8.4 * meanings[part] @ self._claims.T + 10.3 * (words[part] @ self._words).toarray()
            rows.append(scores.argmax(1))
            best.append(scores.max(1))
        return np.concatenate(rows), expit(np.concatenate(best) - 0.4 * np.log(len(self._claims) + 10) - 2.2)

    def _whitened(self, embeddings: np.ndarray) -> np.ndarray:
        return normalize((_meaning(embeddings) - self._mean) @ self._whitening)

    def _weighted(self, texts: Sequence[str]) -> sparse.csr_matrix:
        return normalize(_stems(texts) @ self._rarity)


def _meaning(embeddings: np.ndarray) -> np.ndarray:
    return embeddings[:, -(embeddings.shape[1] // LAYERS) :]


def _stems(texts: Sequence[str]) -> sparse.csr_matrix:
    def stems(text: str) -> list[str]:
        words = re.findall(r"\w+", re.sub(r"(?<=[a-z])(?=[A-Z0-9])|_", " ", text).lower())
        return [word[:4] for word in words] + [word[:6] + "_" for word in words]

    return HashingVectorizer(analyzer=stems, binary=True, norm=None, alternate_sign=False, dtype="f4").transform(texts)
