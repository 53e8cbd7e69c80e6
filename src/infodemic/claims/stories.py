"""Stories: the claims and other posts about one event or rumour."""

from collections import Counter, defaultdict
from itertools import count

import numpy as np

from infodemic.claims.grouping import NONE, average_linkage, renumbered
from infodemic.claims.joining import LEAST_POSTS, Found
from infodemic.claims.similarity import Pool

_CUTS = 0.1, 0.25, 0.25
"""For the mean similarity of posts and claims, and then twice for the cosine of the centres of what was joined.

They were chosen by pairwise F1 against the events of 900 tweets each from PHEME and MediaEval.
"""


def events_in(pool: Pool, found: Found) -> np.ndarray:
    """Return a group for each row of the pool, from 0. A claim's rows are all in one."""
    alone = np.arange(len(pool))
    texts = pool.vectors(alone, whitened=False)  # the directions that whitening shrinks are those of the events
    events = renumbered(np.where(found.owners == NONE, alone, -1 - found.owners))
    events = average_linkage(texts.means(events), _CUTS[0], rounds=1)[events]
    for cut in _CUTS[1:]:
        events = average_linkage(texts.means(events).unit(), cut, rounds=1)[events]
    return events


def stories_of(events: np.ndarray, found: Found, posts: np.ndarray, claims: np.ndarray, first: int) -> np.ndarray:
    """Return each event's story or 0, and a last 0 for `NONE`. `posts` and `claims` have the event of each of those.

    It is the story that most of its known claims' rows have, or else a new one if it has a claim or enough posts.
    """
    held: dict[int, Counter[int]] = defaultdict(Counter)
    for event, owner in zip(events.tolist(), found.owners.tolist(), strict=True):
        if owner != NONE and (claim := found.seeds[owner].known) and claim.story:
            held[event][claim.story] += 1
    sizes = np.bincount(posts[posts != NONE], minlength=events.max() + 1)
    new = {*np.flatnonzero(sizes >= LEAST_POSTS).tolist(), *claims.tolist()} - held.keys()

    stories = np.zeros(len(sizes) + 1, np.int64)
    for event, counts in held.items():
        stories[event] = max(sorted(counts), key=counts.__getitem__)
    for number, event in zip(count(first), sorted(new, key=lambda event: (-sizes[event], event))):
        stories[event] = number
    return stories
