"""Parquet, a few thousand rows at a time."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl

from infodemic.io.table import CHUNK_SIZE, Table

_ROWS_AT_ONCE = 4096


def read_parquet(stream: IO[bytes]) -> Iterator[Table]:
    # Without this, polars aborts at a time zone that is a bare offset, such as +05:30, which pandas writes.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    stream.seek(0)
    try:
        for batch in pl.scan_parquet(stream).collect_batches(chunk_size=_ROWS_AT_ONCE):
            rows = max(1, CHUNK_SIZE * len(batch) // max(int(batch.estimated_size()), 1))
            yield from map(Table.from_frame, batch.iter_slices(rows))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise OSError(str(error)) from None


def write_parquet(frames: Iterable[pl.DataFrame], schema: dict[str, Any], stream: IO[bytes]) -> None:
    """polars cannot add to a file, so each frame waits on disk until it can stream them all into one."""
    with TemporaryDirectory() as scratch:
        parts = []
        for i, frame in enumerate(frames):
            parts.append(Path(scratch, f"{i}.parquet"))
            frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        whole = pl.scan_parquet(parts, glob=False, hive_partitioning=False) if parts else pl.LazyFrame(schema=schema)
        whole.sink_parquet(stream, row_group_size=4 * _ROWS_AT_ONCE)
