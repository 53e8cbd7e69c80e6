"""Average-linkage clustering, in blocks, so that no step compares all pairs of a large file."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import scipy

from infodemic.claims.similarity import Pool, Vectors

NONE = -1
"""The group of a post that has none."""

CUT = 0.18
"""The least mean similarity at which two groups join. Pairwise F1 on model-written stories peaks near 0.17."""
_LEAST_COHESION, _POSTS_FOR_HALF_COHESION = 0.55, 100
"""Over the root of its size, a group's least mean similarity. From those stories mixed with LIAR's training claims."""
# These hardly move that F1. They were set by reading real streams: without the first two, large claims came out in
# pieces, and without the others, long messages on one subject came out as a claim.
_CENTRES_CUT, _JOINING_CUT = 0.33, 0.22
_LEAST_SHARED_WORDS, _PRUNING_ROUNDS = 0.15, 3
_SAME_PHRASE_CUT = 0.55
"""The cosine of unweighted words. Set by eye, above what grammar and a topic's name give."""

# These trade time against agreement with one block, which the benchmark measures.
BLOCK = 700
_BLOCKS_AS_ONE = 3
"""Up to this many blocks' worth of posts, clustering them all at once is about as quick."""
_ROUNDS = 3
_SPLIT_STEPS = 5
_LEAST_TO_ATTRACT, _MOST_ATTRACTING = 3, 300


def large_groups(pool: Pool) -> np.ndarray:
    """Return a first group for each text, from 0.

    Similarity discounts what is common in the file, which would hide the very claim that fills it. With each of these
    groups counted as one post, it no longer does. In finding them, posts that have most of their words in common count
    as one.
    """
    groups = np.arange(len(pool))
    rows, words = pool.stock_phrases()
    if len(rows):
        groups[rows] = len(pool) + average_linkage(words, _SAME_PHRASE_CUT, rounds=1)
    posts = pool.vectors(renumbered(groups))
    return _sharing_words(posts, _gathered(posts, average_linkage(posts, CUT, rounds=1)))


def group(posts: Vectors, block: int = BLOCK) -> np.ndarray:
    """Return each post's group, from 0. A post like no other has a group to itself."""
    return _close_enough(posts, _sharing_words(posts, _gathered(posts, average_linkage(posts, CUT, block), block)))


def renumbered(groups: np.ndarray) -> np.ndarray:
    """Return the same groups as 0, 1, ..., with no gaps."""
    return np.unique(groups, return_inverse=True)[1]


def _gathered(posts: Vectors, groups: np.ndarray, block: int = BLOCK) -> np.ndarray:
    """Join groups with like centres, and then stray posts to the largest groups.

    People wrap one claim in different remarks, which keeps the mean similarity of its posts low. The remarks cancel
    out in a group's centre.
    """
    if len(several := np.flatnonzero(np.bincount(groups) > 1)):
        joined = np.arange(groups.max() + 1)
        joined[several] = len(joined) + average_linkage(
            posts.means(groups).take(several).unit(), _CENTRES_CUT, block, 1
        )
        groups = renumbered(joined[groups])

    sizes, means = np.bincount(groups), posts.means(groups)
    strays = np.flatnonzero(sizes < _LEAST_TO_ATTRACT)
    largest = np.argsort(-sizes, kind="stable")[: min(_MOST_ATTRACTING, len(sizes) - len(strays))]
    joined = np.arange(len(sizes))
    if len(largest):
        nearest, similarity = means.take(strays).nearest(means.take(largest).unit())
        joined[strays] = np.where(similarity >= _JOINING_CUT, largest[nearest], strays)
    return renumbered(joined[groups])


def _sharing_words(posts: Vectors, groups: np.ndarray) -> np.ndarray:
    """Set apart each post whose words are unlike those of the rest of its group: it shares a subject, not a claim."""
    words = posts.by_words()
    own = words.paired(words)
    for _ in range(_PRUNING_ROUNDS):
        sizes, means = np.bincount(groups), words.means(groups)
        with_sum = sizes[groups] * words.paired(means.take(groups))
        rest_length = np.sqrt(((sizes**2 * means.paired(means))[groups] - 2 * with_sum + own).clip(1e-6))
        unlike = with_sum - own < _LEAST_SHARED_WORDS * rest_length
        groups = _set_apart(groups, unlike)
    return groups


def _close_enough(posts: Vectors, groups: np.ndarray) -> np.ndarray:
    """Dissolve small, loose groups. The larger the file, the more posts resemble each other by chance."""
    least = _LEAST_COHESION * len(posts) / (len(posts) + _POSTS_FOR_HALF_COHESION) / np.sqrt(np.bincount(groups))
    return _set_apart(groups, (cohesion(posts, groups) < least)[groups])


def cohesion(posts: Vectors, groups: np.ndarray) -> np.ndarray:
    """Return the mean similarity of two different posts of each group."""
    sizes, means = np.bincount(groups), posts.means(groups)
    return (sizes**2 * means.paired(means) - np.bincount(groups, posts.paired(posts))) / (sizes**2 - sizes).clip(1)


def _set_apart(groups: np.ndarray, which: np.ndarray) -> np.ndarray:
    return renumbered(np.where(which, -1 - np.arange(len(groups)), groups))


def average_linkage(posts: Vectors, cut: float, block: int = BLOCK, rounds: int = _ROUNDS) -> np.ndarray:
    """Each round deals whole groups into blocks of similar posts, in a new way, and clusters each block.

    The last leaves out the lone posts, so that its blocks are few and the parts of a split group meet.
    """
    if len(posts) <= _BLOCKS_AS_ONE * block:
        return _linked(posts, cut)
    groups, rng = np.arange(len(posts)), np.random.default_rng(0)
    for least in [1] * rounds + [2]:
        means, sizes, regrouped = posts.means(groups), np.bincount(groups), groups.copy()
        points = means.meaning if means.meaning.shape[1] else means.words
        for members in _blocks(points, sizes, np.flatnonzero(sizes >= least), block, rng):
            if len(members) > 1:
                rows = np.flatnonzero(np.isin(groups, members))
                regrouped[rows] = regrouped.max() + 1 + _linked(posts.take(rows), cut)
        groups = renumbered(regrouped)
    return groups


def _linked(posts: Vectors, cut: float) -> np.ndarray:
    """Return groups, numbered from 0. Posts that are near no other are left out of the linkage, which is slow."""
    similarities, groups = posts.similarities(posts), np.arange(len(posts))
    np.fill_diagonal(similarities, 0)
    if len(near := np.flatnonzero(similarities.max(1) >= cut)) > 1:
        distances = 1 - scipy.spatial.distance.squareform(similarities[near][:, near], checks=False)
        tree = scipy.cluster.hierarchy.linkage(distances.clip(0), "average")
        groups[near] = len(groups) + scipy.cluster.hierarchy.fcluster(tree, 1 - cut, "distance")
    return renumbered(groups)


def _blocks(
    points: np.ndarray | scipy.sparse.csr_array,
    sizes: np.ndarray,
    rows: np.ndarray,
    most: int,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Halve `rows` across a direction in which they differ much, until each part holds at most `most` posts."""
    if len(rows) == 1 or sizes[rows].sum() <= most:
        yield rows
        return
    own, places = points[rows], rng.standard_normal(len(rows), dtype=np.float32)
    for _ in range(_SPLIT_STEPS):
        places = own @ (own.T @ np.sign(places - np.median(places)))
    for half in np.array_split(rows[np.argsort(places, kind="stable")], 2):
        yield from _blocks(points, sizes, half, most, rng)
