"""`labels.sqlite`: every answer given in review. Rows are only ever added."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import numpy as np

from infodemic.errors import InputError

FILE = "labels.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = 0x494E464F  # "INFO"

Verdict = Literal["misinformation", "reliable", "unsure"]

_TABLES = {
    "answers": """id INTEGER PRIMARY KEY, request TEXT NOT NULL UNIQUE, time TEXT NOT NULL, reviewer TEXT NOT NULL,
        verdict TEXT NOT NULL CHECK (verdict IN ('misinformation', 'reliable', 'unsure')),
        post_id TEXT NOT NULL, text TEXT NOT NULL, target TEXT NOT NULL, draw INTEGER""",
    "undos": "answer INTEGER PRIMARY KEY REFERENCES answers, time TEXT NOT NULL, reviewer TEXT NOT NULL",
    "targets": "target TEXT PRIMARY KEY, hashes BLOB NOT NULL, sample TEXT NOT NULL",
}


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
    draw: int | None
    """The post's place in the random order of those posts, if it was drawn at random and shown without a score."""
    undone: bool


class LabelStore:
    """Any number of threads and processes may use it: each call is one transaction, on disk when it returns."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    def history(self) -> list[Answer]:
        """Every answer, oldest first, undone ones included."""
        if not self.path.exists():
            return []
        with self._transaction() as database:
            rows = database.execute(
                "SELECT id, answers.time, answers.reviewer, verdict, post_id, text, target, draw, answer IS NOT NULL "
                "FROM answers LEFT JOIN undos ON answer = id ORDER BY id"
            )
            return [Answer(*row) for row in rows]

    def add(
        self, request: str, reviewer: str, verdict: Verdict, post_id: str, text: str, target: str, draw: int | None
    ) -> int:
        """Return the answer's id. A request that is sent twice is stored once."""
        with self._transaction(writing=True) as database:
            database.execute(
                "INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (request) DO NOTHING",
                (request, _now(), reviewer, verdict, post_id, text, target, draw),
            )
            return database.execute("SELECT id FROM answers WHERE request = ?", (request,)).fetchone()[0]

    def undo(self, answer: int, reviewer: str) -> None:
        with self._transaction(writing=True) as database:
            database.execute("INSERT OR IGNORE INTO undos VALUES (?, ?, ?)", (answer, _now(), reviewer))

    def add_target(self, target: str, hashes: np.ndarray, sample: list[str]) -> None:
        """Remember what the posts under review were like, so that a later run can tell whether they have drifted."""
        with self._transaction(writing=True) as database:
            row = (target, hashes.astype("<i8").tobytes(), json.dumps(sample))
            database.execute("INSERT OR IGNORE INTO targets VALUES (?, ?, ?)", row)

    def labelled_targets(self) -> tuple[np.ndarray, list[str]]:
        """Return the hashes and a sample of all the posts that labels were drawn from."""
        with self._transaction() as database:
            rows = database.execute(
                "SELECT hashes, sample FROM targets WHERE target IN (SELECT target FROM answers)"
            ).fetchall()
        hashes = np.frombuffer(b"".join(row[0] for row in rows), dtype="<i8")
        return hashes, [text for row in rows for text in json.loads(row[1])]

    @contextmanager
    def _transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as database, database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                self._prepare(database)
                yield database
        except sqlite3.Error as error:
            raise InputError(
                f"The label store {self.path} cannot be used ({error}), and was left as it is. Check the free disk "
                "space and its permissions; if it is damaged, put back a copy."
            ) from None

    def _prepare(self, database: sqlite3.Connection) -> None:
        owner, version = database.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        if owner == _APPLICATION_ID:
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{self.path} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
                    "Upgrade infodemic."
                )
            return
        if database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            raise InputError(f"{self.path} is another program's database. Move it out of the run folder.")
        for table, columns in _TABLES.items():
            database.execute(f"CREATE TABLE {table} ({columns})")
            for change in ("UPDATE", "DELETE"):
                database.execute(
                    f"CREATE TRIGGER no_{change}_{table} BEFORE {change} ON {table} "
                    "BEGIN SELECT RAISE(ABORT, 'the label store only grows'); END"
                )
        database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
