"""Finding the header of a sheet or a delimited file."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter

from infodemic.errors import InputError, listing
from infodemic.records.cells import Column
from infodemic.records.table import CHUNK_SIZE, WIDE, Chunks, Table
from infodemic.sources.columns import ID, LABEL, TEXT, plain
from infodemic.sources.options import ReadOptions

log = logging.getLogger(__name__)

HEADER_SEARCH_ROWS = 50
_ROWS_AT_ONCE, _ROW_OVERHEAD = 32, 50

Rows = Callable[[], Iterator[list[str]]]
"""Each call starts again from the top."""


def header_row(grid: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Return the first row that names a known column and has only a title above it."""
    top = grid[:HEADER_SEARCH_ROWS]
    chosen = {plain(name) for name in (*options.text_column, *options.label_column) if not name.isdecimal()}
    rows = [row for row in range(len(top)) if _filled(top[row])]

    def names_a_column(row: int) -> bool:
        """A name that other rows hold in the same place, such as 'post' under 'type', is a value."""
        if options.no_header and any(cell.isdecimal() for cell in top[row]):
            return False
        others = [other for other in top if other != top[row]]
        return any(
            (plain(cell) in {*chosen, "label"} or TEXT.rank(cell) is not None or ID.rank(cell) is not None)
            and sum(list(other[column : column + 1]) == [cell] for other in others)
            <= (row == rows[0] and not options.no_header)
            for column, cell in enumerate(top[row])
        )

    def under_a_title(row: int) -> bool:
        """Title lines are narrower than the header, are set off by an empty row, or stand above two known names."""
        above = [other for other in rows if other < row]
        narrower = all(_filled(top[other]) < max(2, _filled(top[row])) for other in above)
        plainly = sum(any(role.rank(cell) is not None for cell in top[row]) for role in (TEXT, LABEL, ID)) > 1
        return not above or (not options.no_header and (above[-1] < row - 1 or narrower or plainly))

    found = [row for row in rows if names_a_column(row) and under_a_title(row)]
    if wide := [row for row in found if _filled(top[row]) > 1]:
        return wide[0]
    # With one column, "Tweets" may be the title above "text". Further down, "text" is a post.
    found = [row for row in found if row in rows[:3]]
    if not found:
        return None
    best = min(found, key=lambda row: plain("".join(top[row])) not in {*chosen, "text"})
    widths = [len(top[row]) for row in rows if row > best]
    titles_a_table = (
        len(widths) > 2 and len(set(widths)) == 1 and min(_filled(top[row]) for row in rows if row > best) > 1
    )
    return None if titles_a_table and plain("".join(top[best])) not in {*chosen, "text"} else best


def tables_from_rows(rows: Rows, options: ReadOptions, origin: str, from_spreadsheet: bool) -> Chunks:
    """Split a sheet or a delimited file into its header and its rows."""
    top = list(islice(rows(), HEADER_SEARCH_ROWS))
    start = header_row(top, options)
    if start is None and options.no_header:
        names, first = [str(i + 1) for i in range(max(map(len, rows()), default=0))], 0
    else:
        if start is None:
            widths = [min(_filled(row), 2) for row in top]
            start = widths.index(max(widths)) if widths else 0
            if top and start == 0 and _may_be_a_post(top[0], options):
                raise InputError(
                    f"{origin}: cannot tell whether {listing(top[start], 4)} is a header or a post. If it is a header, "
                    "give --text-column its name and not its number; if it is a post, add --no-header."
                )
        names, first = (top[start] if top else []), start + 1
    if any(map(_filled, top[: max(first - 1, 0)])):
        log.info("%s: the header is row %d. What stands above it is taken as a title.", origin, first)
    return lambda: tables_under(names, islice(rows(), first, None), first + 1, origin, from_spreadsheet)


def _may_be_a_post(row: list[str], options: ReadOptions) -> bool:
    """Whether a first row, of no known names and with its text column given by number, reads like data."""
    chosen = [row[int(n) - 1] for n in options.text_column if n.isdecimal() and 0 < int(n) <= len(row)]
    numbered = all(cell == str(i) for i, cell in enumerate(row))  # as pandas names columns
    return bool(chosen) and not numbered and (" " in chosen[0].strip() or any(map(str.isdecimal, row)))


def tables_under(
    names: list[str], rows: Iterator[list[str]], number: int, origin: str, from_spreadsheet: bool = False
) -> Iterator[Table]:
    """`number` is that of the first of the rows, for messages."""
    width = len(names)
    for chunk in _chunks(_without_trailing_blanks(rows) if width == 1 else rows):
        if set(map(len, chunk)) != {width}:
            for i, row in enumerate(chunk):
                if _filled(row[width:]):
                    raise InputError(
                        f"{origin}, row {number + i}: expected {width} cells ({listing(names)}), but found {len(row)}. "
                        "Put double quotes around a post that holds the separator."
                    )
                chunk[i] = row[:width]
        number += len(chunk)
        if width > 1:  # with one column, an empty row is an empty post, and keeps its place
            chunk = [row for row in chunk if row and (row[0].strip() or _filled(row))]
            chunk = [row for row in chunk if row[-1] != names[-1] or not _repeats(names, row)]
        if chunk:
            yield Table(list(names), _columns(chunk, width), from_spreadsheet)


def _columns(rows: list[list[str]], width: int) -> list[Column]:
    """Short rows are filled up, unless that would more than double the cells of a wide table."""
    if set(map(len, rows)) != {width}:
        if width > WIDE and 2 * sum(map(len, rows)) < width * len(rows):
            table = Table.from_records([dict(enumerate(row)) for row in rows])
            return table.with_names(list(map(str, range(width)))).columns
        rows = [row + [""] * (width - len(row)) for row in rows]
    return [list(map(itemgetter(i), rows)) for i in range(width)]


def _repeats(names: list[str], row: list[str]) -> bool:
    """Whether a row is the header again, as in files that were joined, each perhaps with its byte-order mark."""
    if names[-1] == str(len(names)):  # without a header, the names are numbers
        return False
    return row[1:] == names[1:] and plain(row[0]) == plain(names[0])


def _chunks(rows: Iterator[list[str]]) -> Iterator[list[list[str]]]:
    chunk: list[list[str]] = []
    size = 0
    while part := list(islice(rows, _ROWS_AT_ONCE)):
        chunk += part
        size += sum(map(len, chain.from_iterable(part))) + sum(map(len, part)) + _ROW_OVERHEAD * len(part)
        if size >= CHUNK_SIZE:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _without_trailing_blanks(rows: Iterator[list[str]]) -> Iterator[list[str]]:
    blanks = 0
    for row in rows:
        if row:
            yield from ([] for _ in range(blanks))
            yield row
        blanks = 0 if row else blanks + 1


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
