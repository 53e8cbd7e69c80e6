"""Parquet, a few thousand rows at a time."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl

from infodemic.records.table import CHUNK_SIZE, Table

_FIRST_ROWS = 1024
"""These show how large a row is."""
_ROW_BYTES = 256
"""The least that a row takes once its cells are Python's objects."""
_CHUNKS_AT_ONCE = 16
"""Each read opens its row group again, so reads are larger than chunks. All three were set by eye."""


def read_parquet(stream: IO[bytes]) -> Iterator[Table]:
    # Without this, polars aborts at a time zone that is a bare offset, such as +05:30, which pandas writes.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    stream.seek(0)
    try:
        file, start, rows = pl.scan_parquet(stream), 0, _FIRST_ROWS
        while len(batch := file.slice(start, rows).collect()):
            rows_in_chunk = max(1, CHUNK_SIZE * len(batch) // max(int(batch.estimated_size()), _ROW_BYTES * len(batch)))
            yield from map(Table.from_frame, batch.iter_slices(rows_in_chunk))
            start, rows = start + len(batch), _CHUNKS_AT_ONCE * rows_in_chunk
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise OSError(str(error)) from None


def write_parquet(frames: Iterable[pl.DataFrame], schema: dict[str, Any], stream: IO[bytes], group: int) -> None:
    """polars cannot add to a file, so each frame waits on disk until it can stream them all into one.

    It holds a row group of `group` rows in memory.
    """
    with TemporaryDirectory() as scratch, _system_errors():
        parts = []
        for i, frame in enumerate(frames):
            parts.append(Path(scratch, f"{i}.parquet"))
            frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        whole = pl.scan_parquet(parts, glob=False, hive_partitioning=False) if parts else pl.LazyFrame(schema=schema)
        whole.sink_parquet(stream, row_group_size=group)


@contextmanager
def _system_errors() -> Iterator[None]:
    """polars reports a full disk as a fault in its own work."""
    try:
        yield
    except pl.exceptions.ComputeError as error:
        if found := re.search(r"os error (\d+)", str(error)):
            raise OSError(int(found[1]), os.strerror(int(found[1]))) from None
        raise
