"""From a table to a file, in the format that its extension names."""

import csv
import json
import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from infodemic.data.formulas import guard
from infodemic.data.table import Column, Table, as_text
from infodemic.errors import InputError
from infodemic.files import whole_file

_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS, _XLSX_EXACT_NUMBERS = 1_048_575, 16_384, 32_767, 10**15


def write_table(table: Table, path: Path) -> None:
    check_writable(table, path)
    with whole_file(path) as draft:
        _WRITERS[path.suffix.lower()](table, draft)


def check_writable(table: Table, path: Path) -> None:
    """Refuse, before any slow work, an output that could not hold the table whole."""
    suffix = path.suffix.lower()
    if suffix not in _WRITERS or path.is_dir():
        raise InputError(f"{path}: expected a file name ending in {', '.join(_WRITERS)}. Change --out.")
    if suffix != ".xlsx":
        return
    longest = max((len(as_text(cell)) for row in table.rows() for cell in row), default=0)
    if len(table) > _XLSX_ROWS or len(table.names) + 2 > _XLSX_COLUMNS or longest > _XLSX_CHARACTERS:
        raise InputError(
            f"{path}: a workbook holds {_XLSX_ROWS:,} rows and {_XLSX_CHARACTERS:,} characters in a cell, but there "
            f"are {len(table):,} rows and a cell of {longest:,}. Write .csv or .parquet instead."
        )


def _write_delimited(table: Table, path: Path, delimiter: str) -> None:
    encoding = "utf-8-sig" if table.from_spreadsheet else "utf-8"
    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream, delimiter=delimiter)
        writer.writerow(map(guard, table.names))
        writer.writerows([guard(as_text(cell)) for cell in row] for row in table.rows())


def _json_rows(table: Table) -> Iterator[str]:
    names = _distinct(table.names)
    for row in table.rows():
        yield json.dumps(_finite(dict(zip(names, row, strict=True))), ensure_ascii=False, default=as_text)


def _finite(cell: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(cell, dict):
        return {key: _finite(inner) for key, inner in cell.items()}
    if isinstance(cell, list):
        return [_finite(inner) for inner in cell]
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _write_json_lines(table: Table, path: Path) -> None:
    # backslashreplace writes half an emoji, as a cut-off post may end in, as its JSON escape.
    with path.open("w", encoding="utf-8", errors="backslashreplace") as stream:
        stream.writelines(row + "\n" for row in _json_rows(table))


def _write_json(table: Table, path: Path) -> None:
    path.write_text("[\n" + ",\n".join(_json_rows(table)) + "\n]\n", encoding="utf-8", errors="backslashreplace")


def _write_parquet(table: Table, path: Path) -> None:
    columns = dict(zip(_distinct(table.names), map(_series, table.columns), strict=True))
    with path.open("wb") as stream:
        pl.DataFrame(columns).write_parquet(stream)


def _series(column: Column) -> pl.Series:
    if isinstance(column, pl.Series):
        return column
    kinds = {type(cell) for cell in column if cell is not None}
    if kinds in ({bool}, {float}) or (kinds == {int} and all(abs(cell or 0) < 2**63 for cell in column)):
        return pl.Series(column)
    if kinds == {int, float} and all(abs(cell or 0) < 2**53 for cell in column):
        return pl.Series(column, dtype=pl.Float64)
    return pl.Series([None if cell is None else _unicode(cell) for cell in column], dtype=pl.String)


def _write_workbook(table: Table, path: Path) -> None:
    workbook = xlsxwriter.Workbook(path, {"constant_memory": True})
    sheet = workbook.add_worksheet("posts")
    sheet.freeze_panes(1, 0)
    for i, row in enumerate([table.names, *table.rows()]):
        for j, cell in enumerate(row):
            if type(cell) in (int, float) and abs(cell) < _XLSX_EXACT_NUMBERS:
                sheet.write_number(i, j, cell)
            elif text := _unicode(cell):
                sheet.write_string(i, j, text)
    try:
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError inside it


def _unicode(cell: Any) -> str:
    return as_text(cell).encode(errors="backslashreplace").decode()


def _distinct(names: list[str]) -> list[str]:
    """JSON and Parquet need a different name for each column."""
    result: list[str] = []
    for i, name in enumerate(names):
        while name in result:
            name = f"{name}_{i + 1}"
        result.append(name)
    return result


_WRITERS: dict[str, Callable[[Table, Path], None]] = {
    ".csv": partial(_write_delimited, delimiter=","),
    ".tsv": partial(_write_delimited, delimiter="\t"),
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".json": _write_json,
    ".parquet": _write_parquet,
    ".xlsx": _write_workbook,
}
