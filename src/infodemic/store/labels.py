"""`labels.sqlite`: every answer given in review, and every label given in a file. No label is ever deleted."""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from infodemic.store.database import now, transaction
from infodemic.store.schema import LABELS
from infodemic.text.repeats import post_key

FILE = "labels.sqlite"

Verdict = Literal["misinformation", "reliable", "unsure"]
Kind = Literal["post", "claim", "settled", "file"]


@dataclass(frozen=True)
class Answer:
    id: int
    time: str
    reviewer: str
    verdict: Verdict
    post_id: str
    text: str
    target: str
    """The checksum of the posts that were under review."""
    draw: int | None = None
    """The post's place in the random order of those posts, if it was drawn at random and shown without a score."""
    undone: bool = False
    kind: Kind = "post"
    origin: str = ""
    """The claim's id, or the file's name."""
    sampled: bool = False
    """Whether its file gave it as part of a random sample of the target."""

    @property
    def key(self) -> str:
        return post_key(self.text)


@dataclass(frozen=True)
class LabelChanges:
    """What a run does to the store, once it has succeeded."""

    added: list[Answer] = field(default_factory=list)
    withdrawn: set[int] = field(default_factory=set)
    reread: dict[int, str] = field(default_factory=dict)
    """The text that is now read for an answer's post, by the answer's id."""

    def applied(self, history: Sequence[Answer]) -> list[Answer]:
        marked = (replace(a, undone=True) if a.id in self.withdrawn else a for a in history)
        return [replace(a, text=self.reread[a.id]) if a.id in self.reread else a for a in marked] + self.added


class LabelStore:
    """Each call is one transaction. A request that is sent twice is stored once."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    def history(self) -> list[Answer]:
        """Every answer, oldest first, undone ones included."""
        if not self.path.exists():
            return []
        with transaction(self.path, LABELS) as database:
            reread = dict(database.execute("SELECT answer, text FROM rereadings ORDER BY id"))
            rows = database.execute(
                "SELECT id, answers.time, answers.reviewer, verdict, post_id, text, target, draw, answer IS NOT NULL, "
                "kind, origin, sampled FROM answers LEFT JOIN undos ON answer = id ORDER BY id"
            )
            return LabelChanges(reread=reread).applied([Answer(*row) for row in rows])

    def revision(self) -> int:
        """A number that grows with every change to the labels."""
        with transaction(self.path, LABELS) as database:
            return database.execute(
                "SELECT (SELECT ifnull(max(id), 0) FROM answers) + (SELECT count(*) FROM undos) "
                "+ (SELECT count(*) FROM rereadings)"
            ).fetchone()[0]

    def add(
        self, request: str, reviewer: str, verdict: Verdict, post_id: str, text: str, target: str, draw: int | None
    ) -> int:
        """Return the answer's id."""
        return self._add(request, [Answer(0, now(), reviewer, verdict, post_id, text, target, draw)])

    def add_claim(
        self,
        request: str,
        reviewer: str,
        verdict: Verdict,
        claim_id: str,
        posts: Sequence[tuple[str, str]],
        target: str,
    ) -> int:
        """Give one verdict to a claim's posts, each an id and a text. There must be at least one."""
        distinct = {post_key(text): (post_id, text) for post_id, text in reversed(posts)}.values()
        answers = [
            Answer(0, now(), reviewer, verdict, *post, target, kind="claim", origin=claim_id) for post in distinct
        ]
        return self._add(request, answers)

    def settle(self, request: str, reviewer: str, verdict: Verdict, post_id: str, text: str, target: str) -> int:
        """Set aside every earlier answer on the post."""
        return self._add(request, [Answer(0, now(), reviewer, verdict, post_id, text, target, kind="settled")])

    def undo(self, answer: int, reviewer: str) -> None:
        """Take back an answer, and those that were given with it."""
        with transaction(self.path, LABELS, writing=True) as database:
            database.execute(
                "INSERT OR IGNORE INTO undos SELECT id, ?, ? FROM answers "
                "WHERE id = ?3 OR batch = (SELECT batch FROM answers WHERE id = ?3)",
                (now(), reviewer, answer),
            )

    def change(self, changes: LabelChanges, request: str | None = None) -> None:
        with transaction(self.path, LABELS, writing=True) as database:
            database.executemany(
                "INSERT OR IGNORE INTO undos VALUES (?, ?, '')", ((i, now()) for i in changes.withdrawn)
            )
            database.executemany("INSERT INTO rereadings VALUES (NULL, ?, ?)", changes.reread.items())
            _insert(database, request or uuid.uuid4().hex, changes.added)

    def add_target(self, target: str, hashes: np.ndarray, sample: list[str]) -> None:
        """Remember what the posts under review were like, so that a later run can tell whether they have drifted."""
        with transaction(self.path, LABELS, writing=True) as database:
            row = (target, hashes.astype("<i8").tobytes(), json.dumps(sample))
            database.execute("INSERT OR IGNORE INTO targets VALUES (?, ?, ?)", row)

    def targets(self, wanted: Iterable[str]) -> tuple[np.ndarray, list[str]]:
        """Return the hashes and a sample of these sets of posts."""
        with transaction(self.path, LABELS) as database:
            rows = database.execute(
                "SELECT hashes, sample FROM targets WHERE target IN (SELECT value FROM json_each(?))",
                (json.dumps(list(wanted)),),
            ).fetchall()
        hashes = np.frombuffer(b"".join(row[0] for row in rows), dtype="<i8")
        return hashes, [text for row in rows for text in json.loads(row[1])]

    def keep_only_targets(self, wanted: Iterable[str]) -> None:
        with transaction(self.path, LABELS, writing=True) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute(
                "DELETE FROM targets WHERE target NOT IN (SELECT value FROM json_each(?))", (json.dumps(list(wanted)),)
            )

    def _add(self, request: str, answers: list[Answer]) -> int:
        with transaction(self.path, LABELS, writing=True) as database:
            _insert(database, request, answers)
            return database.execute("SELECT id FROM answers WHERE request = ?", (request,)).fetchone()[0]


def _insert(database: sqlite3.Connection, request: str, answers: list[Answer]) -> None:
    if database.execute("SELECT 1 FROM answers WHERE request = ?", (request,)).fetchone():
        return
    database.executemany(
        "INSERT INTO answers VALUES (NULL, :request, :time, :reviewer, :verdict, :post_id, :text, :target, :draw, "
        ":kind, :origin, :sampled, :batch)",
        (
            vars(answer) | {"request": f"{request}\n{i}" if i else request, "batch": request}
            for i, answer in enumerate(answers)
        ),
    )
