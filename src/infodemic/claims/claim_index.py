"""How alike a post and a checked claim are, beyond what their topic makes them share.

Claims are ranked by meaning plus wording. The best is then held to its own words, since a post that has half of a
claim ("How do you catch it?" for "Only children catch it") is near it and still says something else.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import scipy

from infodemic.claims.background import BACKGROUND
from infodemic.claims.similarity import parts
from infodemic.encoders.embedding import Embedder
from infodemic.encoders.tokens import chunks
from infodemic.encoders.whitening import Whitening, last_layer
from infodemic.sharing import shared
from infodemic.text.words import rarity, stems_of, telling_words, words_of

# From a logistic regression on CheckThat!'s train split and on model-written topics, with from one claim to 10,000.
# The weight for the number of claims was then eased, to even out the two kinds of mistake on that train split.
_UNRELATED, _MEANING, _WORDING = -2.65, 10.6, 4.9
_EACH_LOG_CLAIM, _FEW_CLAIMS = -0.33, 10
"""The more claims there are, the likelier that one resembles a post by chance."""
_USUAL_SPREAD = 0.06
"""The `spread_of` the texts that those weights expect."""

# The rest were set by eye.
_RIDGE, _RIDGE_TEXTS = 2.0, 200
"""The second adds to the whitening's ridge for few texts, whose covariance is mostly noise."""
_FAINT, _CLEAR = 0.01, 0.15
"""Cosines of a word and its claim: the least that any word counts for, and the least that a post is held to."""
_QUOTED_SHARE, _LEAST_QUOTED_STEMS = 0.75, 3
"""A post with this much of a claim's wording quotes it. A word has two stems, so one word is never enough."""
_MOST_WORDS, _POSTS_AT_ONCE = 60, 10_000
_STRONG_MEANING, _LEAST_WORDING = 0.35, 0.15
"""For choosing, by words alone, the posts that the encoder should read. They trade matches against its time,
and were set by eye, with the five files of the stance benchmark in view."""


class ClaimIndex:
    """Checked claims, ready to be searched. All texts are cleaned, and `posts` are a sample of the stream."""

    def __init__(
        self,
        claims: Sequence[str],
        titles: Sequence[str],
        posts: Sequence[str],
        post_embeddings: np.ndarray,
        embedder: Embedder,
    ) -> None:
        self._claims, self._embedder = claims, embedder
        self._prior_odds = _UNRELATED + _EACH_LOG_CLAIM * float(np.log(len(claims) + _FEW_CLAIMS))
        self.embeddings = embedder(claims)
        topic = _not_quoting(posts, claims)
        points = last_layer(np.vstack([post_embeddings[topic], self.embeddings, embedder(BACKGROUND)]))
        self._whitening = Whitening.fit(points, _RIDGE + _RIDGE_TEXTS / len(points))
        self._spread = spread_of(self._whitening(points))
        stems = _hashed([*(posts[i] for i in topic), *claims, *BACKGROUND])
        self._rarity = rarity(np.bincount(stems.indices, minlength=stems.shape[1]), len(points)).astype(np.float32)
        self._claim_meanings = self._meanings(self.embeddings)
        self._claim_wording = self._wording([f"{claim} {title}" for claim, title in zip(claims, titles, strict=True)])
        # Lone words are texts of another kind, with a mean of their own.
        words = last_layer(embedder(sorted(set(words_of(" ".join(BACKGROUND))))))
        self._word_whitening = replace(self._whitening, mean=words.mean(0))

    def nearest(self, posts: Sequence[str], embeddings: np.ndarray, count: int = 1) -> np.ndarray:
        """Return the rows (n, count) of each post's nearest claims, best first. Of equals, the earlier is first."""
        meanings, wording = self._meanings(embeddings), self._wording(posts)
        claim_wording = self._claim_wording.T.tocsr()
        found = np.zeros((len(posts), count), dtype=np.int64)
        for part in parts(len(posts), len(self._claims)):
            scores = meanings[part] @ self._claim_meanings.T + (wording[part] @ claim_wording).toarray()
            for place in range(count):
                found[part, place] = best = scores.argmax(1)
                scores[np.arange(len(scores)), best] = -np.inf
        return found

    def share_words(self, posts: Sequence[str]) -> np.ndarray:
        """Whether each post has enough of some claim's words that its meaning could well make it a match."""
        least = max(_LEAST_WORDING, -(self._prior_odds + _MEANING * _STRONG_MEANING) / _WORDING)
        claim_wording, claims = self._claim_wording.power(2).T.tocsr(), len(self._claims)

        def enough(some: Sequence[str]) -> np.ndarray:
            wording = _hashed(some)
            best = [(wording[part] @ claim_wording).max(axis=1).toarray() for part in parts(len(some), claims)]
            return np.concatenate(best).ravel() >= least

        return np.concatenate(list(shared(enough, chunks(posts, _POSTS_AT_ONCE))))

    def similarity(self, posts: Sequence[str], embeddings: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return, from 0 to 1, roughly the chance that each post is about the claim in its entry of `rows`."""
        meanings = self._meanings(embeddings)
        meaning = (meanings * self._claim_meanings[rows]).sum(1).clip(0) * _USUAL_SPREAD / self._spread
        wording = np.asarray(self._wording(posts).multiply(self._claim_wording[rows]).sum(1)).ravel()
        # A geometric mean, so that a post needs both.
        odds = _MEANING * np.sqrt(meaning * self._covered(posts, meanings, rows)) + _WORDING * wording
        return scipy.special.expit(self._prior_odds + odds)

    def _meanings(self, embeddings: np.ndarray) -> np.ndarray:
        return self._whitening(last_layer(embeddings))

    def _wording(self, texts: Sequence[str]) -> scipy.sparse.csr_matrix:
        """Return rows of unit length, in which stems count by their rarity."""
        from sklearn.preprocessing import normalize

        stems = _hashed(texts)
        stems.data = self._rarity[stems.indices]
        return normalize(stems)

    def _covered(self, posts: Sequence[str], meanings: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the share of its claim's words that each post has, as such or in meaning ("man-made" for "lab").

        A word counts by its rarity, and by how much of the claim's meaning it carries.
        """
        claim_words = {row: list(dict.fromkeys(words_of(self._claims[row])))[:_MOST_WORDS] or [""] for row in set(rows)}
        words = sorted(set().union(*claim_words.values()))
        place = {word: i for i, word in enumerate(words)}
        word_meanings = self._word_whitening(last_layer(self._embedder(words)))
        rare = _hashed(words) @ self._rarity + 1e-6

        covered = np.zeros(len(rows))
        for row, own_words in claim_words.items():
            own, near = [place[word] for word in own_words], np.flatnonzero(rows == row)
            carried = (word_meanings[own] @ self._claim_meanings[row]).clip(_FAINT)
            written = _written(own_words, [posts[i] for i in near.tolist()])
            meant = meanings[near] @ word_meanings[own].T / carried.clip(_CLEAR)
            covered[near] = np.average(np.maximum(written, meant).clip(0, 1), axis=1, weights=carried * rare[own])
        return covered


def spread_of(units: np.ndarray) -> float:
    """Return the root mean square cosine of two different rows. It differs from one encoder to another."""
    # The sum of all squared cosines is that of the d x d matrix, so no pairs are formed.
    n, squares = len(units), np.square(units.T @ units).sum(dtype=float)
    return float(np.sqrt(max((squares - n) / (n * (n - 1)), 1e-12)))


def _hashed(texts: Sequence[str], words: Callable[[str], list[str]] = words_of) -> scipy.sparse.csr_matrix:
    """Mark each text's stems."""
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(analyzer=stems_of, binary=True, norm=None, alternate_sign=False, dtype=np.float32)
    return hasher.transform(map(words, texts))


def _not_quoting(posts: Sequence[str], claims: Sequence[str]) -> np.ndarray:
    """Return the rows of the posts that show the topic. A claim that fills the stream must not be taken for it."""
    post_stems, claim_stems = _hashed(posts, telling_words), _hashed(claims, telling_words)
    needed = (_QUOTED_SHARE * claim_stems.getnnz(axis=1)).clip(_LEAST_QUOTED_STEMS)
    by_stem = claim_stems.T.tocsr()
    quoting = np.zeros(len(posts), dtype=bool)
    for part in parts(len(posts), len(claims)):
        common = (post_stems[part] @ by_stem).tocoo()
        quoting[part.start + common.row[common.data >= needed[common.col]]] = True
    return np.flatnonzero(~quoting)


def _written(words: list[str], posts: list[str]) -> np.ndarray:
    """Return (posts, words): 1 where a post has both of a word's stems, and a half where it has one."""
    pairs = [stems_of([word]) for word in words]
    return np.array([[len(pair & had) / 2 for pair in pairs] for had in map(stems_of, map(words_of, posts))])
