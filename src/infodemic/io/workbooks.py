"""XLSX: finding the sheet that holds the posts."""

import logging
import re
import zipfile
from functools import partial
from typing import IO

import fastexcel
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from infodemic.errors import InputError, listing
from infodemic.io import limits
from infodemic.io.headers import header_row, tables_from_rows
from infodemic.io.options import ReadOptions
from infodemic.io.table import CHUNK_SIZE, Chunks

log = logging.getLogger(__name__)

_LONG_NUMBER = re.compile(rb"<v>(?:\d{17,}|\d\.\d+[eE]\+?1[6-9])</v>")
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]{1,3})(\d{1,7})["'][^>/]*>""")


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
    workbook = fastexcel.read_excel(stream.read())
    names = workbook.sheet_names
    if options.sheet is not None:
        names = [name for name in names if name.strip().casefold() == options.sheet.strip().casefold()]
        if not names:
            raise InputError(f"{origin} has no sheet {options.sheet!r}. It has {listing(workbook.sheet_names)}.")
    sheets = {}
    for name in names:
        frame = workbook.load_sheet(name, header_row=None, dtypes="string").to_polars()
        if len(frame):
            sheets[name] = [[cell or "" for cell in row] for row in frame.iter_rows()]
    sheets = {name: grid for name, grid in sheets.items() if header_row(grid, options) is not None} or sheets
    if len(sheets) > 1:
        raise InputError(f"{origin}: expected one sheet of posts, but found {listing(sheets)}. Choose with --sheet.")
    grid = next(iter(sheets.values()), [])
    return tables_from_rows(lambda: iter(grid), options, origin, from_spreadsheet=True)


def _check_sheet(sheet: IO[bytes], origin: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in a far corner can ask for hundreds of gigabytes."""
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
