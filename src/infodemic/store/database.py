"""What the run folder's two SQLite files share: transactions, format versions and their upgrades."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from infodemic.errors import InputError
from infodemic.text.repeats import post_key

_WAIT_SECONDS = 60
"""For another writer. Recording a run of a million posts takes about half of this."""

_CACHE_KIB = 64 << 10
"""At most. With SQLite's own 2 MB, each row of a large file is written to its indexes through the disk."""

AMONG = "IN (SELECT value FROM json_each(?))"
"""SQL that takes any number of values, as one JSON list."""


@dataclass(frozen=True)
class Format:
    title: str
    application_id: int
    journal_mode: str
    steps: Mapping[int, Sequence[str]]
    """For each version, the statements that lead to it from the one before. A new file takes every step."""


@contextmanager
def transaction(path: Path | None, stored: Format, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """Any number of threads and processes may use a file. What is written is on disk when the block ends.

    A file that is not there yet reads as empty. With no `path`, the store lasts as long as the block.
    """
    with connection(path if writing or (path and path.exists()) else None, stored) as database, database:
        database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        yield database


@contextmanager
def connection(path: Path | None, stored: Format) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
            if _version(database, path, stored) < max(stored.steps):
                _upgrade(database, path, stored)
            yield database
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise InputError(
                f"The {stored.title} {path} is being written, by a run or another program, so this was not saved. "
                "Try again when that has ended."
            ) from None
        raise InputError(
            f"The {stored.title} {path} cannot be used ({error}), and was left as it is. Check the free disk space and "
            "its permissions; if it is damaged, put back a copy."
        ) from None


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _version(database: sqlite3.Connection, path: Path | None, stored: Format) -> int:
    owner, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if owner != stored.application_id and tables:
        raise InputError(f"{path} is another program's database. Move it out of the run folder.")
    if version > max(stored.steps):
        raise InputError(
            f"{path} has format version {version}, and this release reads up to {max(stored.steps)}. Upgrade infodemic."
        )
    return version


def _upgrade(database: sqlite3.Connection, path: Path | None, stored: Format) -> None:
    """One transaction, so a kill leaves the old version or the new."""
    database.execute(f"PRAGMA journal_mode = {stored.journal_mode}")
    database.create_function("post_key", 1, lambda text: text and post_key(text), deterministic=True)
    with database:
        database.execute("BEGIN IMMEDIATE")
        found = _version(database, path, stored)  # another process may have come first
        for statement in (one for version, step in stored.steps.items() if version > found for one in step):
            database.execute(statement)
        database.execute(f"PRAGMA application_id = {stored.application_id}")
        database.execute(f"PRAGMA user_version = {max(stored.steps)}")
