"""CSV, TSV and TXT, from their text."""

import csv
import io
import re
from dataclasses import replace

import clevercsv

from infodemic.data.formulas import unguard
from infodemic.data.headers import HEADER_SEARCH_ROWS, header_row, table_from_grid
from infodemic.data.options import ReadOptions
from infodemic.data.table import Table
from infodemic.errors import InputError

_LINE_END = re.compile(r"\r\n|\r|\n")  # str.splitlines also splits at characters that posts hold
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_DELIMITERS = [",", ";", "\t", "|"]
_SNIFFED_CHARACTERS = 30_000


def parse_csv(text: str, options: ReadOptions, origin: str) -> Table:
    sample = text[:_SNIFFED_CHARACTERS].replace("\0", " ")
    # Posts can be full of commas, so the choice is among the separators that give a header, if any does.
    fitting = [mark for mark in _DELIMITERS if _header_width(sample, mark, options) > 1] or _DELIMITERS
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=fitting) if len(fitting) > 1 else None
    return _parse(text, (dialect and dialect.delimiter) or fitting[0], options, origin)


def _header_width(text: str, delimiter: str, options: ReadOptions) -> int:
    top = [line.split(delimiter) for line in _LINE_END.split(text, HEADER_SEARCH_ROWS)[:HEADER_SEARCH_ROWS]]
    header = header_row(top, options)
    return 0 if header is None else len(top[header])


def parse_tsv(text: str, options: ReadOptions, origin: str) -> Table:
    return _parse(text, "\t", options, origin) if "\t" in text else parse_csv(text, options, origin)


def parse_txt(text: str, options: ReadOptions, origin: str) -> Table:
    """A post on each line, unless it has a header with tabs, as Excel's "Unicode text" has."""
    if _header_width(text, "\t", options) > 1:
        return parse_tsv(text, options, origin)
    return Table(["text"], [_LINE_END.split(text.rstrip("\r\n")) if text.strip() else []])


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
        if (
            header is None
            and options.no_header
            and options.text_column == ("1",)
            and len({len(row) for row in grid if row}) > 1
        ):
            grid = _one_column(text)  # rows of unequal width are posts that hold the separator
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
