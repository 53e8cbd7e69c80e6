"""Embeddings on disk, by encoder and text. It holds hashes of posts, never their text."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import diskcache
import numpy as np
import platformdirs

from infodemic.errors import InputError

log = logging.getLogger(__name__)

DEFAULT_MEGABYTES = 1024  # set by eye: about 200,000 posts under a default encoder
_MOST_IN_MEMORY = 20_000  # set by eye: one run asks for the same posts to fit, to score and to group them
_SECONDS_TO_WAIT = 30  # for another process that is writing; set by eye
_FILES = (diskcache.core.DBNAME, f"{diskcache.core.DBNAME}-journal")
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_MOST_BYTES = 1 << 20
_SETTINGS = {
    "eviction_policy": "least-recently-used",
    "cull_limit": 0,  # once for each batch, and not for each vector
    "disk_min_file_size": _MOST_BYTES,  # far above any vector, so that all stay in the database
    "sqlite_journal_mode": "delete",  # a write-ahead log does not work in a home folder on a network
    "sqlite_mmap_size": 0,
    "sqlite_synchronous": 0,  # after a power cut, the checksums tell what was lost
}


def cache_folder() -> Path:
    return Path(os.environ.get("INFODEMIC_CACHE_DIR") or platformdirs.user_cache_path("infodemic")).expanduser()


class _BytesOnly(diskcache.Disk):
    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> bytes:
        """The library would unpickle whatever the file says is a pickle."""
        return value if isinstance(value, bytes) else b""

    def remove(self, file_path: str) -> None:
        """It would also delete whatever path an evicted row names. No vector is kept in a file of its own."""


class EmbeddingCache:
    """Past its cap, the vectors used longest ago go. A fault here costs time, and never a run."""

    def __init__(self) -> None:
        self.path = cache_folder() / "embeddings"
        megabytes = os.environ.get("INFODEMIC_CACHE_MB") or str(DEFAULT_MEGABYTES)
        if not megabytes.isdecimal():
            raise InputError(f"INFODEMIC_CACHE_MB: expected a whole number of megabytes, but found {megabytes!r}.")
        self.cap = int(megabytes) << 20
        self._usable = self.cap > 0
        self._in_memory: dict[bytes, np.ndarray] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def read(self, keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
        found = {key: self._in_memory[key] for key in keys if key in self._in_memory}
        if self._usable and (others := [key for key in keys if key not in found]):
            with self._forgiving(), self._open() as store, store.transact():
                for key in others:
                    stored = store.get(key, b"")
                    if stored == _with_checksum(key, stored[4:]):
                        found[key] = np.frombuffer(stored, dtype="<f4", offset=4)
        self._remember(found)
        return found

    def write(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        self._remember(vectors)
        if self._usable:
            with self._forgiving(), self._open() as store:
                with store.transact():
                    for key, vector in vectors.items():
                        store.set(key, _with_checksum(key, vector.astype("<f4").tobytes()))
                store.cull()  # within a transaction the file does not shrink, and every vector would go

    def kept(self, key: bytes, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """Return a vector in fp32, which is computed only if the cache lacks it."""
        if (vector := self.read([key]).get(key)) is None:
            vector = compute().astype(np.float32, copy=False)
            if vector.nbytes < _MOST_BYTES // 2:
                self.write({key: vector})
        return vector

    def size(self) -> int:
        return sum(file.stat().st_size for file in self._files())

    def clear(self) -> None:
        self._in_memory.clear()
        for file in self._files():
            file.unlink(missing_ok=True)
        self._remove_older_form()

    def _files(self) -> list[Path]:
        """The database and its journal. INFODEMIC_CACHE_DIR may name a folder whose `embeddings` holds other work."""
        return [file for name in _FILES if (file := self.path / name).exists()]

    def _remember(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        if len(self._in_memory) < _MOST_IN_MEMORY:
            self._in_memory.update(vectors)

    def _remove_older_form(self) -> None:
        """Release 0.1 kept its vectors in one file, which nothing reads or trims any more."""
        self.path.with_suffix(".sqlite").unlink(missing_ok=True)

    def _open(self) -> diskcache.Cache:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)  # much of a post can be told from its embedding
        self._remove_older_form()
        return diskcache.Cache(self.path, timeout=_SECONDS_TO_WAIT, disk=_BytesOnly, size_limit=self.cap, **_SETTINGS)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, diskcache.Timeout, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
                log.warning("The embedding cache %s was damaged, and starts afresh.", self.path)
                with suppress(OSError):
                    self.clear()
            else:
                log.warning("Going on without the embedding cache %s (%r).", self.path, error)
                self._usable = False


def _with_checksum(key: bytes, vector: bytes) -> bytes:
    return zlib.crc32(key + vector).to_bytes(4, "little") + vector
