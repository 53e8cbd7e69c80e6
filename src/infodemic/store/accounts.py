"""Who spreads each claim, and which accounts act together. A post that disputes a claim does not spread it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
import polars as pl

from infodemic.coordination.groups import Group, Tie
from infodemic.store.database import AMONG
from infodemic.store.decisions import Decisions
from infodemic.store.posts import PostStore
from infodemic.store.queue import Queue

_SHOWN = 5
"""Of each list. The share of the top few accounts is theirs too."""
_NO_SITE = {"", "t.co", "bit.ly", "ow.ly", "goo.gl", "tinyurl.com", "buff.ly", "dlvr.it", "ift.tt", "fb.me", "lnkd.in"}
"""The commonest link shorteners, which say nothing of where a link leads."""
_ACCOUNT_COLUMNS = {"author": str, "posts": int, "claims": int, "debunked_claims": int, "reach": float, "group": int}


@dataclass(frozen=True)
class Spreader:
    author: str
    posts: int
    reach: float


@dataclass(frozen=True)
class Spread:
    """How one claim travelled, in the data."""

    queue: Queue
    earliest: list[int]
    """Rows of `queue`, as are the furthest-reaching posts."""
    furthest: list[int]
    accounts: int
    top: list[Spreader]
    """By reach, or else by posts."""
    top_share: float | None
    """What those gave of its reach, or else of its posts."""
    by_reach: bool
    links: list[tuple[str, int]]
    """Those that two or more of its posts share, with how many do."""
    domains: list[tuple[str, int]]

    @classmethod
    def of(cls, queue: Queue, rows: np.ndarray) -> "Spread":
        """`rows` are the claim's posts."""
        posts, rows = queue.posts, np.sort(rows[~queue.disputes[rows]])
        dated, reach = rows[~np.isnat(posts.dates[rows])], np.nan_to_num(posts.reach[rows])
        counts, reached, links, domains = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
        for row, own in zip(rows.tolist(), reach.tolist(), strict=True):
            counts[posts.authors[row]] += 1
            reached[posts.authors[row]] += own
            links.update(posts.shared_links[row])
            domains.update({domain_of(link) for link in posts.shared_links[row]} - _NO_SITE)
        authors = sorted(counts.keys() - {""}, key=lambda author: (-reached[author], -counts[author], author))
        weights = reached if reach.any() else counts
        return cls(
            queue,
            dated[np.argsort(posts.dates[dated], kind="stable")][:_SHOWN].tolist(),
            rows[np.argsort(-reach, kind="stable")][: min(_SHOWN, int((reach > 0).sum()))].tolist(),
            len(authors),
            [Spreader(author, counts[author], reached[author]) for author in authors[:_SHOWN]],
            sum(weights[author] for author in authors[:_SHOWN]) / weights.total() if authors else None,
            bool(reach.any()),
            *([pair for pair in found.most_common(_SHOWN) if pair[1] > 1] for found in (links, domains)),
        )


def domain_of(link: str) -> str:
    try:
        return (urlsplit(link if "://" in link else f"//{link}").hostname or "").removeprefix("www.")
    except ValueError:
        return ""


class Account(NamedTuple):
    posts: int
    reach: float | None
    claims: set[int]
    """Those that it repeats on any day."""


def account_figures(
    store: PostStore, decisions: Decisions, reach_unit: str, author: str | None = None
) -> dict[str, Account]:
    """Of every author, in order, or of one. The `+` keeps SQLite from fetching all the posts through an index."""
    whose, values = ("+author NOT NULL", []) if author is None else ("author = ?", [author])
    rows = store.select(
        "SELECT author, count(*), sum(CASE WHEN reach_unit IS ? THEN reach END), "
        f"group_concat(CASE WHEN stance = 'repeats' AND key NOT {AMONG} THEN claim END, ' ') "
        f"FROM posts WHERE {whose} GROUP BY +author",
        *(reach_unit, decisions.corrected, *values),
    )
    leads_to = cache(lambda number: decisions.claim(int(number)))
    found = {
        name: Account(posts, reach, set(map(leads_to, (claims or "").split())) - {0})
        for name, posts, reach, claims in rows
    }
    query = f"SELECT author, key, claim, stance FROM posts WHERE key {AMONG} AND {whose}"
    for name, *post in store.select(query, decisions.corrected, *values):
        claim, stance = decisions.placed(*post)
        if stance == "repeats":
            found[name].claims.add(claim)
    return found


def accounts_of(store: PostStore, decisions: Decisions, reach_unit: str, debunked: Collection[int]) -> pl.DataFrame:
    """The rows of `accounts.csv`, over every day: first those who repeat most debunked claims."""
    group_of = {account: group.number for group in stored_groups(store) for account in group.accounts}
    is_debunked = frozenset(debunked)
    rows = [
        (author, posts, len(claims), len(claims & is_debunked), reach, group_of.get(author))
        for author, (posts, reach, claims) in account_figures(store, decisions, reach_unit).items()
    ]
    frame, order = pl.DataFrame(rows, _ACCOUNT_COLUMNS, orient="row"), ["debunked_claims", "claims", "reach", "posts"]
    return frame.cast({"reach": int}).sort(order, descending=True, nulls_last=True, maintain_order=True)


def stored_groups(store: PostStore) -> list[Group]:
    """The groups among the last run's posts. Their `rows` are the posts' numbers."""
    ties, posts = defaultdict(list), defaultdict(list)
    for number, *tie in store.select("SELECT * FROM ties ORDER BY rowid"):
        ties[number].append(Tie(*tie))
    for number, post in store.select("SELECT * FROM group_posts ORDER BY rowid"):
        posts[number].append(post)
    return [
        Group(number, sorted({name for tie in ties[number] for name in tie[:2]}), ties[number], seen, posts[number])
        for number, seen in store.select("SELECT * FROM account_groups ORDER BY id")
    ]


def group_rows(groups: Sequence[Group], numbers: np.ndarray) -> dict[str, list[tuple[object, ...]]]:
    """What each table keeps of them. `numbers` are those of the posts that they were found among."""
    return {
        "account_groups": [(group.number, group.seen) for group in groups],
        "ties": [(group.number, *tie) for group in groups for tie in group.ties],
        "group_posts": [(group.number, post) for group in groups for post in numbers[group.rows].tolist()],
    }
