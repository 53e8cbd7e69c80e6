"""A safetensors file that is read a piece at a time, so that a large vocabulary is never all in memory."""

import hashlib
import json
import math
import mmap
import os
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import safetensors

from infodemic.encoders.cache import EmbeddingCache
from infodemic.encoders.published import weights_digest

_TYPES = {"F32": "<f4", "F16": "<f2"}
_PIECE_BYTES = 1 << 24  # set by eye; no result depends on it


class WeightsFile:
    """It holds the file open, and so still works when a new run has replaced the detector's folder."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        weakref.finalize(self, stream.close)
        self._digests: dict[tuple[str, ...], str] = {}
        mapped = self._mapped()
        self._start = 8 + int.from_bytes(mapped[:8], "little")
        header = json.loads(mapped[8 : self._start])
        self._entries = {_plain_name(name): entry for name, entry in header.items() if entry.get("dtype") in _TYPES}

    @classmethod
    def open(cls, path: Path) -> "WeightsFile":
        safetensors.safe_open(path, "numpy")  # refuses a header that does not fit the file
        return cls(path.open("rb"))

    @classmethod
    def of_bytes(cls, content: bytes) -> "WeightsFile":
        stream = tempfile.TemporaryFile()  # noqa: SIM115
        stream.write(content)
        stream.flush()
        return cls(stream)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of_bytes, (self._mapped()[:],)

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Of the tensors in fp32 or fp16."""
        return {name: tuple(entry["shape"]) for name, entry in self._entries.items()}

    def read(self, name: str, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Return an fp32 copy of a tensor, or of some of its rows."""
        entry = self._entries[name]
        count, offset = math.prod(entry["shape"]), self._start + entry["data_offsets"][0]
        values = np.frombuffer(self._mapped(), _TYPES[entry["dtype"]], count, offset)
        return values.reshape(entry["shape"])[rows].astype(np.float32)

    def digest(self, names: list[str], cache: EmbeddingCache | None = None) -> str:
        """A cache keeps that of a large file for as long as nothing touches the file."""

        def computed() -> np.ndarray:
            digest = weights_digest(piece for name in names for piece in self._pieces(name))
            return np.frombuffer(bytes.fromhex(digest), np.uint8)

        if tuple(names) not in self._digests:
            file = os.fstat(self._stream.fileno())
            state = names, file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns
            key = hashlib.sha256(repr(state).encode()).digest()
            found = cache.kept(key, computed) if cache and file.st_size > _PIECE_BYTES else computed()
            self._digests[tuple(names)] = found.astype(np.uint8).tobytes().hex()
        return self._digests[tuple(names)]

    def _pieces(self, name: str) -> Iterator[np.ndarray]:
        rows, *others = self._entries[name]["shape"]
        step = _PIECE_BYTES // (4 * math.prod(others))
        return (self.read(name, slice(start, start + step)) for start in range(0, rows, step))

    def save(self, path: Path) -> None:
        with path.open("wb") as copy:
            for start in range(0, len(self._mapped()), _PIECE_BYTES):
                copy.write(self._mapped()[start : start + _PIECE_BYTES])

    def _mapped(self) -> mmap.mmap:
        """A new mapping for each read: its pages go with it, and threads and forks share no position in the file."""
        return mmap.mmap(self._stream.fileno(), 0, access=mmap.ACCESS_READ)


def _plain_name(name: str) -> str:
    """Google's checkpoints, and those saved with a head, have other names for the same tensors."""
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")
