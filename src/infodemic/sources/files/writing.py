"""From a table to a file, in the format that its extension names."""

import csv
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
from infodemic.records.cells import Column, as_text, cells, texts_of
from infodemic.records.table import Table
from infodemic.sources.files.formulas import guard
from infodemic.sources.files.parquet import write_parquet

_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS, _XLSX_EXACT_NUMBERS = 1_048_575, 16_384, 32_767, 10**15
_XLSX_DATES = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}
_ROWS_AT_ONCE = 20_000
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False, default=as_text)


def write_table(table: Table, path: Path) -> None:
    check_writable(table, path)
    starts = range(0, len(table), _ROWS_AT_ONCE)
    write_chunks(
        table, (replace(table, columns=[c[i : i + _ROWS_AT_ONCE] for c in table.columns]) for i in starts), path
    )


def write_chunks(outline: Table, chunks: Iterable[Table], path: Path) -> None:
    """`outline` has the chunks' columns, and each type of cell that they hold."""
    with whole_file(path) as draft, draft.open("wb") as stream:
        _WRITERS[path.suffix.lower()](outline, chunks, stream)


def print_chunks(outline: Table, chunks: Iterable[Table], suffix: str) -> None:
    """Write to standard output: as the input was if that is lines of text, and else as CSV."""
    _WRITERS[suffix if suffix in (".tsv", ".json", ".jsonl", ".ndjson") else ".csv"](outline, chunks, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def check_writable(table: Table, path: Path, rows: int = 0) -> None:
    """Refuse, before any slow work, an output that could not hold the table, or `rows` like its own."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS or path.is_dir():
        raise InputError(f"{path}: expected a file name ending in {', '.join(_WRITERS)}. Change --out.")
    if suffix == ".xlsx":
        _check_fits_workbook(table, max(rows, len(table)))


def _check_fits_workbook(table: Table, rows: int) -> None:
    longest = max((len(text) for column in table.columns for text in texts_of(column)), default=0)
    if rows > _XLSX_ROWS or len(table.names) + 2 > _XLSX_COLUMNS or longest > _XLSX_CHARACTERS:
        raise InputError(
            f"--out: a workbook holds {_XLSX_ROWS:,} rows and {_XLSX_CHARACTERS:,} characters in a cell, but there "
            f"are {rows:,} rows and a cell of {longest:,}. Write .csv or .parquet instead."
        )


def _encoded(text: str) -> bytes:
    # backslashreplace writes half an emoji, as a cut-off post may end in, as its JSON escape.
    return text.encode(errors="backslashreplace")


def _write_delimited(outline: Table, chunks: Iterable[Table], stream: IO[bytes], delimiter: str) -> None:
    def write(rows: Iterable[Iterable[Any]]) -> None:
        csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
        stream.write(_encoded(text.getvalue()))

    stream.write(_encoded("\ufeff" * outline.from_spreadsheet))
    write([map(guard, outline.names)])
    for chunk in chunks:
        write(zip(*map(_delimited_cells, chunk.columns), strict=True))


def _delimited_cells(column: Column) -> Iterable[Any]:
    if isinstance(column, pl.Series) and (column.dtype.is_integer() or column.dtype.is_float()):
        return cells(column.fill_nan(None) if column.dtype.is_float() else column)
    return [text if text[:1].isalnum() else guard(text) for text in texts_of(column)]  # saves most calls


def _json_rows(table: Table) -> Iterator[str]:
    names = _distinct(table.names)
    for row in table.rows():
        record = dict(zip(names, row, strict=True))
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
        stream.write(_encoded("," * bool(i) + "\n" + row))
    stream.write(b"\n]\n")


def _write_parquet(outline: Table, chunks: Iterable[Table], stream: IO[bytes]) -> None:
    names, types = _distinct(list(map(_unicode, outline.names))), list(map(_type_of, outline.columns))
    frames = (pl.DataFrame(dict(zip(names, map(_series, chunk.columns, types), strict=True))) for chunk in chunks)
    write_parquet(frames, dict(zip(names, types, strict=True)), stream)


def _type_of(column: Column) -> Any:
    if isinstance(column, pl.Series):
        return column.dtype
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
    return pl.Series([None if c is None else _unicode(c) for c in column] if kind == pl.String else column, dtype=kind)


def _write_workbook(outline: Table, chunks: Iterable[Table], stream: IO[bytes]) -> None:
    import xlsxwriter  # slow to import
    from xlsxwriter.exceptions import FileCreateError

    def rows() -> Iterator[Iterable[Any]]:
        yield outline.names
        for chunk in chunks:
            _check_fits_workbook(chunk, len(chunk))
            yield from chunk.rows()

    with TemporaryDirectory() as scratch:  # XlsxWriter would leave its rows behind after a fault
        workbook = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch})
        sheet = workbook.add_worksheet("posts")
        sheet.freeze_panes(1, 0)
        looks = {kind: workbook.add_format({"num_format": look}) for kind, look in _XLSX_DATES.items()}
        for i, row in enumerate(rows()):
            for j, cell in enumerate(row):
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


def _distinct(names: list[str]) -> list[str]:
    """JSON and Parquet need a different name for each column."""
    result: list[str] = []
    for i, name in enumerate(names):
        while name in result:
            name = f"{name}_{i + 1}"
        result.append(name)
    return result


_WRITERS: dict[str, Callable[[Table, Iterable[Table], IO[bytes]], None]] = {
    ".csv": partial(_write_delimited, delimiter=","),
    ".tsv": partial(_write_delimited, delimiter="\t"),
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".json": _write_json,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
