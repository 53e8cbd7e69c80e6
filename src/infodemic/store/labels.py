"""`labels.sqlite`: all that people decided, on posts and on claims. It only grows."""

import json
import sqlite3
import uuid
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from infodemic.records.judgements import Answer, Judgement
from infodemic.store.database import AMONG, now, transaction
from infodemic.store.schema import LABELS

FILE = "labels.sqlite"


@dataclass(frozen=True)
class LabelChanges:
    """What a run's files do to the labels, once it has succeeded."""

    added: list[Answer] = field(default_factory=list)
    withdrawn: set[int] = field(default_factory=set)
    reread: dict[int, str] = field(default_factory=dict)
    """The text that is now read for an answer's post, by the answer's id."""

    def applied(self, history: Sequence[Answer]) -> list[Answer]:
        marked = (replace(a, undone=True) if a.id in self.withdrawn else a for a in history)
        return [replace(a, text=self.reread[a.id]) if a.id in self.reread else a for a in marked] + self.added


class LabelStore:
    """Each call is one transaction. With no folder it is empty, and keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self.path = folder / FILE if folder else None

    def history(self) -> list[Answer]:
        """Every answer, oldest first, undone ones included."""
        with self._open() as database:
            reread = dict(database.execute("SELECT answer, text FROM rereadings ORDER BY id"))
            rows = database.execute(
                "SELECT verdict, text, post_id, target, answers.reviewer, draw, kind, origin, sampled, file, path, "
                "id, answers.time, ifnull(batch, request), answer NOT NULL "
                "FROM answers LEFT JOIN undos ON answer = id ORDER BY id"
            )
            return LabelChanges(reread=reread).applied([Answer(*row) for row in rows])

    def judgements(self) -> list[Judgement]:
        """Every judgement on a claim, oldest first, undone ones included."""
        with self._open() as database:
            rows = database.execute(
                "SELECT kind, claim, value, post, j.author, id, j.time, batch, r.time NOT NULL "
                "FROM judgements j LEFT JOIN retractions r USING (batch) ORDER BY id"
            )
            return [Judgement(*row) for row in rows]

    def undoers(self) -> dict[str, str]:
        """Who took back each undone step on a claim, by its batch."""
        with self._open() as database:
            labels = "SELECT batch, undos.reviewer FROM undos JOIN answers ON answer = id WHERE kind = 'claim'"
            return dict(database.execute(f"SELECT batch, author FROM retractions UNION {labels}"))

    def revision(self) -> int:
        """A number that grows with every change."""
        with self._open() as database:
            return database.execute(
                "SELECT (SELECT ifnull(max(id), 0) FROM answers) + (SELECT count(*) FROM undos) "
                "+ (SELECT count(*) FROM rereadings) + (SELECT count(*) FROM judgements) "
                "+ (SELECT count(*) FROM retractions)"
            ).fetchone()[0]

    def add(self, given: Iterable[Answer | Judgement], batch: str | None = None) -> str:
        """Store what one person did in one step, and return its batch. A batch that is sent twice is stored once."""
        batch = batch or uuid.uuid4().hex
        with self._open(writing=True) as database:
            _insert(database, batch, list(given))
        return batch

    def undo(self, batch: str, author: str) -> None:
        """Take back a step. Version 1 had no batches, so there each answer is a step, named by its request."""
        with self._open(writing=True) as database:
            step = (batch, now(), author)
            database.execute(
                "INSERT OR IGNORE INTO undos SELECT id, ?2, ?3 FROM answers WHERE batch = ?1 OR request = ?1", step
            )
            database.execute(
                "INSERT OR IGNORE INTO retractions SELECT batch, ?2, ?3 FROM judgements WHERE batch = ?1", step
            )

    def change(self, changes: LabelChanges, batch: str | None = None) -> None:
        with self._open(writing=True) as database:
            withdrawn = ((answer, now()) for answer in changes.withdrawn)
            database.executemany("INSERT OR IGNORE INTO undos VALUES (?, ?, '')", withdrawn)
            database.executemany("INSERT INTO rereadings VALUES (NULL, ?, ?)", changes.reread.items())
            _insert(database, batch or uuid.uuid4().hex, changes.added)

    def add_target(self, target: str, hashes: np.ndarray, sample: list[str]) -> None:
        """Remember what the posts under review were like, so that a later run can tell whether they have drifted."""
        with self._open(writing=True) as database:
            row = (target, hashes.astype("<i8").tobytes(), json.dumps(sample))
            database.execute("INSERT OR IGNORE INTO targets VALUES (?, ?, ?)", row)

    def targets(self, wanted: Iterable[str]) -> tuple[np.ndarray, list[str]]:
        """Return the hashes and a sample of these sets of posts."""
        with self._open() as database:
            query = f"SELECT hashes, sample FROM targets WHERE target {AMONG}"
            rows = database.execute(query, (json.dumps(list(wanted)),)).fetchall()
        hashes = np.frombuffer(b"".join(row[0] for row in rows), dtype="<i8")
        return hashes, [text for row in rows for text in json.loads(row[1])]

    def keep_only_targets(self, wanted: Iterable[str]) -> None:
        with self._open(writing=True) as database:
            database.execute("PRAGMA secure_delete = ON")
            database.execute(f"DELETE FROM targets WHERE target NOT {AMONG}", (json.dumps(list(wanted)),))

    def _open(self, writing: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        return transaction(self.path, LABELS, writing)


def _insert(database: sqlite3.Connection, batch: str, given: Sequence[Answer | Judgement]) -> None:
    is_there = "SELECT 1 FROM answers WHERE request = ?1 UNION SELECT 1 FROM judgements WHERE batch = ?1"
    if database.execute(is_there, (batch,)).fetchone():
        return
    time = now()

    def rows(kind: type) -> list[dict[str, object]]:
        return [vars(one) | {"batch": batch, "time": one.time or time} for one in given if isinstance(one, kind)]

    database.executemany(
        "INSERT INTO answers VALUES (NULL, :request, :time, :reviewer, :verdict, :post_id, :text, :target, :draw, "
        ":kind, :origin, :sampled, :batch, :file, :path)",
        (row | {"request": f"{batch}\n{i}" if i else batch} for i, row in enumerate(rows(Answer))),
    )
    database.executemany(
        "INSERT INTO judgements VALUES (NULL, :batch, :time, :author, :kind, :claim, :value, :post)", rows(Judgement)
    )
