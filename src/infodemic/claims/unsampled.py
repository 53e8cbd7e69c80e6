"""Placing the posts that were not embedded: by their words, or by a link or an image that they share."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import scipy

from infodemic.claims.grouping import NONE
from infodemic.claims.joining import Found
from infodemic.claims.run_posts import RunPosts, says_enough
from infodemic.claims.similarity import Pool, Vectors
from infodemic.encoders.tokens import chunks
from infodemic.sharing import shared

_LEAST_COSINE = 0.28
"""With a group's centre. On PHEME and ANTiVax tweets, four in five such posts were where the encoder put them."""
_TERMS, _MOST_GROUPS_FOR_TERM = 15, 50
"""Set by eye, to bound the time that a post takes."""
_LEAST_TELLING, _UNSEEN_TEXTS = 0.6, 2
"""For a story, the sum of `_telling_terms`, and what is added to each term's texts there. Set by eye."""
_POSTS_AT_ONCE = 20_000


def by_words(posts: RunPosts, pool: Pool, found: Found, events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the seed and the event of each of `posts`. `events` has those of the pool's rows."""
    seeds, post_events = [found.owners[: posts.pooled]], [events[: posts.pooled]]
    if rest := posts.wordings[posts.pooled :]:
        seed_index, event_index = _index(found.means), _telling_terms(found.vectors.words, events)
        words_of = pool.reader_of_words(found.groups)

        def placed(wordings: list[str]) -> tuple[np.ndarray, np.ndarray]:
            words = words_of(wordings)
            own = np.where(list(map(says_enough, wordings)), _nearest(words @ seed_index, _LEAST_COSINE), NONE)
            return own, _nearest(words.sign() @ event_index, _LEAST_TELLING)

        for own_seeds, own_events in shared(placed, chunks(rest, _POSTS_AT_ONCE)):
            seeds.append(own_seeds)
            post_events.append(own_events)
    return np.concatenate(seeds), np.concatenate(post_events)


def by_things(ids: np.ndarray, things: Sequence[tuple[str, ...]], posts: RunPosts) -> np.ndarray:
    """Return each row's claim, where one that has none in `ids` takes that of a link or an image that it shares.

    A thing has a claim if most of the different pooled posts that share it make that claim.
    """
    sharing = defaultdict(set)
    for own, post, claim in zip(things, posts.of_row.tolist(), ids.tolist(), strict=False):
        if post < posts.pooled:
            for thing in own:
                sharing[thing].add((post, claim))
    claim_of = {}
    for thing, pairs in sharing.items():
        [(claim, count)] = Counter(claim for _, claim in pairs).most_common(1)
        if claim and count > max(1, len(pairs) / 2):
            claim_of[thing] = claim

    ids = ids.copy()
    for row in np.flatnonzero(ids == 0).tolist() if claim_of else ():
        if (words := posts.wordings[posts.of_row[row]]) not in posts.hints:
            common = posts.things.get(words, things[row])  # so that copies stay together
            ids[row] = min((claim_of[thing] for thing in common if thing in claim_of), default=0)
    return ids


def _index(means: Vectors) -> scipy.sparse.csr_array:
    """An inverted index (terms, groups) of each group's weightiest words, so that a post meets only a few groups."""
    return _largest_in_rows(_largest_in_rows(means.by_words().unit().words, _TERMS).T.tocsr(), _MOST_GROUPS_FOR_TERM)


def _telling_terms(words: scipy.sparse.csr_array, events: np.ndarray) -> scipy.sparse.csr_array:
    """Return (terms, events): the share of a term's texts that are on the event, where that is most of them."""
    members = scipy.sparse.csr_array((np.ones(len(events)), (np.arange(len(events)), events)))
    counts = words.sign().T @ members
    shares = (counts / (counts.sum(1)[:, None] + _UNSEEN_TEXTS)).tocsr()
    return shares * (shares > 0.5)


def _nearest(similarities: scipy.sparse.csr_array, least: float) -> np.ndarray:
    similarities.data[similarities.data < least] = 0
    similarities.eliminate_zeros()
    best, nearest = _largest_in_rows(similarities, 1).tocoo(), np.full(similarities.shape[0], NONE)
    nearest[best.row] = best.col
    return nearest


def _largest_in_rows(matrix: scipy.sparse.csr_array, most: int) -> scipy.sparse.csr_array:
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    kept = np.lexsort((-matrix.data, rows))[np.arange(len(rows)) - matrix.indptr[rows] < most]
    return scipy.sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), shape=matrix.shape)
