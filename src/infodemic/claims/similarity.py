"""How alike two posts are, on one scale for every file and encoder."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from infodemic.encoders.whitening import Whitening, last_layer
from infodemic.text.words import rarity, terms

# These were chosen by pairwise F1 on the fictional stories, in files of 66 to 700 posts.
_MEANING_SHARE = 0.6
_COMMON_SHARE = 0.3
"""A word's rarity is taken among its own posts and this share of the file, so a common one has next to no weight."""
_RIDGE, _RIDGE_POSTS = 1, 1400
"""A small file's covariance is mostly noise, and whitening by it would make all its posts unalike."""


@dataclass(frozen=True)
class Vectors:
    """Similarity is an inner product of these rows, so the mean row of a group gives the mean over its posts."""

    meaning: np.ndarray
    words: scipy.sparse.csr_array

    def __len__(self) -> int:
        return len(self.meaning)

    def take(self, rows: np.ndarray | slice) -> Vectors:
        return Vectors(self.meaning[rows], self.words[rows])

    def similarities(self, others: Vectors) -> np.ndarray:
        return self._blend(self.meaning @ others.meaning.T, (self.words @ others.words.T).toarray())

    def paired(self, others: Vectors) -> np.ndarray:
        """The similarity of each row to the same row of `others`."""
        return self._blend((self.meaning * others.meaning).sum(1), (self.words * others.words).sum(1))

    def by_words(self) -> Vectors:
        return Vectors(self.meaning[:, :0], self.words)

    def unit(self) -> Vectors:
        lengths = np.sqrt(self.paired(self)).clip(1e-6)[:, None]
        return Vectors(self.meaning / lengths, (self.words / lengths).tocsr())

    def means(self, groups: np.ndarray) -> Vectors:
        """Return a row for each of the groups 0, 1, ..., which are given for each row."""
        weights = (1 / np.bincount(groups)[groups]).astype(np.float32)
        averaging = scipy.sparse.csr_array((weights, (groups, np.arange(len(groups)))))
        return Vectors(averaging @ self.meaning, averaging @ self.words)

    def _blend(self, meaning: np.ndarray, words: np.ndarray) -> np.ndarray:
        return _MEANING_SHARE * meaning + (1 - _MEANING_SHARE) * words if self.meaning.shape[1] else words


@dataclass(frozen=True)
class Similarity:
    """A blend of two cosines, from which what the file's posts all share has been taken out.

    The first is of sentence embeddings, centred and partly whitened by the file's covariance (Su et al. 2021), which
    is what lets one cut serve different encoders. The second is of words, weighted by their rarity in the file.
    """

    whitening: Whitening
    columns: dict[str, int]
    idf: np.ndarray
    """For each column, and last for a word that no two posts of the file share."""

    @classmethod
    def fit(cls, wordings: Sequence[str], embeddings: np.ndarray, weights: np.ndarray) -> Similarity:
        """`embeddings` are an `Embedder`'s (n, 3 * width), or (n, 0) to go by words alone. `weights` are (n,)."""
        n, sentences = float(weights.sum()), last_layer(embeddings)
        # The covariance is not weighted: each subject of a mixed file would then grow into one group.
        whitening = Whitening.fit(sentences, _RIDGE + _RIDGE_POSTS / len(sentences))
        whitening = replace(whitening, mean=(weights / n).astype(np.float32) @ sentences)

        posts_with = defaultdict(list)
        for words, weight in zip(wordings, weights.tolist(), strict=True):
            for term in terms(words):
                posts_with[term].append(weight)
        shared = sorted(term for term, posts in posts_with.items() if len(posts) > 1)
        counts = np.array([*(sum(posts_with[term]) for term in shared), 1], dtype=np.float32).clip(1)
        columns = {term: column for column, term in enumerate(shared)}
        return cls(whitening, columns, rarity(counts, counts + _COMMON_SHARE * n))

    def __call__(self, wordings: Sequence[str], embeddings: np.ndarray) -> Vectors:
        return Vectors(self.whitening(last_layer(embeddings)), self.words(wordings))

    def words(self, wordings: Sequence[str]) -> scipy.sparse.csr_array:
        """Return rows of at most unit length: a post's own rare words count in its length, and match nothing."""
        unshared = len(self.columns)
        found = [sorted(self.columns.get(term, unshared) for term in terms(words)) for words in wordings]
        columns = np.fromiter((column for own in found for column in own), np.int64)
        rows = np.repeat(np.arange(len(found)), [len(own) for own in found])
        lengths = np.sqrt(np.bincount(rows, self.idf[columns] ** 2, len(found)))
        weights = (self.idf[columns] / lengths[rows]).astype(np.float32)
        return scipy.sparse.csr_array((weights, (rows, columns)), shape=(len(found), unshared + 1))[:, :unshared]
