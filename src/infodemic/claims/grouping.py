"""Average-linkage clustering, in blocks, so that no step compares all pairs of a large file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import scipy

from infodemic.claims.similarity import Similarity, Vectors

CUT = 0.18
"""The least mean similarity at which two groups join. Pairwise F1 on the fictional stories peaks near 0.17."""
_LEAST_COHESION, _POSTS_FOR_HALF_COHESION = 0.55, 100
"""Over the root of its size, a group's least mean similarity. From those stories mixed with LIAR's training claims."""
# These hardly move that F1. They were set by reading real streams: without the first two, large claims came out in
# pieces, and without the others, long messages on one subject came out as a claim.
_CENTRES_CUT, _JOINING_CUT = 0.33, 0.22
_LEAST_SHARED_WORDS, _PRUNING_ROUNDS = 0.15, 3

BLOCK = 700
_BLOCKS_AS_ONE = 3
"""Up to this many blocks' worth of posts, clustering them all at once is about as quick."""
_ROUNDS_BY_PASS = (1, 3)
"""The first pass need find only the large groups."""
_SPLIT_STEPS = 5
_LEAST_TO_ATTRACT, _MOST_ATTRACTING = 3, 300


def group(wordings: Sequence[str], embeddings: np.ndarray, block: int = BLOCK) -> tuple[np.ndarray, Similarity]:
    """Return each post's group, from 0, and the similarity used. A post like no other has a group to itself.

    Similarity discounts what is common in the file, which would hide the very claim that fills it. So it is fitted
    again, with each group found so far counted as one post.
    """
    groups = np.arange(len(wordings))
    for rounds in _ROUNDS_BY_PASS:
        similarity = Similarity.fit(wordings, embeddings, 1 / np.bincount(groups)[groups])
        posts = similarity(wordings, embeddings)
        groups = _sharing_words(posts, _gathered(posts, _average_linkage(posts, CUT, block, rounds), block))
    return _close_enough(posts, groups), similarity


def _gathered(posts: Vectors, groups: np.ndarray, block: int) -> np.ndarray:
    """Join groups with like centres, and then stray posts to the largest groups.

    People wrap one claim in different remarks, which keeps the mean similarity of its posts low. The remarks cancel
    out in a group's centre.
    """
    if len(several := np.flatnonzero(np.bincount(groups) > 1)):
        joined = np.arange(groups.max() + 1)
        joined[several] = len(joined) + _average_linkage(
            posts.means(groups).take(several).unit(), _CENTRES_CUT, block, 1
        )
        groups = np.unique(joined[groups], return_inverse=True)[1]

    sizes, means = np.bincount(groups), posts.means(groups)
    strays = np.flatnonzero(sizes < _LEAST_TO_ATTRACT)
    largest = np.argsort(-sizes, kind="stable")[: min(_MOST_ATTRACTING, len(sizes) - len(strays))]
    joined = np.arange(len(sizes))
    if len(largest):
        similarities = means.take(strays).similarities(means.take(largest).unit())
        joined[strays] = np.where(similarities.max(1) >= _JOINING_CUT, largest[similarities.argmax(1)], strays)
    return np.unique(joined[groups], return_inverse=True)[1]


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
    sizes, means = np.bincount(groups), posts.means(groups)
    between = (sizes**2 * means.paired(means) - np.bincount(groups, posts.paired(posts))) / (sizes**2 - sizes).clip(1)
    least = _LEAST_COHESION * len(posts) / (len(posts) + _POSTS_FOR_HALF_COHESION) / np.sqrt(sizes)
    return _set_apart(groups, (between < least)[groups])


def _set_apart(groups: np.ndarray, which: np.ndarray) -> np.ndarray:
    return np.unique(np.where(which, -1 - np.arange(len(groups)), groups), return_inverse=True)[1]


def _average_linkage(posts: Vectors, cut: float, block: int, rounds: int) -> np.ndarray:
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
        groups = np.unique(regrouped, return_inverse=True)[1]
    return groups


def _linked(posts: Vectors, cut: float) -> np.ndarray:
    """Return groups, numbered from 0. Posts that are near no other are left out of the linkage, which is slow."""
    similarities, groups = posts.similarities(posts), np.arange(len(posts))
    np.fill_diagonal(similarities, 0)
    if len(near := np.flatnonzero(similarities.max(1) >= cut)) > 1:
        distances = 1 - scipy.spatial.distance.squareform(similarities[near][:, near], checks=False)
        tree = scipy.cluster.hierarchy.linkage(distances.clip(0), "average")
        groups[near] = len(groups) + scipy.cluster.hierarchy.fcluster(tree, 1 - cut, "distance")
    return np.unique(groups, return_inverse=True)[1]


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
