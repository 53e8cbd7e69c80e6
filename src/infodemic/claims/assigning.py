"""From a run's posts to their claims and stories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, zip_longest
from types import MappingProxyType

import numpy as np

from infodemic.claims.grouping import NONE
from infodemic.claims.joining import LEAST_POSTS, claims_in
from infodemic.claims.members import EXAMPLES, members_of, name
from infodemic.claims.run_posts import RunPosts
from infodemic.claims.similarity import Pool
from infodemic.claims.stance import Lesson, stances
from infodemic.claims.stories import events_in, stories_of
from infodemic.claims.unsampled import by_things, by_words
from infodemic.encoders.embedding import Embedder
from infodemic.records.claims import Claim
from infodemic.records.hints import Hints, Stance
from infodemic.text.words import encoder_text

__all__ = ["EXAMPLES", "LEAST_POSTS", "Assignment", "assign_claims", "name"]


@dataclass(frozen=True)
class Assignment:
    claims: list[Claim]
    """The known claims that hints have now worded, and then the new ones, largest first."""
    ids: np.ndarray
    """Each post's claim, or 0."""
    stances: list[Stance | None]
    """Each post's, toward its claim."""
    clarity: np.ndarray
    """Higher for a post that is a clearer statement of its claim."""
    stories: np.ndarray
    """Each post's story, or 0. A claim's posts are all in its story."""


def assign_claims(
    texts: Sequence[str],
    embedder: Embedder | None,
    known: Sequence[Claim] = (),
    hints: Hints = MappingProxyType({}),
    sample: Sequence[str] | None = None,
    first_id: int = 1,
    *,
    first_story: int = 1,
    shared_links: Sequence[tuple[str, ...]] = (),
    images: Sequence[tuple[str, ...]] = (),
    taught: Sequence[Lesson] = (),
) -> Assignment:
    """Put posts in the known claims and stories, and in new ones that are numbered from `first_id` and `first_story`.

    Only hinted posts and `sample`, a random part of `texts`, are embedded. The others join by their words, as all do
    with no `embedder`. `shared_links` and `images` have an entry for each text, if they have any. `taught` are
    people's corrections of stances.
    """
    things = [(*links, *pictures) for links, pictures in zip_longest(shared_links, images, fillvalue=())]
    posts = RunPosts.of(texts, known, hints, sample, things)
    embedded = dict(zip(posts.wordings[: posts.pooled], posts.texts, strict=False)) | posts.context
    if not embedded or not len(texts):
        ids = np.zeros(len(texts), np.int64)
        return Assignment([], ids, [None] * len(texts), np.zeros(len(texts)), ids.copy())
    pool = Pool.of(embedded, embedder, posts.things)
    found = claims_in(pool, posts, known, embedder)
    members, events = members_of(found, pool, embedder, taught), events_in(pool, found)
    post_seeds, post_events = by_words(posts, pool, found, events)

    numbers = _numbers(members.claims, post_seeds, posts.copies, first_id)
    claim_events = events[found.rows]
    stories = stories_of(events, found, post_events, claim_events[numbers[:-1] > 0], first_story)
    claims = {
        number: replace(claim, id=number, story=claim.story or int(stories[event]))
        for claim, number, event in zip(members.claims, numbers[:-1].tolist(), claim_events, strict=True)
        if number
    }

    ids = by_things(numbers[post_seeds][posts.of_row], things, posts)
    placed = list(zip(posts.of_row.tolist(), ids.tolist(), strict=True))
    sides = {(post, int(numbers[post_seeds[post]])): side for post, side in members.stances.items()}
    unjudged = sorted({(post, number) for post, number in placed if number} - sides.keys())
    wordings = [encoder_text(claims[number].wording or claims[number].examples[0]) for _, number in unjudged]
    guesses = stances([posts.texts[post] for post, _ in unjudged], wordings, None, taught=taught)
    sides |= zip(unjudged, guesses, strict=True)

    changed = {int(numbers[i]) for i, seed in enumerate(found.seeds) if seed.sentence or not seed.known}
    other_stories = stories[post_events].tolist()
    return Assignment(
        [claims[number] for number in sorted(changed - {0})],
        ids,
        [sides[post, number] if number else None for post, number in placed],
        np.array([members.clarity.get(post, 0.0) if number else 0.0 for post, number in placed]),
        np.array([claims[number].story if number else other_stories[post] for post, number in placed]),
    )


def _numbers(claims: list[Claim], post_seeds: np.ndarray, copies: np.ndarray, first: int) -> np.ndarray:
    """Return each claim's id, or 0 if it is new and has too few posts, and a last 0 for `NONE`."""
    sizes = np.bincount(post_seeds - NONE, copies, len(claims) + 1)[1:]
    numbers, unused = np.zeros(len(claims) + 1, np.int64), count(first)
    for place in sorted(range(len(claims)), key=lambda place: (-sizes[place], claims[place].wording)):
        numbers[place] = claims[place].id or (next(unused) if sizes[place] >= LEAST_POSTS else 0)
    return numbers
