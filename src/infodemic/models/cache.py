"""Embeddings on disk, by encoder and text. It holds hashes of posts, never their text."""

import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import platformdirs

from infodemic.errors import InputError

log = logging.getLogger(__name__)

DEFAULT_MEGABYTES = 1024
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, crc INTEGER, vector BLOB);
CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, time REAL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_time ON uses (time);
"""


def cache_folder() -> Path:
    return Path(os.environ.get("INFODEMIC_CACHE_DIR") or platformdirs.user_cache_path("infodemic")).expanduser()


class EmbeddingCache:
    """Past its cap, the vectors used longest ago go. A fault here costs time, and never a run."""

    def __init__(self) -> None:
        self.path = cache_folder() / "embeddings.sqlite"
        megabytes = os.environ.get("INFODEMIC_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not megabytes.isdecimal():
            raise InputError(f"INFODEMIC_CACHE_MB: expected a whole number of megabytes, but found {megabytes!r}.")
        self.cap = int(megabytes) << 20
        self._usable = self.cap > 0

    def read(self, keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
        found = {}
        if self._usable:
            with self._forgiving(), self._transaction() as database:
                for key in keys:
                    row = database.execute("SELECT crc, vector FROM vectors WHERE key = ?", (key,)).fetchone()
                    if row and isinstance(row[1], bytes) and row[0] == zlib.crc32(key + row[1]):
                        found[key] = np.frombuffer(row[1], dtype="<f4")
                _mark_used(database, list(found))
        return found

    def write(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        if self._usable:
            with self._forgiving(), self._transaction() as database:
                blobs = ((key, vector.astype("<f4").tobytes()) for key, vector in vectors.items())
                rows = ((key, zlib.crc32(key + blob), blob) for key, blob in blobs)
                database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
                _mark_used(database, list(vectors))
                self._trim(database)

    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def clear(self) -> None:
        for suffix in ("", "-journal"):
            self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)

    def _trim(self, database: sqlite3.Connection) -> None:
        used = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        while database.execute(used).fetchone()[0] > self.cap:
            oldest = database.execute("SELECT key FROM uses ORDER BY time LIMIT 64").fetchall()
            if not oldest:
                return
            database.executemany("DELETE FROM vectors WHERE key = ?", oldest)
            database.executemany("DELETE FROM uses WHERE key = ?", oldest)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=30)) as database:
            database.executescript(_SCHEMA)
            with database:
                yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                log.warning("The embedding cache %s was damaged, and starts afresh.", self.path)
                self.clear()
            else:
                log.warning("Going on without the embedding cache %s (%s).", self.path, error)
                self._usable = False


def _mark_used(database: sqlite3.Connection, keys: list[bytes]) -> None:
    now = time.time()
    database.executemany("REPLACE INTO uses VALUES (?, ?)", ((key, now) for key in keys))
