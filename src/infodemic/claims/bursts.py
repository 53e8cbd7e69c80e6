"""Finding, among posts too many to embed, the small rumours that a random sample would miss.

Posts on one rumour differ in most words, and still share a pair of uncommon ones, such as a place and a thing. So each
post is filed under such a pair, and a few posts of the weightiest files are handed to the encoder.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from infodemic.text.hashing import BITS, batches_of, hashed_words

# All set by eye.
_LEAST_POSTS = 10
"""For a word to count, and for a pair of words to be a burst."""
_WORDS = 4
"""A post's rarest, of which any two may be the pair."""
_SHOWN, _ENOUGH_SAMPLED = 4, 4
"""Posts of a burst that the encoder reads, and those in the sample that make this needless."""


def burst_posts(texts: Sequence[str], scores: np.ndarray, sample: Sequence[str], most: int) -> list[str]:
    """Return up to `most` of the texts that are not in `sample`: a few of each burst, the most suspect bursts first."""
    sampled, score_of = set(sample), dict(zip(texts, scores.tolist(), strict=True))
    if sampled.issuperset(score_of):
        return []
    distinct = sorted(score_of)
    bursts = _bursts(_rarest_words(distinct))
    sizes = np.bincount(bursts)
    is_missed = np.bincount(bursts, [text in sampled for text in distinct]) < _ENOUGH_SAMPLED
    weights = np.bincount(bursts, [score_of[text] for text in distinct]) / np.sqrt(sizes.clip(1))
    candidates = np.flatnonzero((is_missed & (sizes >= _LEAST_POSTS))[1:]) + 1
    chosen = candidates[np.argsort(-weights[candidates], kind="stable")[: most // _SHOWN]]
    by_burst, starts = np.argsort(bursts, kind="stable"), sizes.cumsum() - sizes
    # The texts are sorted, so those that lie far apart are worded differently.
    rows = by_burst[starts[chosen, None] + np.arange(_SHOWN) * sizes[chosen, None] // _SHOWN]
    return [distinct[row] for row in rows.ravel().tolist() if distinct[row] not in sampled]


def _rarest_words(texts: Sequence[str]) -> np.ndarray:
    """Return (n, _WORDS): the buckets of each text's rarest words that enough others have, or else -1."""
    parts = [(batch, *_distinct_words(texts[batch])) for batch in batches_of(texts)]
    counts, found = np.zeros(1 << BITS, np.int64), np.full((len(texts), _WORDS), -1, np.int32)
    for _, _, words in parts:
        np.add.at(counts, words, 1)
    for batch, rows, words in parts:
        kept = np.flatnonzero(counts[words] >= _LEAST_POSTS)
        kept = kept[np.lexsort((counts[words[kept]], rows[kept]))]
        ranks = np.arange(len(kept)) - np.searchsorted(rows[kept], rows[kept])
        kept, ranks = kept[ranks < _WORDS], ranks[ranks < _WORDS]
        found[batch][rows[kept], ranks] = words[kept]
    return found


def _distinct_words(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    rows, hashes = hashed_words(texts)
    rows, words = np.divmod(np.unique(rows << BITS | hashes >> (32 - BITS)), 1 << BITS)
    return rows.astype(np.int32), words.astype(np.int32)


def _bursts(words: np.ndarray) -> np.ndarray:
    """Number each text by the commonest of its pairs of `words`, from 1. It is 0 for a text with no pair."""
    words = np.sort(words, axis=1).astype(np.int64)
    pairs = np.column_stack([words[:, a] << BITS | words[:, b] for a, b in combinations(range(_WORDS), 2)]).clip(-1)
    distinct, counts = np.unique(np.append(pairs, -1), return_counts=True)
    counts[0] = 0
    numbers = np.searchsorted(distinct, pairs)
    return numbers[np.arange(len(pairs)), counts[numbers].argmax(1)]
