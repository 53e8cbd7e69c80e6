"""Writing a run into `posts.sqlite` in one transaction, and purging old days from it."""

import json
import sqlite3
import uuid
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from infodemic.store.database import connection, now, transaction
from infodemic.store.posts import Day, Hint, PostStore, searchable
from infodemic.store.schema import POSTS
from infodemic.text.repeats import post_key

_DAYS_POSTS = "(SELECT first_post FROM days WHERE id = ?1) AND (SELECT first_post + posts - 1 FROM days WHERE id = ?1)"


class PostRow(NamedTuple):
    """The last columns of the table `posts`, in their order."""

    text: str
    post_id: str
    pooled: bool
    score: float | None
    flag: bool
    date: str | None = None
    reach: float | None = None
    link: str | None = None
    claim_id: str | None = None
    disputes: bool = False
    fact_check: str | None = None
    fact_check_claim: str | None = None
    fact_check_url: str | None = None
    stance: str | None = None


@dataclass(frozen=True)
class NewRun:
    method: str
    figures: Mapping[str, Any]
    day: Day | None = None
    posts: Sequence[PostRow] = ()
    claims: Sequence[Mapping[str, Any]] = ()
    """The rows of `claims.csv`."""
    hints: Sequence[Hint] = ()
    """The new ones."""
    withdrawn: Collection[str] = ()
    """The files whose earlier hints go."""
    kept: Mapping[str, Any] = field(default_factory=dict)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


def record(store: PostStore, run: NewRun) -> None:
    """A run whose token is already there is not written again."""
    with transaction(store.path, POSTS, writing=True) as database:
        if database.execute("SELECT 1 FROM runs WHERE token = ?", (run.token,)).fetchone():
            return
        row = (run.token, now(), run.day and run.day.id, run.method, json.dumps(run.figures))
        number = database.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
        database.executemany("REPLACE INTO kept VALUES (?, ?)", ((k, json.dumps(v)) for k, v in run.kept.items()))
        if day := run.day:
            _write_posts(database, day.id, _write_day(database, day, number), run.posts)
            database.execute("DELETE FROM claims WHERE day = ?", (day.id,))
            database.executemany(
                "INSERT INTO claims VALUES (?, ?, ?, ?)",
                ((day.id, str(claim["claim_id"]), i, json.dumps(claim)) for i, claim in enumerate(run.claims)),
            )
            database.executemany("DELETE FROM hints WHERE origin = ?", ((name,) for name in run.withdrawn))
            database.executemany(
                "REPLACE INTO hints VALUES (NULL, ?, ?, ?, ?, ?)", ((post_key(h.text), *h, day.id) for h in run.hints)
            )


def purge(store: PostStore, days: Collection[int]) -> None:
    """Remove the days' posts, claims and hints, so that their text is no longer in the file."""
    with connection(store.path, POSTS) as database:
        database.execute("PRAGMA secure_delete = ON")
        with database:
            database.execute("BEGIN IMMEDIATE")
            for statement in (
                f"DELETE FROM posts WHERE id BETWEEN {_DAYS_POSTS}",
                f"DELETE FROM search WHERE rowid BETWEEN {_DAYS_POSTS}",
                "DELETE FROM claims WHERE day = ?",
                "DELETE FROM hints WHERE day = ?",
                "UPDATE days SET purged = 1 WHERE id = ?",
            ):
                database.executemany(statement, ((day,) for day in days))
            database.execute("INSERT INTO search (search) VALUES ('optimize')")  # until then the index keeps the words
        database.execute("VACUUM")


def _write_day(database: sqlite3.Connection, day: Day, run: int | None) -> int:
    """Return the id of its first post. A day keeps its posts' ids, and no other day ever has them."""
    (first,) = database.execute(
        "SELECT coalesce((SELECT first_post FROM days WHERE id = ?), (SELECT max(first_post + posts) FROM days), 1)",
        (day.id,),
    ).fetchone()
    keys, scores = bytes.fromhex("".join(day.drawn_keys)), day.blind_scores.astype("<f4").tobytes()
    database.execute(
        "REPLACE INTO days VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?)",
        (day.id, day.checksum, day.target, day.date, day.name, day.posts, first, run, keys, scores),
    )
    return first


def _write_posts(database: sqlite3.Connection, day: int, first: int, posts: Sequence[PostRow]) -> None:
    rows = sorted(posts, key=lambda post: (post.text, post.post_id))
    indexed = database.execute(f"SELECT post_id FROM posts WHERE id BETWEEN {_DAYS_POSTS} ORDER BY id", (day,))
    if [post_id for (post_id,) in indexed] != [post.post_id for post in rows]:
        words = (searchable(f"{post.text} {post.post_id}") for post in rows)
        database.executemany("REPLACE INTO search (rowid, words) VALUES (?, ?)", enumerate(words, first))
    keys = [post_key(post.text) for post in rows]
    copies = Counter(keys)
    leaders = {keys[i]: i for i in sorted(range(len(rows)), key=lambda i: rows[i].score or 0)}  # the highest stays
    database.executemany(
        f"REPLACE INTO posts VALUES (?, ?, ?, ?, ?{', ?' * len(PostRow._fields)})",
        ((first + i, day, key, leaders[key] == i, copies[key], *rows[i]) for i, key in enumerate(keys)),
    )
