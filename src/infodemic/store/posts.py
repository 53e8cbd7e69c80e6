"""Reading `posts.sqlite`: the runs, the days and their posts, hints and fact-checks. `recording.py` writes it."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Hint
from infodemic.records.labelled import Labelled
from infodemic.records.posts import Posts
from infodemic.store.database import AMONG
from infodemic.store.pool import Pool
from infodemic.store.schema import POST_COLUMNS
from infodemic.text.repeats import UNSPACED, folded, post_key

FILE = "posts.sqlite"
MIGRATED_DAY = "earlier posts"
"""The name of a version 1 folder's posts. They come first, since their date is only that of a file."""

_IN_ORDER = f"ORDER BY name != '{MIGRATED_DAY}', date, id"
_OTHER_HINTS = 5000
"""A run learns from the hints on its own posts and from this many others, so that its time does not grow daily."""
_LEAST_FOR_PREFIX = 3
"""From this length a searched word may begin a longer one. Shorter ones begin so many that it takes seconds."""
_UNSPACED = re.compile(f"[{UNSPACED}]")


@dataclass(frozen=True)
class Run:
    id: int
    token: str
    """Names the folder in which its outputs wait until they are swapped in."""
    time: str
    target: int | None
    """None for `train`."""
    method: str
    figures: dict[str, Any]
    """As `--json` gave them. They are kept for good, so they quote no post."""


@dataclass(frozen=True)
class Target:
    """The posts that were given together, however many runs were made on them. It outlives a purge."""

    id: int
    checksum: str
    pool: str
    """The checksum of the posts that its random sample is drawn from."""
    name: str
    first_date: str
    date: str
    """That of its last day."""
    posts: int
    run: int
    """The last one that was made on it."""
    purged: bool
    day: int | None
    """The day that nearly all its posts are on, if there is one."""
    drawn_keys: list[str]
    """Of its pool, in the order of the draw."""
    blind_scores: np.ndarray
    """For the same rows, scores that owe nothing to its random labels. NaN where there are none."""


@dataclass(frozen=True)
class Day:
    id: int
    date: str
    """For files with no dates, the date on which they were first given."""
    name: str
    target: int
    """The one that brought its first posts."""
    posts: int
    purged: bool


class StoredClaim(NamedTuple):
    """What runs have found of a claim."""

    wording: str
    by_model: bool
    story: int | None
    first_run: int
    fact_check: str | None
    fact_check_stance: str | None


class PostStore:
    """One transaction's view."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def select(self, query: str, *values: object) -> list[Any]:
        """A list among the values is for an `AMONG` in the query."""
        return self.database.execute(query, [json.dumps(v) if isinstance(v, list) else v for v in values]).fetchall()

    def last_run(self, adapting: bool = False) -> Run | None:
        query = "SELECT * FROM runs WHERE target NOT NULL OR NOT ? ORDER BY id DESC LIMIT 1"
        return next((Run(*(*row[:-1], json.loads(row[-1]))) for row in self.select(query, adapting)), None)

    def targets(self) -> list[Target]:
        """By date, since a desk may add last week's posts after today's."""
        rows = self.select(
            "SELECT id, checksum, pool, name, first_date, date, posts, run, purged, day, drawn_keys, blind_scores "
            f"FROM targets {_IN_ORDER}"
        )
        fields: list[Any] = [
            [*row, keys.hex(" ", 8).split(), np.frombuffer(blind, "<f4")] for *row, keys, blind in rows
        ]
        return [Target(*one) for one in fields]

    def days(self) -> list[Day]:
        return [Day(*row) for row in self.select(f"SELECT id, date, name, target, posts, purged FROM days {_IN_ORDER}")]

    def claims(self) -> dict[int, StoredClaim]:
        rows = self.select(f"SELECT id, {', '.join(StoredClaim._fields)} FROM claims")
        return {number: StoredClaim(*row) for number, *row in rows}

    def joined_claims(self) -> dict[int, int]:
        return dict(self.select("SELECT id, joined FROM claims WHERE joined"))

    def pool(self, target: int | None) -> Pool:
        query = "SELECT text, t.post_id FROM target_posts t JOIN posts ON id = post WHERE target = ? AND pooled"
        rows = self.select(query, target)
        return Pool((text for text, _ in rows), (post_id for _, post_id in rows))

    def copies_of(self, texts: Collection[str]) -> Iterator[tuple[Any, ...]]:
        """Yield the text, number, id, author, date and file's checksums of each post that has one of these texts."""
        if self.select("SELECT 1 FROM posts LIMIT 1"):
            query = (
                "SELECT text, p.id, post_id, author, date, file_checksum, text_checksum "
                f"FROM posts p JOIN imports i ON i.id = import WHERE key {AMONG} ORDER BY p.id"
            )
            yield from (row for row in self.select(query, list(set(map(post_key, texts)))) if row[0] in texts)

    def numberings(self) -> dict[int, tuple[str, str]]:
        """The date and the files of each run that gave posts their ids. `--labels-day` takes the run's number."""
        rows = self.select(
            "SELECT i.run, date, group_concat(i.name, ', ') FROM imports i JOIN targets t ON t.id = target "
            "WHERE role = 'posts' AND EXISTS (SELECT 1 FROM target_posts WHERE target = t.id AND run = i.run) "
            "GROUP BY 1"
        )
        return {run: (date, name) for run, date, name in rows}

    def texts_by_id(self, ids: list[str]) -> dict[tuple[int, int], dict[str, set[str]]]:
        """For each run that numbered a target's posts, and that target, the ids' texts. A purged post's is empty."""
        found: dict[tuple[int, int], dict[str, set[str]]] = {}
        query = "SELECT t.run, target, t.post_id, ifnull(text, '') FROM target_posts t LEFT JOIN posts ON id = post"
        for run, target, post_id, text in self.select(f"{query} WHERE t.post_id {AMONG}", ids) if ids else []:
            found.setdefault((run, target), {}).setdefault(post_id, set()).add(text)
        return found

    def hints(self, keys: Iterable[str], withdrawn: Collection[str] = ()) -> dict[str, Hint]:
        """Return the last hint on each of these posts and on the newest others, but for the withdrawn origins'."""
        if not self.select("SELECT 1 FROM hints LIMIT 1"):
            return {}
        rows = self.select(
            f"SELECT text, chance, claim, stance FROM hints WHERE origin NOT {AMONG} AND (key {AMONG} "
            f"OR id IN (SELECT id FROM hints WHERE key NOT {AMONG} ORDER BY id DESC LIMIT ?)) ORDER BY id",
            list(withdrawn),
            *[list(keys)] * 2,
            _OTHER_HINTS,
        )
        return last_hints((text, Hint(*said)) for text, *said in rows)

    def given_fact_checks(self) -> list[tuple[str, FactCheck]]:
        """Each with its origin. Those that a later file has replaced are here too, in case that is withdrawn."""
        rows = self.select("SELECT origin, id, claim, title, url, verdict, rating FROM fact_checks ORDER BY rowid")
        return [(origin, FactCheck(*check)) for origin, *check in rows]

    def fact_checks(self) -> list[tuple[str, FactCheck]]:
        return last_checks(self.given_fact_checks())

    def fact_checks_by_key(self) -> dict[str | None, FactCheck]:
        """Posts and claims name a fact-check by its claim's key, so that a later one of that claim takes its place."""
        return {post_key(check.claim): check for _, check in reversed(self.fact_checks())}

    def origins(self) -> set[str]:
        """Where the hints and fact-checks came from: a file's path, or else a name."""
        return {name for (name,) in self.select("SELECT origin FROM hints UNION SELECT origin FROM fact_checks")}

    def sources(self) -> list[Labelled]:
        topics: dict[int, list[list[Any]]] = {}
        for source, *post in self.select("SELECT * FROM sources ORDER BY rowid"):
            topics.setdefault(source, []).append(post)
        return [Labelled.of((text for text, _ in posts), (label for _, label in posts)) for posts in topics.values()]

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self.select("SELECT * FROM settings")}


def in_run(run: int) -> str:
    """SQL for a run's posts, in the table's order. Its index is by score, and would fetch each from another page."""
    return f"posts.id >= (SELECT min(+id) FROM posts WHERE run = {run:d}) AND +posts.run = {run:d}"


def last_hints(given: Iterable[tuple[str, Hint]]) -> dict[str, Hint]:
    """Each post's last hint that says something, in an order that does not depend on when each was given."""
    last = {post_key(text): (text, hint) for text, hint in given if hint != Hint()}
    return dict(sorted(last.values(), key=lambda pair: pair[0]))


def last_checks(given: Sequence[tuple[str, FactCheck]]) -> list[tuple[str, FactCheck]]:
    """Of each claim, those from the last file that has it."""
    last = {post_key(check.claim): origin for origin, check in given}
    return [(origin, check) for origin, check in given if last[post_key(check.claim)] == origin]


def cells_of(column: np.ndarray | Sequence[Any]) -> list[Any]:
    """A column of `Posts` as it is stored, with NULL for what a post lacks."""
    if not isinstance(column, np.ndarray):
        return [(json.dumps(cell) if isinstance(cell, tuple) else cell) if cell else None for cell in column]
    values = column.astype(str) if column.dtype.kind == "M" else column
    return np.where(np.isnan(column), None, values.astype(object)).tolist()  # type: ignore[call-overload]


def posts_of(columns: Iterable[Sequence[Any]], reach_unit: str) -> Posts:
    """The other way, from the stored `POST_COLUMNS`."""
    blank, read = Posts.of([""]), dict[str, Any]()
    for name, cells in zip(POST_COLUMNS, columns, strict=True):
        (missing,) = getattr(blank, name)
        if cells.count(None) == len(cells):
            read[name] = []
        elif isinstance(missing, tuple):
            read[name] = list(map(tuple, json.loads(f"[{','.join([cell or '[]' for cell in cells])}]")))
        else:
            read[name] = [missing if cell is None else cell for cell in cells]
    return Posts.of(**read, reach_unit=reach_unit)


def searchable(text: str) -> str:
    """In the scripts without spaces each character is a word, and a search for several is one for that phrase."""
    return _UNSPACED.sub(r" \g<0> ", folded(text))


def search_query(typed: str) -> str | None:
    """Return the FTS5 query for the posts that have all these words, or None if there are none."""
    terms = []
    for word in typed.split():
        if characters := sum(map(str.isalnum, word)):
            phrase = searchable(word).replace('"', " ").replace("\0", " ").strip()
            terms.append(f'"{phrase}"*' if characters >= _LEAST_FOR_PREFIX else f'"{phrase}"')
    return " ".join(terms) or None
