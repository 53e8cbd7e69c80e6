"""XLSX: finding the sheet that holds the posts."""

import logging
import re
import zipfile
from dataclasses import replace
from functools import partial
from typing import IO, Any

from python_calamine import CalamineWorkbook

from infodemic.errors import InputError, listing
from infodemic.records import limits
from infodemic.records.table import CHUNK_SIZE, Chunks, Table
from infodemic.sources.files.headers import header_row, tables_from_rows
from infodemic.sources.options import ReadOptions

log = logging.getLogger(__name__)

_LONG_NUMBER = re.compile(rb"<v>(?:\d{17,}|\d\.\d+[eE]\+?1[6-9])</v>")
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,7})["'][^>/]*>""")


class _Typed(str):
    """A number, a date or a truth value, which passes for text while the header is looked for."""

    value: Any

    def __new__(cls, value: Any) -> "_Typed":
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:  # a workbook has only floats
            value = int(value)
        cell = super().__new__(cls, value)
        cell.value = value
        return cell


def read_workbook(stream: IO[bytes], options: ReadOptions, origin: str) -> Chunks:
    with zipfile.ZipFile(stream) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"{origin} unpacks to over {limits.MAX_UNPACKED_BYTES >> 20:,} MB, the limit. Save it as CSV."
            )
        for part in archive.namelist():
            if "worksheets/" in part and part.endswith(".xml"):
                with archive.open(part) as sheet:
                    _check_sheet(sheet, origin)
    stream.seek(0)
    workbook = CalamineWorkbook.from_filelike(stream)
    names = workbook.sheet_names
    if options.sheet is not None:
        names = [name for name in names if name.strip().casefold() == options.sheet.strip().casefold()]
        if not names:
            raise InputError(f"{origin} has no sheet {options.sheet!r}. It has {listing(workbook.sheet_names)}.")
    sheets = {}
    for name in names:
        if rows := workbook.get_sheet_by_name(name, load_merged_cells=False).to_python():
            sheets[name] = [[cell if isinstance(cell, str) else _Typed(cell) for cell in row] for row in rows]
    sheets = {name: grid for name, grid in sheets.items() if header_row(grid, options) is not None} or sheets
    if len(sheets) > 1:
        raise InputError(f"{origin}: expected one sheet of posts, but found {listing(sheets)}. Choose with --sheet.")
    grid = next(iter(sheets.values()), [])
    tables = tables_from_rows(lambda: iter(grid), options, origin, from_spreadsheet=True)
    return lambda: map(_with_types, tables())


def _with_types(table: Table) -> Table:
    columns: list[Any] = [[cell.value if isinstance(cell, _Typed) else cell for cell in c] for c in table.columns]
    # Among numbers or dates, an empty cell is a missing one and not an empty text.
    columns = [c if set(map(type, c)) == {str} else [None if cell == "" else cell for cell in c] for c in columns]
    return replace(table, names=list(map(str, table.names)), columns=columns)


def _check_sheet(sheet: IO[bytes], origin: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in a far corner can ask for hundreds of gigabytes."""
    from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell  # slow to import

    rows, columns, tail, rounded = 0, 0, b"", False
    for block in iter(partial(sheet.read, CHUNK_SIZE), b""):
        if found := _FILLED_CELL.findall(tail + block):
            letters, numbers = map(set, zip(*found, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *(xl_cell_to_rowcol(f"{name.decode()}1")[1] + 1 for name in letters))
        rounded = rounded or bool(_LONG_NUMBER.search(block))
        tail = block[-200:]
    if rounded:
        log.warning("%s stores long ids as numbers, so the workbook itself has lost their last digits.", origin)
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"{origin}: a sheet may span {limits.MAX_SHEET_CELLS:,} cells, but one reaches to "
            f"{xl_rowcol_to_cell(rows - 1, columns - 1)}. Delete any stray cells, or save it as CSV."
        )
