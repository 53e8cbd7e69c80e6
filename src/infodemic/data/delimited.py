"""CSV, TSV and TXT, from their text."""

import csv
import io
import re
from dataclasses import replace

import clevercsv

from infodemic.data.columns import HEADER_SEARCH_ROWS, header_row, table_from_grid
from infodemic.data.formulas import unguard
from infodemic.data.options import ReadOptions
from infodemic.data.table import Table
from infodemic.errors import InputError

_LINE_END = re.compile(r"\r\n|\r|\n")  # str.splitlines also splits at characters that posts hold
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_SNIFFED_CHARACTERS = 30_000


def parse_csv(text: str, options: ReadOptions, origin: str) -> Table:
    dialect = clevercsv.Sniffer().sniff(text[:_SNIFFED_CHARACTERS], delimiters=[",", ";", "\t", "|"])
    return _parse(text, (dialect and dialect.delimiter) or ",", options, origin)


def parse_tsv(text: str, options: ReadOptions, origin: str) -> Table:
    return _parse(text, "\t", options, origin)


def parse_txt(text: str, options: ReadOptions, origin: str) -> Table:
    """A post on each line, unless it has a header with tabs, as Excel's "Unicode text" has."""
    lines = _LINE_END.split(text.rstrip("\r\n")) if text.strip() else []
    top = [line.split("\t") for line in lines[:HEADER_SEARCH_ROWS]]
    header = header_row(top, options)
    if header is not None and len(top[header]) > 1:
        return parse_tsv(text, options, origin)
    return Table(["text"], [lines])


def _parse(text: str, delimiter: str, options: ReadOptions, origin: str) -> Table:
    lines = [line.split(delimiter) for line in _LINE_END.split(text)]
    header = header_row(lines, options)
    if header is not None and len(lines[header]) == 1 and _is_one_name(lines[header][0]):
        grid = _one_column(text)
    elif delimiter == "\t" and len(widths := {len(line) for line in lines[header:] if any(line)}) == 1 != max(widths):
        # Every line is a whole row, so a stray quote cannot be the start of a cell of several lines.
        grid = [[_unquote(cell) for cell in line] for line in lines]
    else:
        grid = _quoted_rows(text, delimiter, origin)
    table = table_from_grid([[unguard(cell) for cell in row] for row in grid], options, origin, False)
    return replace(table, from_spreadsheet=delimiter == ";")


def _is_one_name(cell: str) -> bool:
    return not re.search(r"[,;\t|]", cell)


def _one_column(text: str) -> list[list[str]]:
    """With a single column, a separator is part of the post, quoted or not."""
    cell = re.compile(rf"(?:({_QUOTED.pattern})|([^\r\n]*))(?:{_LINE_END.pattern}|\Z)")
    return [[_unquote(found[1] or found[2])] if found[1] or found[2] else [] for found in cell.finditer(text)]


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _quoted_rows(text: str, delimiter: str, origin: str) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    spaced = re.match(rf"[^\r\n]*{re.escape(delimiter)} ", text) is not None and delimiter != "\t"
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    rows, line = [], 0
    try:
        for row in reader:
            rows.append(row)
            line = reader.line_num
    except csv.Error:
        raise InputError(
            f'{origin}, line {line + 1}: a cell opens with a double quote (") that does not close at its end. '
            "Put quotes around the whole cell, and double those inside it."
        ) from None
    return rows
