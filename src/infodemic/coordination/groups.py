"""From tied pairs to groups of accounts, each with what was seen of it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from infodemic.coordination.chance import LEAST_OCCASIONS, unexplained_pairs
from infodemic.coordination.pairs import Pairs
from infodemic.coordination.shares import DAY, HOUR, MINUTE, Shares, has_time_of_day, run_starts
from infodemic.coordination.things import shares_of_posts
from infodemic.errors import counted
from infodemic.records.posts import Posts

WINDOW = 60
"""In seconds. Many exports give times only to the minute."""


class Tie(NamedTuple):
    account_a: str
    account_b: str
    shares: int


@dataclass(frozen=True)
class Group:
    number: int
    """From 1, largest first. It holds for these posts only."""
    accounts: list[str]
    ties: list[Tie]
    """Strongest first."""
    seen: str
    """A sentence, such as "These 2 accounts shared the same 9 links within a minute of each other."."""
    rows: list[int]
    """The posts in which a member shared something within the window of another member, thing by thing."""


def groups_of(posts: Posts, window: int = WINDOW) -> list[Group]:
    """Return the groups of accounts that share the same things at the same time more often than chance explains."""
    activity = Counter(posts.authors[row] for row in np.flatnonzero(has_time_of_day(posts.dates)))
    if sum(count >= LEAST_OCCASIONS for author, count in activity.items() if author) < 2:
        return []
    shares = shares_of_posts(posts, window)
    pairs = unexplained_pairs(shares, window)
    numbers = group_numbers(pairs, len(shares.names))
    pairs = in_order(pairs, numbers)
    ties: dict[int, list[Tie]] = {}
    for first, second, count in zip(pairs.first, pairs.second, pairs.shares.tolist(), strict=True):
        ties.setdefault(numbers[first], []).append(Tie(shares.names[first], shares.names[second], count))
    return [
        Group(number, sorted({name for tie in ties[number] for name in tie[:2]}), ties[number], seen, rows)
        for number, (seen, rows) in enumerate(evidence(shares, pairs, numbers, window), 1)
    ]


def group_numbers(pairs: Pairs, accounts: int) -> np.ndarray:
    """Return each account's group, or 0. A group is all the accounts that a chain of ties joins."""
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    graph = sparse.coo_array((np.ones(len(pairs), bool), (pairs.first, pairs.second)), shape=(accounts, accounts))
    count, parts = connected_components(graph, directed=False)
    sizes, strengths = np.bincount(parts), np.bincount(parts[pairs.first], pairs.shares, count)
    numbers = np.argsort(np.lexsort((-strengths, -sizes))) + 1
    return np.where(sizes > 1, numbers, 0)[parts]


def in_order(pairs: Pairs, numbers: np.ndarray) -> Pairs:
    return pairs.take(np.lexsort((-pairs.shares, numbers[pairs.first])))


def evidence(shares: Shares, pairs: Pairs, numbers: np.ndarray, window: int) -> Iterator[tuple[str, list[int]]]:
    """Yield `Group.seen` and `Group.rows` for one group after another. The pairs are `in_order`."""
    within = f"within {duration(max(window, shares.precision()))} of each other"
    members = shares.take(numbers[shares.accounts] > 0)
    members = members.take(np.argsort(numbers[members.accounts], kind="stable"))
    groups = numbers[members.accounts]
    follows = ~run_starts(groups, members.things) & run_starts(members.accounts)
    follows[1:] &= np.diff(members.seconds) <= window
    members = members.take(follows | np.roll(follows, -1))
    members = members.take(np.sort(np.unique(members.rows, return_index=True)[1]))  # a post counts for one thing
    sizes = np.bincount(numbers, minlength=1)
    bounds = np.searchsorted(numbers[members.accounts], np.arange(len(sizes) + 1))
    for number, strongest in enumerate(pairs.shares[run_starts(numbers[pairs.first])].tolist(), 1):
        own = slice(bounds[number], bounds[number + 1])
        kinds = Counter(shares.kinds[thing] for thing in np.unique(members.things[own]))
        if sizes[number] == 2:
            seen = f"These 2 accounts shared the same {counted(strongest, _noun(kinds))} {within}."
        else:
            things = f"{counted(kinds.total(), _noun(kinds))} {'was' if kinds.total() == 1 else 'were each'}"
            seen = (
                f"Among these {sizes[number]:,} accounts, {things} shared by two or more {within}. "
                f"The closest pair shared {strongest:,}."
            )
        yield seen, members.rows[own].tolist()


def _noun(kinds: Counter[str]) -> str:
    return next(iter(kinds)) if len(kinds) == 1 else "item"


def duration(seconds: int) -> str:
    for size, one, unit in ((DAY, "a day", "day"), (HOUR, "an hour", "hour"), (MINUTE, "a minute", "minute")):
        if seconds and seconds % size == 0:
            return one if seconds == size else counted(seconds // size, unit)
    return counted(seconds, "second")
