"""CSV, TSV and TXT, from their text, and the mark that keeps a cell of theirs from running as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, tee

from infodemic.errors import InputError
from infodemic.records.cells import Column, Sparse, held_cells
from infodemic.records.limits import MAX_POST_CHARACTERS, too_long
from infodemic.records.table import Blocks, Chunks, Table
from infodemic.sources.files.headers import HEADER_SEARCH_ROWS, Rows, header_row, tables_from_rows
from infodemic.sources.files.rows import tables_under
from infodemic.sources.options import ReadOptions
from infodemic.sources.platforms import whatsapp

_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_NO_DELIMITER = "\x1f"
_DELIMITERS = [",", ";", "\t", "|"]
_SNIFFED_CHARACTERS = 30_000
"""Set by eye."""
# Leading apostrophes count, so that text which already looks guarded comes back as it was.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?")


def parse_csv(blocks: Blocks, options: ReadOptions, origin: str) -> Chunks:
    sample = next(blocks(), "")[:_SNIFFED_CHARACTERS].replace("\0", " ")
    # Posts can be full of commas, so the choice is among the separators that give a header, if any does.
    present = [mark for mark in _DELIMITERS if mark in sample] or [","]
    fitting = [mark for mark in present if _header_width(sample, mark, options) > 1] or present
    return _parse(blocks, fitting[0] if len(fitting) == 1 else _sniffed(sample, fitting), options, origin)


def _sniffed(sample: str, delimiters: list[str]) -> str:
    import clevercsv  # slow to import, and seldom needed

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=delimiters)
    return (dialect and dialect.delimiter) or delimiters[0]


def parse_tsv(blocks: Blocks, options: ReadOptions, origin: str) -> Chunks:
    return _parse(blocks, "\t", options, origin) if "\t" in next(blocks(), "") else parse_csv(blocks, options, origin)


def parse_txt(blocks: Blocks, options: ReadOptions, origin: str) -> Chunks:
    """A post on each line, unless it is a WhatsApp chat, or has a header with tabs as Excel's "Unicode text" has."""
    if is_chat(_lines(blocks)):
        return lambda: tables_under(whatsapp.COLUMNS, whatsapp.messages(map(_bare, _lines(blocks))), 1, origin)
    if _header_width(next(blocks(), ""), "\t", options) > 1:
        return parse_tsv(blocks, options, origin)
    return lambda: tables_under(["text"], ([line] if line else [] for line in map(_bare, _lines(blocks))), 1, origin)


def is_chat(lines: Iterable[str]) -> bool:
    return whatsapp.is_chat(list(map(_bare, islice(lines, HEADER_SEARCH_ROWS))))


def _header_width(text: str, delimiter: str, options: ReadOptions) -> int:
    top = list(islice(_split(lambda: iter([text]), delimiter), HEADER_SEARCH_ROWS))
    header = header_row(top, options)
    return 0 if header is None else len(top[header])


def _parse(blocks: Blocks, delimiter: str, options: ReadOptions, origin: str) -> Chunks:
    tables = tables_from_rows(_rows(blocks, delimiter, options, origin), options, origin, delimiter == ";")
    return lambda: map(_unguarded, tables())


def _rows(blocks: Blocks, delimiter: str, options: ReadOptions, origin: str) -> Rows:
    """Choose what a double quote and a separator mean in this file."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_POST_CHARACTERS))
    top = list(islice(_split(blocks, delimiter), HEADER_SEARCH_ROWS))
    header = header_row(top, options)
    if (
        options.quotes != "plain"
        and header is not None
        and len(top[header]) == 1
        and not re.search(r"[,;\t|]", top[header][0])
    ):
        return partial(_one_column, blocks)
    width = len(top[header or 0]) if top else 0
    guessing = delimiter == "\t" and options.quotes == "auto" and width > 1
    # If every line is a whole row, a stray quote cannot be the start of a cell of several lines.
    if options.quotes == "plain" or (
        guessing and all(_is_row(line, width) for line in islice(_split(blocks, delimiter), header, None) if any(line))
    ):
        return lambda: ([_unquote(cell) for cell in line] for line in _split(blocks, delimiter))
    quoted = partial(_quoted_rows, blocks, delimiter, header or 0, origin, guessing)
    only_posts = header is None and options.no_header and options.text_column == ("1",)
    if only_posts and len({len(row) for row in quoted() if row}) > 1:
        return partial(_one_column, blocks)  # rows of unequal width are posts that hold the separator
    return quoted


def _is_row(line: list[str], width: int) -> bool:
    return len(line) >= width and not any(line[width:])


def _swallows_rows(row: list[str]) -> bool:
    """Whether the first and the last line of a TSV's quoted cell would each be a whole row without the quotes."""
    lines = "\t".join(row).split("\n")
    return len(lines) > 1 and lines[0].count("\t") == lines[-1].count("\t") == len(row) - 1 > 0


def _lines(blocks: Blocks) -> Iterator[str]:
    """With their ends. str.splitlines would also split at characters that posts hold."""
    return chain.from_iterable(io.StringIO(block, newline="") for block in blocks())


def _bare(line: str) -> str:
    return line.rstrip("\r\n")


def _split(blocks: Blocks, delimiter: str) -> Iterator[list[str]]:
    return (_bare(line).split(delimiter) for line in _lines(blocks))


def _one_column(blocks: Blocks) -> Iterator[list[str]]:
    """With a single column, a separator is part of the post, and so is a quote that does not close at a line's end."""
    return ([_NO_DELIMITER.join(row)] if row else [] for row in _lenient_rows(_lines(blocks), _NO_DELIMITER))


def _lenient_rows(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    """Read CSV, but take a line that is not valid CSV as one cell."""
    while True:
        lines, again = tee(lines)
        try:
            row = next(csv.reader(lines, delimiter=delimiter, strict=True), None)
        except csv.Error:
            lines, row = again, [_bare(next(again))]
        if row is None:
            return
        yield row


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _quoted_rows(blocks: Blocks, delimiter: str, title: int, origin: str, guessing: bool) -> Iterator[list[str]]:
    """`title` is the number of lines above the header, where a quote need not close."""
    lines = _lines(blocks)
    yield from _lenient_rows(islice(lines, title), delimiter)
    first = next(lines, "")
    spaced = f"{delimiter} " in first and delimiter != "\t"
    reader = csv.reader(chain([first], lines), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    line = title
    try:
        for row in reader:
            last = title + reader.line_num
            if guessing and last > line + 1 and _swallows_rows(row):
                raise InputError(
                    f"{origin}, lines {line + 1} to {last}: these are either one quoted cell, or rows with "
                    "stray double quotes. Say which, with --quotes enclose or --quotes plain."
                )
            yield row
            line = last
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"{origin}, line {line + 1}") from None
        raise InputError(
            f'{origin}, line {line + 1}: a cell opens with a double quote (") that does not close at its end. '
            "Put quotes around the whole cell, and double those inside it; if each line is a row, add --quotes plain."
        ) from None


def guard(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guard(cell[1:]) == cell else cell


def _unguarded(table: Table) -> Table:
    def unguarded(column: Column) -> Column:
        values = [_unguard(cell) if cell and cell[0] == "'" else cell for cell in held_cells(column)]
        return replace(column, values=values) if isinstance(column, Sparse) else values

    return replace(table, names=list(map(_unguard, table.names)), columns=list(map(unguarded, table.columns)))
