"""From a table to a file, in the format that its extension names."""

import codecs
import io
import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, time
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import polars as pl

from infodemic.errors import InputError
from infodemic.files import whole_file
from infodemic.records.cells import Column, Sparse, as_text, held_cells, texts_of
from infodemic.records.limits import MAX_PARQUET_GAPS, MAX_PARQUET_RARE_FIELDS
from infodemic.records.table import Table
from infodemic.sources.files.delimited import guard
from infodemic.sources.files.parquet import write_parquet

_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS, _XLSX_EXACT_NUMBERS = 1_048_575, 16_384, 32_767, 10**15
"""From Excel's specifications and limits, with a row set aside for the header."""
_XLSX_DATES = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}
_MOST_ROWS, _MOST_GAPS = 20_000, 2_000_000
"""Rows, and cells of sparse columns, that are written at a time. Set by eye."""
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False, default=as_text)


def write_table(table: Table, path: Path) -> None:
    check_writable(table, path)
    write_chunks(table, [table], path)


def write_chunks(outline: Table, chunks: Iterable[Table], path: Path) -> None:
    """`outline` has the chunks' columns, and each type of cell that they hold."""
    with whole_file(path) as draft, draft.open("wb") as stream:
        _WRITERS[path.suffix.lower()](outline, _small(chunks), stream)


def print_chunks(outline: Table, chunks: Iterable[Table], suffix: str) -> None:
    """Write to standard output: as the input was if that is lines of text, and else as CSV."""
    write = _WRITERS[suffix if suffix in (".tsv", ".json", ".jsonl", ".ndjson") else ".csv"]
    write(outline, _small(chunks), sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _small(chunks: Iterable[Table]) -> Iterator[Table]:
    """Most formats spell out the gaps of a sparse column, so a wide table goes out a few rows at a time."""
    for chunk in chunks:
        yield from chunk.slices(_rows_at_once(chunk))


def _rows_at_once(table: Table) -> int:
    return min(_MOST_ROWS, _MOST_GAPS // max(1, _sparse_columns(table)))


def _sparse_columns(table: Table) -> int:
    return sum(isinstance(column, Sparse) for column in table.columns)


def check_writable(table: Table, path: Path, rows: int = 0) -> None:
    """Refuse, before any slow work, an output that could not hold the table, or `rows` like its own."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS or path.is_dir():
        raise InputError(f"{path}: expected a file name ending in {', '.join(_WRITERS)}. Change --out.")
    if suffix == ".xlsx":
        _check_fits_workbook(table, max(rows, len(table)))
    rare = _sparse_columns(table)
    if suffix == ".parquet" and rare > MAX_PARQUET_RARE_FIELDS and rare * max(rows, len(table)) > MAX_PARQUET_GAPS:
        raise InputError(
            f"--out: these posts have {rare:,} fields that few of them share, and Parquet would need room for each "
            "in every row. Write .jsonl or .csv instead."
        )


def _check_fits_workbook(table: Table, rows: int) -> None:
    longest = max((len(text) for column in table.columns for text in texts_of(held_cells(column))), default=0)
    if rows > _XLSX_ROWS or len(table.names) + 2 > _XLSX_COLUMNS or longest > _XLSX_CHARACTERS:
        raise InputError(
            f"--out: a workbook holds {_XLSX_ROWS:,} rows and {_XLSX_CHARACTERS:,} characters in a cell, but there "
            f"are {rows:,} rows and a cell of {longest:,}. Write .csv or .parquet instead."
        )


def _encoded(text: str) -> bytes:
    # backslashreplace writes half an emoji, as a cut-off post may end in, as its JSON escape.
    return text.encode(errors="backslashreplace")


def _write_delimited(outline: Table, chunks: Iterable[Table], stream: IO[bytes], delimiter: str) -> None:
    def write(columns: Iterable[pl.Series]) -> None:
        frame = pl.DataFrame([column.alias(str(place)) for place, column in enumerate(columns)])
        # Given the stream itself, polars would write past its buffer, and reword a full disk or a closed pipe.
        frame.write_csv(lines := io.BytesIO(), include_header=False, separator=delimiter, line_terminator="\r\n")
        stream.write(lines.getbuffer())

    stream.write(codecs.BOM_UTF8 if outline.from_spreadsheet else b"")
    write(_delimited_cells([name]) for name in outline.names)
    for chunk in chunks:
        write(map(_delimited_cells, chunk.columns))


def _delimited_cells(column: Column) -> pl.Series:
    """An empty cell is null, which is written as nothing."""
    if isinstance(column, pl.Series) and (column.dtype.is_integer() or column.dtype.is_float()):
        return column.fill_nan(None) if column.dtype.is_float() else column
    texts = [text or None for text in texts_of(held_cells(column))]
    texts = column.spread(texts, None) if isinstance(column, Sparse) else texts
    try:
        written = pl.Series(texts, dtype=pl.String)
    except UnicodeError:
        written = pl.Series([text and _unicode(text) for text in texts], dtype=pl.String)
    if written.null_count() == len(written):
        return written
    rows = written.str.contains(r"^[^\pL\pN]").arg_true()  # no other can be a formula
    return written.scatter(rows, list(map(guard, written.gather(rows).to_list()))) if len(rows) else written


def _json_rows(table: Table) -> Iterator[str]:
    for record in table.records(table.distinct_names()):
        try:
            yield _JSON.encode(record)
        except ValueError:
            yield _JSON.encode(_finite(record))


def _finite(cell: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(cell, dict):
        return {key: _finite(inner) for key, inner in cell.items()}
    if isinstance(cell, list):
        return [_finite(inner) for inner in cell]
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _write_json_lines(outline: Table, chunks: Iterable[Table], stream: IO[bytes]) -> None:
    for chunk in chunks:
        stream.write(b"\n".join([*map(_encoded, _json_rows(chunk)), b""]))


def _write_json(outline: Table, chunks: Iterable[Table], stream: IO[bytes]) -> None:
    stream.write(b"[")
    for i, row in enumerate(chain.from_iterable(map(_json_rows, chunks))):
        stream.write(_encoded(f",\n{row}" if i else f"\n{row}"))
    stream.write(b"\n]\n")


def _write_parquet(outline: Table, chunks: Iterable[Table], stream: IO[bytes]) -> None:
    names = replace(outline, names=list(map(_unicode, outline.names))).distinct_names()
    types = list(map(_type_of, outline.columns))
    frames = (pl.DataFrame(dict(zip(names, map(_series, chunk.columns, types), strict=True))) for chunk in chunks)
    write_parquet(frames, dict(zip(names, types, strict=True)), stream, _rows_at_once(outline))


def frame_of(table: Table) -> pl.DataFrame:
    """With the types that a Parquet file of it would have."""
    return pl.DataFrame(
        {
            name: _series(column, _type_of(column))
            for name, column in zip(table.distinct_names(), table.columns, strict=True)
        }
    )


def _type_of(column: Column) -> Any:
    if isinstance(column, pl.Series):
        return column.dtype
    column = held_cells(column)
    kinds = {type(cell) for cell in column if cell is not None}
    largest = max((abs(cell) for cell in column if type(cell) is int), default=0)
    if kinds == {bool}:
        return pl.Boolean
    if kinds == {date}:
        return pl.Date
    if kinds == {int} and largest < 2**63:
        return pl.Int64
    return pl.Float64 if kinds in ({float}, {int, float}) and largest < 2**53 else pl.String


def _series(column: Column, kind: Any) -> pl.Series:
    if isinstance(column, pl.Series):
        return column
    values = held_cells(column)
    if kind == pl.String:
        values = [None if cell is None else _unicode(cell) for cell in values]
    return pl.Series(column.spread(values, None) if isinstance(column, Sparse) else values, dtype=kind)


def _write_workbook(outline: Table, chunks: Iterable[Table], stream: IO[bytes]) -> None:
    import xlsxwriter  # slow to import
    from xlsxwriter.exceptions import FileCreateError

    def rows() -> Iterator[dict[int, Any]]:
        yield dict(enumerate(outline.names))
        for chunk in chunks:
            _check_fits_workbook(chunk, len(chunk))
            yield from chunk.records(range(len(chunk.names)))

    with TemporaryDirectory() as scratch:  # XlsxWriter would leave its rows behind after a fault
        workbook = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch})
        sheet = workbook.add_worksheet("posts")
        sheet.freeze_panes(1, 0)
        looks = {kind: workbook.add_format({"num_format": look}) for kind, look in _XLSX_DATES.items()}
        for i, row in enumerate(rows()):
            for j, cell in row.items():
                if type(cell) in (int, float) and abs(cell) < _XLSX_EXACT_NUMBERS:
                    sheet.write_number(i, j, cell)
                elif type(cell) is bool:
                    sheet.write_boolean(i, j, cell)
                elif type(cell) in looks and _is_workbook_date(cell):
                    sheet.write_datetime(i, j, cell, looks[type(cell)])
                elif text := _unicode(cell):
                    sheet.write_string(i, j, text)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError inside it


def _is_workbook_date(cell: Any) -> bool:
    """A workbook knows no time zones, and no day before March 1900."""
    return getattr(cell, "tzinfo", None) is None and (isinstance(cell, time) or cell.year > 1900)


def _unicode(cell: Any) -> str:
    text = as_text(cell)
    return text if text.isascii() else _encoded(text).decode()


_WRITERS: dict[str, Callable[[Table, Iterable[Table], IO[bytes]], None]] = {
    ".csv": partial(_write_delimited, delimiter=","),
    ".tsv": partial(_write_delimited, delimiter="\t"),
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".json": _write_json,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
