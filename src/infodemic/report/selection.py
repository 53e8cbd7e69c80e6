"""Which claims and posts the report shows."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from infodemic.claims.matching import Match
from infodemic.records.fact_checks import FactCheck
from infodemic.report.plots import time_bins
from infodemic.store.accounts import Spread
from infodemic.store.queue import Queue
from infodemic.store.register import Entry, Register
from infodemic.text.display import readable
from infodemic.text.words import terms, wording

# These were set by reading reports on real streams.
_TOP_CLAIMS, _OTHER_CLAIMS, _CHANGED_CLAIMS, _FIRST_POSTS = 8, 4, 5, 6
_STORIES, _EXAMPLES, _CANDIDATES = 5, 2, 200
_MOST_SHARED_TERMS = 0.6

_CHANGES = {"New": ("new",), "Grew": ("growing",), "Stopped or fading": ("gone", "fading")}


@dataclass(frozen=True)
class Post:
    text: str
    label: bool | None
    """Whether a person labelled it misinformation."""
    link: str
    match: Match | None
    image_checksums: tuple[str, ...]


@dataclass(frozen=True)
class ShownClaim:
    claim: Entry
    clearest: Post
    examples: list[Post]
    dispute: Post | None
    spread: Spread
    over_time: list[float]
    """Its posts in each span of the file's time, as a share of the most in any."""


@dataclass(frozen=True)
class Repeated:
    """A debunked claim, and the posts that repeat it. They need not be alike enough to form a claim of their own."""

    fact_check: FactCheck
    posts: int
    closest: Post


@dataclass(frozen=True)
class Story:
    id: int
    name: str
    posts: int
    claims: list[Entry]


@dataclass(frozen=True)
class Selection:
    top: list[ShownClaim]
    """Of those that nobody has picked up."""
    decided: list[Entry]
    being_checked: list[Entry]
    debunked: list[Repeated]
    changed: dict[str, list[Entry]]
    largest_others: list[Entry]
    stories: list[Story]
    read_first: list[Post]


def select(queue: Queue, register: Register) -> Selection:
    claims, usual, bins = register.ranked, np.nanmean(queue.scores), time_bins(queue.posts.dates)
    live = [claim for claim in claims if claim.decided.get("status") != "ignored"]
    taken = [claim for claim in live if claim.verdict or claim.decided.get("owner") or claim.status != "new"]
    waiting = [claim for claim in live if claim.id not in {one.id for one in taken}]
    top = [claim for claim in waiting if claim.chance >= usual and claim.posts - claim.disputing > 1][:_TOP_CLAIMS]
    changed = {
        heading: found[:_CHANGED_CLAIMS]
        for heading, trends in _CHANGES.items()
        if (found := [claim for claim in live if claim.trend in trends])
    }
    shown = {claim.id for some in (top, taken, *changed.values()) for claim in some}
    others = sorted((claim for claim in live if claim.posts and claim.id not in shown), key=lambda claim: -claim.posts)
    return Selection(
        [_shown(claim, queue, bins) for claim in top],
        [claim for claim in taken if claim.verdict],
        [claim for claim in taken if not claim.verdict],
        _debunked(queue),
        changed,
        others[:_OTHER_CLAIMS],
        _stories(queue, register),
        [_post(row, queue) for row in _read_first(queue, {claim.id for claim in top})],
    )


def _stories(queue: Queue, register: Register) -> list[Story]:
    """The largest that say more than one claim's figures do."""
    sizes, claims = Counter(queue.stories.tolist()), defaultdict(list)
    for claim in sorted(register.ranked, key=lambda claim: -claim.posts):
        if claim.story and claim.posts:
            claims[claim.story].append(claim)
    largest = [number for number, _ in sizes.most_common() if len(claims[number]) > 1]
    return [Story(number, register.stories[number], sizes[number], claims[number]) for number in largest[:_STORIES]]


def _shown(claim: Entry, queue: Queue, bins: np.ndarray | None) -> ShownClaim:
    making, disputing = np.split(claim.rows, [claim.posts - claim.disputing])
    clearest, *examples = _in_other_words(making, queue, 1 + _EXAMPLES)
    counts = np.zeros(0) if bins is None else np.bincount(bins[making] + 1, minlength=bins.max() + 2)[1:]
    return ShownClaim(
        claim,
        _post(clearest, queue),
        [_post(row, queue) for row in examples],
        _post(disputing[0], queue) if len(disputing) else None,
        Spread.of(queue, claim.rows),
        (counts / counts.max()).tolist() if counts.any() else [],
    )


def _debunked(queue: Queue) -> list[Repeated]:
    """The most repeated first. A post that a person labelled fine does not count."""
    labels, repeating = queue.labels, defaultdict(list)
    for row, match in enumerate(queue.matches):
        if match and match.stance == "repeats" and match.fact_check.verdict == "debunked" and labels[row] != 0:
            repeating[match.fact_check].append((match.similarity, row))
    found = [Repeated(check, len(posts), _post(max(posts)[1], queue)) for check, posts in repeating.items()]
    return sorted(found, key=lambda one: -one.posts)


def _read_first(queue: Queue, shown: set[int]) -> list[int]:
    """The top of the reading list, one from each claim not yet shown."""
    ids, seen, rows = queue.claims.tolist(), set(shown), []
    open_rows = np.flatnonzero(queue.read_first & np.isnan(queue.labels) & ~queue.disputes)
    for row in open_rows[np.argsort(-queue.scores[open_rows], kind="stable")]:
        if (claim_id := ids[row]) not in seen:
            rows.append(row)
            seen.update([claim_id] if claim_id else [])
    return _in_other_words(np.array(rows), queue, _FIRST_POSTS)


def _in_other_words(rows: np.ndarray, queue: Queue, most: int) -> list[int]:
    """Return the first of these posts that do not nearly repeat one before them."""
    kept: dict[int, set[str]] = {}
    for row in rows[:_CANDIDATES]:
        own = terms(wording(queue.posts.texts[row]))
        if len(kept) < most and all(
            len(own & other) <= _MOST_SHARED_TERMS * min(len(own), len(other)) for other in kept.values()
        ):
            kept[int(row)] = own
    return list(kept)


def _post(row: int, queue: Queue) -> Post:
    label = queue.labels[row]
    return Post(
        readable(queue.posts.texts[row]),
        None if np.isnan(label) else bool(label),
        queue.posts.links[row],
        queue.matches[row],
        queue.posts.image_checksums[row],
    )
