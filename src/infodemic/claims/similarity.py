"""How alike two posts are, on one scale for every file and encoder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import scipy

from infodemic.encoders.embedding import Embedder
from infodemic.encoders.whitening import Whitening, last_layer
from infodemic.text.words import encoder_text, rarity, terms

# These were chosen by pairwise F1 on model-written stories, in files of 66 to 700 posts.
_MEANING_SHARE = 0.6
_COMMON_SHARE = 0.3
"""A word's rarity is taken among its own posts and this share of the file, so a common one has next to no weight."""
_RIDGE, _RIDGE_POSTS = 1, 1400
"""A small file's covariance is mostly noise, and whitening by it would make all its posts unalike."""

_SHARED_THING = 2.0
"""A link or an image weighs this many words of its rarity. Set by eye, so that a channel's signature joins nothing."""
_STOCK_SHARE = 0.1
"""Set by eye. In fewer of the texts than this, a claim's words still have weight."""
_PAIRS_AT_ONCE = 5_000_000


@dataclass(frozen=True)
class Vectors:
    """Similarity is an inner product of these rows, so the mean row of a group gives the mean over its posts."""

    meaning: np.ndarray
    words: scipy.sparse.csr_array

    def __len__(self) -> int:
        return len(self.meaning)

    def take(self, rows: Sequence[int] | np.ndarray | slice) -> Vectors:
        return Vectors(self.meaning[rows], self.words[rows])

    def similarities(self, others: Vectors) -> np.ndarray:
        return self._blend(self.meaning @ others.meaning.T, (self.words @ others.words.T).toarray())

    def paired(self, others: Vectors) -> np.ndarray:
        """The similarity of each row to the same row of `others`."""
        return self._blend((self.meaning * others.meaning).sum(1), (self.words * others.words).sum(1))

    def nearest(self, others: Vectors, bonus: np.ndarray | float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's nearest of `others` and their similarity, to which `bonus` adds for each of `others`."""
        found, best = np.zeros(len(self), np.int64), np.zeros(len(self))
        for rows in parts(len(self), len(others)) if len(others) else ():
            similarities = self.take(rows).similarities(others) + bonus
            found[rows], best[rows] = similarities.argmax(1), similarities.max(1)
        return found, best

    def by_words(self) -> Vectors:
        return Vectors(self.meaning[:, :0], self.words)

    def by_meaning(self) -> Vectors:
        """Similarity is then the cosine of the embeddings, or of the words if there are none."""
        if not self.meaning.shape[1]:
            return self
        return Vectors(self.meaning / np.sqrt(_MEANING_SHARE), self.words[:, :0])

    def unit(self) -> Vectors:
        lengths = np.sqrt(self.paired(self)).clip(1e-6)[:, None]
        return Vectors(self.meaning / lengths, (self.words / lengths).tocsr())

    def means(self, groups: np.ndarray) -> Vectors:
        """Return a row for each of the groups 0, 1, ..., which are given for each row."""
        weights = as_one(groups).astype(np.float32)
        shape = groups.max(initial=-1) + 1, len(groups)
        averaging = scipy.sparse.csr_array((weights, (groups, np.arange(len(groups)))), shape)
        return Vectors(averaging @ self.meaning, averaging @ self.words)

    def means_of(self, groups: Sequence[Sequence[int]]) -> Vectors:
        """Return a row for each list of rows. They may overlap."""
        return self.take(list(chain(*groups))).means(np.repeat(np.arange(len(groups)), [len(own) for own in groups]))

    def _blend(self, meaning: np.ndarray, words: np.ndarray) -> np.ndarray:
        return _MEANING_SHARE * meaning + (1 - _MEANING_SHARE) * words if self.meaning.shape[1] else words


@dataclass(frozen=True)
class Pool:
    """The texts that are compared in full, one for each wording."""

    wordings: list[str]
    texts: list[str]
    embeddings: np.ndarray
    """An `Embedder`'s, or (n, 0) to go by words alone."""
    things: Mapping[str, Set[str]]
    """By wording, the links and images that its posts share."""

    @classmethod
    def of(cls, texts: Mapping[str, str], embedder: Embedder | None, things: Mapping[str, Set[str]]) -> Pool:
        """`texts` has a text for each wording."""
        embeddings = np.zeros((len(texts), 0), np.float32)
        if embedder:
            embeddings = embedder(list(map(encoder_text, texts.values())))
        return cls(list(texts), list(texts.values()), embeddings, things)

    def __len__(self) -> int:
        return len(self.wordings)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {words: row for row, words in enumerate(self.wordings)}

    def vectors(self, groups: np.ndarray, whitened: bool = True) -> Vectors:
        """Return every row, less what the pool's texts all share. In finding that, each group counts as one text.

        Embeddings are centred and partly whitened, which is what lets one cut serve different encoders, and words are
        weighted by their rarity.
        """
        weights, sentences = as_one(groups), last_layer(self.embeddings)
        matrix = self._whitening.matrix if whitened else np.eye(sentences.shape[1], dtype=np.float32)
        meaning = replace(self._whitening, mean=(weights / weights.sum()).astype(np.float32) @ sentences, matrix=matrix)
        return Vectors(meaning(sentences), _weighted(self._marks, self._rarity(groups)))

    def stock_phrases(self) -> tuple[np.ndarray, Vectors]:
        """Return the rows that consist mostly of the pool's commonest words, and their words with no weighting."""
        is_common = np.append(self._marks.sum(0)[:-1] > _STOCK_SHARE * len(self), False)
        rows = np.flatnonzero(2 * (self._marks @ is_common) > self._marks.sum(1))
        return rows, Vectors(self.embeddings[rows, :0], _weighted(self._marks[rows], np.ones(len(is_common))))

    def reader_of_words(self, groups: np.ndarray) -> Callable[[Sequence[str]], scipy.sparse.csr_array]:
        """Return what gives the `Vectors.words` of wordings that are not in the pool. It holds no embedding."""
        columns, things, weights = self._columns, self.things, self._rarity(groups)
        return lambda wordings: _weighted(_marked([_terms(words, things) for words in wordings], columns), weights)

    @cached_property
    def _whitening(self) -> Whitening:
        # The covariance is not weighted: each subject of a mixed file would then grow into one group.
        return Whitening.fit(last_layer(self.embeddings), _RIDGE + _RIDGE_POSTS / len(self))

    @cached_property
    def _own_terms(self) -> list[set[str]]:
        return [_terms(words, self.things) for words in self.wordings]

    @cached_property
    def _columns(self) -> dict[str, int]:
        shared = sorted(term for term, count in Counter(chain(*self._own_terms)).items() if count > 1)
        return {term: column for column, term in enumerate(shared)}

    @cached_property
    def _marks(self) -> scipy.sparse.csr_array:
        return _marked(self._own_terms, self._columns)

    def _rarity(self, groups: np.ndarray) -> np.ndarray:
        weights = as_one(groups)
        counts = np.append((weights @ self._marks)[:-1], 1).clip(1)
        boost = np.where([term.startswith(" ") for term in [*self._columns, ""]], _SHARED_THING, 1)
        return (boost * rarity(counts, counts + _COMMON_SHARE * weights.sum())).astype(np.float32)


def as_one(groups: np.ndarray) -> np.ndarray:
    """Return weights with which each group counts as one row."""
    return 1 / np.bincount(groups)[groups]


def parts(rows: int, columns: int) -> list[slice]:
    """Split the rows of a table that may be too large to hold."""
    step = max(1, _PAIRS_AT_ONCE // columns)
    return [slice(start, start + step) for start in range(0, rows, step)]


def _terms(words: str, things: Mapping[str, Set[str]]) -> set[str]:
    found = terms(words)
    if words in things:
        found.update(f" {thing}" for thing in things[words])  # no word has a space
    return found


def _marked(found: list[set[str]], column_of: Mapping[str, int]) -> scipy.sparse.csr_array:
    """Count each text's terms. The last column has those that no two of the pool's texts share."""
    unshared = len(column_of)
    columns = np.fromiter((column_of.get(term, unshared) for own in found for term in own), np.int64)
    rows = np.repeat(np.arange(len(found)), [len(own) for own in found])
    return scipy.sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(found), unshared + 1))


def _weighted(marks: scipy.sparse.csr_array, weights: np.ndarray) -> scipy.sparse.csr_array:
    """Return rows of at most unit length: a post's own rare words count in its length, and match nothing."""
    lengths = np.sqrt(marks @ weights**2).clip(1e-6)
    return (marks * weights / lengths[:, None]).tocsr()[:, :-1]
