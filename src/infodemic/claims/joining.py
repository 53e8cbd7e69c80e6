"""Finding each pooled post's claim: first among those that exist, and then by grouping the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infodemic.claims.grouping import NONE, cohesion, group, large_groups, renumbered
from infodemic.claims.matching import match_posts
from infodemic.claims.run_posts import RunPosts
from infodemic.claims.seeds import Seed, believed, seeds_of
from infodemic.claims.similarity import Pool, Vectors
from infodemic.detect.methods.fast.traits import traits_of
from infodemic.encoders.embedding import Embedder
from infodemic.records.claims import Claim
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Hint

LEAST_POSTS = 3
"""For a claim to begin. Set by eye: two posts are often alike by chance."""

# These were chosen by pairwise F1 against a model's claims for tweets on mpox, PHEME and WhatsApp messages.
_LEAST_TO_JOIN = 0.34
"""The cosine of a post and a claim's centre."""
_EACH_LOG_POST, _MOST_POSTS = 0.08, 8
"""A claim that many posts are known to make is likelier to be the next one's too."""
_IN_SMALL_POOL = 3
"""Over the size of the pool, what is added to that cosine. Among few texts, the topic cannot be told from a claim."""
_LEAST_TO_MERGE = 0.45
"""The cosine of a new group's centre and a claim's."""
_READ_AS_CHATTER = 0.25
"""A group is chatter if this share of it is, by the posts that were read."""
_LEAST_TO_MATCH = 0.6
"""The similarity of a post to a watched sentence. Chosen by F1 on held-out written events, FNC-1 and PHEME."""

# These were set by reading real tweets' groups.
_LEAST_ALONE = 0.45
"""As `_LEAST_TO_JOIN`, for the only post that would bring a claim back."""
_MOST_CHATTER = 0.35
"""Of a group's median post, so that jokes about a rumour do not hide it."""
_CHATTER_FOR_COHESION, _MOST_CHATTER_IN_CLOSE_GROUP = 2, 0.7
"""Of a quarter of a group. People pass a picture on with a gasp, which reads as chatter, but they word it alike."""
_COPIES_SHARE, _ENOUGH_COPIES = 0.01, 10
"""Copies of one post are a claim only if they are this share of the run or this many. Fewer are a much-shared post."""
_OPENING_WORDS = 10
"""Posts that open with the same words count as copies, since a repost is often cut short."""


@dataclass(frozen=True)
class Found:
    """The claims of a pool, whose first rows are the run's posts. Some may yet prove to have too few."""

    seeds: list[Seed]
    owners: np.ndarray
    """Each row's place in `seeds`, or `NONE`."""
    hints: dict[int, Hint]
    """By row, those that are believed."""
    chatter: np.ndarray
    """Each post's chance of making no claim."""
    groups: np.ndarray
    """What `vectors` were made with."""
    vectors: Vectors

    @property
    def rows(self) -> list[int]:
        """For each seed, a row that it owns, or its wording's if others own them all."""
        owned = {owner: row for row, owner in enumerate(self.owners.tolist())}
        return [owned[place] if place in owned else seed.stated[0] for place, seed in enumerate(self.seeds)]

    @property
    def means(self) -> Vectors:
        return _means(self.seeds, self.owners, self.vectors)


def claims_in(pool: Pool, posts: RunPosts, known: Sequence[Claim], embedder: Embedder | None) -> Found:
    groups = large_groups(pool)
    vectors = pool.vectors(groups)
    hints = believed({pool.row_of[words]: hint for words, hint in posts.hints.items()}, pool, vectors)
    seeds = seeds_of(known, hints, pool, vectors, embedder)

    owners, is_read = np.full(len(pool), NONE), np.isin(np.arange(len(pool)), list(hints))
    for place, seed in reversed(list(enumerate(seeds))):  # of two claims with one example, the older has its copies
        owners[seed.stated] = place
    owners[is_read] = NONE
    for place, seed in enumerate(seeds):
        owners[seed.read] = place
    if seeds:
        unplaced = np.flatnonzero(((owners == NONE) & ~is_read)[: posts.pooled])
        owners[unplaced] = _nearest_seeds(unplaced, seeds, vectors)
        # A claim that surges looks like the topic, until the posts that have joined it count as one.
        groups = renumbered(np.where(owners == NONE, groups, -1 - owners))
        vectors = pool.vectors(groups)
        owners[unplaced] = _nearest_seeds(unplaced, seeds, vectors)
        if embedder:
            for row, place in _matching_watched(unplaced.tolist(), seeds, pool, embedder):
                if owners[row] == NONE:
                    owners[row] = place

    chatter = traits_of(embedder, pool.embeddings[: posts.pooled]).chatter if embedder else np.zeros(posts.pooled)
    if len(rest := np.flatnonzero(owners[: posts.pooled] == NONE)):
        left = vectors.take(rest)
        found = group(left)
        sizes = np.bincount(found)
        is_plain = np.bincount(found, chatter[rest] <= _MOST_CHATTER) >= sizes / 2
        # Those of the rest that were read were read as chatter. A lazy model says that of all, so plain groups stay.
        read_share = is_read[: posts.pooled].mean()
        is_idle = ~is_plain & (np.bincount(found, is_read[rest]) > _READ_AS_CHATTER * sizes * read_share)
        places = np.where((sizes > 1) & ~is_idle, _homes(left.means(found).unit(), seeds, owners, vectors), NONE)
        asserts = is_plain | (_are_worded_alike(found, left, chatter[rest]) & ~is_idle)
        is_new = (places == NONE) & asserts & _are_large(found, rest, ~is_read[rest], posts)
        places[is_new] = len(seeds) + np.arange(is_new.sum())
        seeds += [Seed() for _ in range(is_new.sum())]
        owners[rest] = np.where(is_read[rest], NONE, places[found])
    return Found(seeds, owners, hints, chatter, groups, vectors)


def _matching_watched(rows: list[int], seeds: Sequence[Seed], pool: Pool, embedder: Embedder) -> list[tuple[int, int]]:
    """Pair rows with the claims that a person has worded. Those are also matched as fact-checks are."""
    checks = [
        FactCheck(str(place), pool.texts[seed.stated[0]])
        for place, seed in enumerate(seeds)
        if seed.known and seed.known.by_person
    ]
    matches = match_posts([pool.texts[row] for row in rows], checks, embedder, pool.embeddings[rows], _LEAST_TO_MATCH)
    return [(row, int(match.fact_check.id)) for row, match in zip(rows, matches, strict=True) if match]


def _nearest_seeds(rows: np.ndarray, seeds: Sequence[Seed], vectors: Vectors) -> np.ndarray:
    # Examples were picked for being clear, and so say less about a claim's size than posts that were read.
    sizes = np.array([len(seed.read) + np.sqrt(len(seed.known.examples) if seed.known else 0) for seed in seeds])
    centres = vectors.means_of([seed.anchors for seed in seeds]).unit()
    nearest, score = vectors.take(rows).nearest(centres, _EACH_LOG_POST * np.log(sizes.clip(1, _MOST_POSTS)))
    least = _LEAST_TO_JOIN + _IN_SMALL_POOL / len(vectors)
    posts = np.bincount(nearest, score >= least, len(seeds)) + [len(seed.read) for seed in seeds]
    return np.where(score >= np.where(posts[nearest] > 1, least, max(least, _LEAST_ALONE)), nearest, NONE)


def _homes(centres: Vectors, seeds: Sequence[Seed], owners: np.ndarray, vectors: Vectors) -> np.ndarray:
    """Return the seed that each group is part of, or `NONE`.

    A group must also be near a known claim's own examples. Else a few posts that joined it today could bring a whole
    other story with them, and its verdict would pass to that.
    """
    if not seeds:
        return np.full(len(centres), NONE)
    nearest, cosine = centres.nearest(_means(seeds, owners, vectors).unit())
    to_anchors = centres.paired(vectors.means_of([seed.anchors for seed in seeds]).unit().take(nearest))
    has_examples = np.array([bool(seed.known and seed.known.examples) for seed in seeds])[nearest]
    return np.where((cosine >= _LEAST_TO_MERGE) & (~has_examples | (to_anchors >= _LEAST_TO_JOIN)), nearest, NONE)


def _means(seeds: Sequence[Seed], owners: np.ndarray, vectors: Vectors) -> Vectors:
    """Return the mean of each seed's anchors and posts."""
    rows = [set(seed.anchors) for seed in seeds]
    for row in np.flatnonzero(owners != NONE).tolist():
        rows[owners[row]].add(row)
    return vectors.means_of([sorted(own) for own in rows])


def _are_large(groups: np.ndarray, rows: np.ndarray, may_join: np.ndarray, posts: RunPosts) -> np.ndarray:
    openings = (tuple(posts.wordings[row].split()[:_OPENING_WORDS]) for row in rows)
    different = np.bincount([own for own, _ in set(zip(groups.tolist(), openings, strict=True))])
    least_copies = np.clip(_COPIES_SHARE * len(posts.of_row), LEAST_POSTS, _ENOUGH_COPIES)
    return np.bincount(groups, may_join * posts.copies[rows]) >= np.where(different > 1, LEAST_POSTS, least_copies)


def _are_worded_alike(groups: np.ndarray, posts: Vectors, chatter: np.ndarray) -> np.ndarray:
    """Whether each group is close enough to be a claim, though most of it reads as chatter."""
    most = (_CHATTER_FOR_COHESION * cohesion(posts, groups)).clip(max=_MOST_CHATTER_IN_CLOSE_GROUP)
    stating = np.bincount(groups, chatter <= most[groups])
    return (stating >= np.bincount(groups) / 4) & (stating > 1)
