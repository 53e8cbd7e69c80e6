"""`posts.sqlite`: every run's figures, and every day's posts, claims and hints. `recording.py` writes it."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from infodemic.store.database import transaction
from infodemic.store.pool import Pool
from infodemic.store.schema import POSTS
from infodemic.text.repeats import UNSPACED, folded

FILE = "posts.sqlite"

_OTHER_HINTS = 5000
"""A run learns from the hints on its own posts and from this many others, so that its time does not grow daily."""
_LEAST_FOR_PREFIX = 3
_UNSPACED = re.compile(f"[{UNSPACED}]")


@dataclass(frozen=True)
class RunRecord:
    id: int
    token: str
    """Names the folder in which its outputs wait until they are swapped in."""
    time: str
    day: int | None
    """None for `train`."""
    method: str
    figures: dict[str, Any]


@dataclass(frozen=True)
class Day:
    """One set of target posts, however many runs were made on it. It outlives a purge, and holds no text."""

    id: int
    checksum: str
    target: str
    """The checksum of its pool."""
    date: str
    name: str
    posts: int
    run: int
    """The last one that was made on it."""
    purged: bool
    drawn_keys: list[str]
    """Of its pool, in the order of the draw."""
    blind_scores: np.ndarray
    """For the same rows, scores that owe nothing to the day's random labels. NaN where there are none."""


class Hint(NamedTuple):
    text: str
    chance: float
    origin: str


class PostStore:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, POSTS)

    def last_run(self) -> RunRecord | None:
        rows = self._select("SELECT id, token, time, day, method, figures FROM runs ORDER BY id DESC LIMIT 1")
        return next((RunRecord(*(*row[:-1], json.loads(row[-1]))) for row in rows), None)

    def days(self) -> list[Day]:
        """Oldest first."""
        rows = self._select(
            "SELECT id, checksum, target, date, name, posts, run, purged, drawn_keys, blind_scores "
            "FROM days ORDER BY id"
        )
        fields: list[Any] = [
            [*row, keys.hex(" ", 8).split(), np.frombuffer(scores, "<f4")] for *row, keys, scores in rows
        ]
        return [Day(*one) for one in fields]

    def pool(self, day: int) -> Pool:
        rows = self._select("SELECT text, post_id FROM posts WHERE day = ? AND pooled", day)
        return Pool((text for text, _ in rows), (post_id for _, post_id in rows))

    def texts_by_id(self, ids: Iterable[str]) -> dict[str, set[str]]:
        """Return the texts that each id had on the last day that has it."""
        rows = self._select(
            "SELECT post_id, text, run FROM posts JOIN days ON days.id = day "
            "WHERE post_id IN (SELECT value FROM json_each(?)) ORDER BY run DESC",
            json.dumps([post_id for post_id in set(ids) if post_id]),
        )
        found: dict[str, set[str]] = {}
        last: dict[str, int] = {}
        for post_id, text, run in rows:
            if last.setdefault(post_id, run) == run:
                found.setdefault(post_id, set()).add(text)
        return found

    def hints(self, keys: Iterable[str], withdrawn: Collection[str] = ()) -> list[Hint]:
        """Return the hints on these posts and the newest others, but for those from the withdrawn files."""
        rows = self._select(
            "SELECT text, chance, origin FROM hints WHERE origin NOT IN (SELECT value FROM json_each(?1)) AND id IN ("
            "SELECT id FROM hints WHERE key IN (SELECT value FROM json_each(?2)) UNION SELECT * FROM ("
            "SELECT id FROM hints WHERE key NOT IN (SELECT value FROM json_each(?2)) ORDER BY id DESC LIMIT ?3))",
            json.dumps(list(withdrawn)),
            json.dumps(list(keys)),
            _OTHER_HINTS,
        )
        return [Hint(*row) for row in rows]

    def hint_files(self) -> list[str]:
        return [name for (name,) in self._select("SELECT DISTINCT origin FROM hints")]

    def kept(self, name: str) -> Any:
        """Return what a run left under this name for later ones, or None."""
        return next((json.loads(row[0]) for row in self._select("SELECT content FROM kept WHERE name = ?", name)), None)

    def _select(self, query: str, *values: object) -> list[Any]:
        if not self.path.exists():
            return []
        with self.reading() as database:
            return database.execute(query, values).fetchall()


def searchable(text: str) -> str:
    """In the scripts without spaces each character is a word, and a search for several is one for that phrase."""
    return _UNSPACED.sub(r" \g<0> ", folded(text))


def search_query(typed: str) -> str | None:
    """Return the FTS5 query for the posts that have all these words, or None if there are none.

    A word of three characters or more may also begin a longer one. Shorter ones begin so many that it takes seconds.
    """
    terms = []
    for word in typed.split():
        if characters := sum(map(str.isalnum, word)):
            phrase = searchable(word).replace('"', " ").replace("\0", " ").strip()
            terms.append(f'"{phrase}"*' if characters >= _LEAST_FOR_PREFIX else f'"{phrase}"')
    return " ".join(terms) or None
