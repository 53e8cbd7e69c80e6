"""Finding the header of a sheet or a delimited file."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from infodemic.errors import InputError, listing
from infodemic.records.table import Chunks
from infodemic.sources.columns import ID, LABEL, TEXT, plain
from infodemic.sources.files.rows import Asides, filled, tables_under
from infodemic.sources.options import ReadOptions

log = logging.getLogger(__name__)

HEADER_SEARCH_ROWS = 50
"""A title may have this many rows. Set by eye."""

Rows = Callable[[], Iterator[list[str]]]
"""Each call starts again from the top."""


def header_row(grid: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Return the first row that names a known column and has only a title above it."""
    top = grid[:HEADER_SEARCH_ROWS]
    chosen = {plain(name) for name in (*options.text_column, *options.label_column) if not name.isdecimal()}
    rows = [row for row in range(len(top)) if filled(top[row])]

    def names_a_column(row: int) -> bool:
        """A name that other rows hold in the same place, such as 'post' under 'type', is a value."""
        if options.no_header and any(cell.isdecimal() for cell in top[row]):
            return False
        others = [other for other in top if other != top[row]]
        most_repeats = 1 if row == rows[0] and not options.no_header else 0  # a post may say "text"
        return any(
            (plain(cell) in {*chosen, "label"} or TEXT.rank(cell) is not None or ID.rank(cell) is not None)
            and sum(list(other[column : column + 1]) == [cell] for other in others) <= most_repeats
            for column, cell in enumerate(top[row])
        )

    def under_a_title(row: int) -> bool:
        """Title lines are narrower than the header, are set off by an empty row, or stand above two known names."""
        above = [other for other in rows if other < row]
        narrower = all(filled(top[other]) < max(2, filled(top[row])) for other in above)
        plainly = sum(any(role.rank(cell) is not None for cell in top[row]) for role in (TEXT, LABEL, ID)) > 1
        return not above or (not options.no_header and (above[-1] < row - 1 or narrower or plainly))

    found = [row for row in rows if names_a_column(row) and under_a_title(row)]
    if wide := [row for row in found if filled(top[row]) > 1]:
        return wide[0]
    # With one column, "Tweets" may be the title above "text". Further down, "text" is a post.
    found = [row for row in found if row in rows[:3]]
    if not found:
        return None
    best = min(found, key=lambda row: plain("".join(top[row])) not in {*chosen, "text"})
    widths = [len(top[row]) for row in rows if row > best]
    titles_a_table = (
        len(widths) > 2 and len(set(widths)) == 1 and min(filled(top[row]) for row in rows if row > best) > 1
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
            widths = [min(filled(row), 2) for row in top]
            start = widths.index(max(widths)) if widths else 0
            if top and start == 0 and _may_be_a_post(top[0], options):
                raise InputError(
                    f"{origin}: cannot tell whether {listing(top[start], 4)} is a header or a post. If it is a header, "
                    "give --text-column its name and not its number; if it is a post, add --no-header."
                )
        names, first = (top[start] if top else []), start + 1
    if any(map(filled, top[: max(first - 1, 0)])):
        log.info("%s: the header is row %d. What stands above it is taken as a title.", origin, first)
    asides = Asides(names, top[first:], options.text_column, origin) if len(names) > 1 else None
    return lambda: (
        replace(table, from_spreadsheet=from_spreadsheet)
        for table in tables_under(names, islice(rows(), first, None), first + 1, origin, asides)
    )


def _may_be_a_post(row: list[str], options: ReadOptions) -> bool:
    """Whether a first row, of no known names and with its text column given by number, reads like data."""
    chosen = [row[int(n) - 1] for n in options.text_column if n.isdecimal() and 0 < int(n) <= len(row)]
    numbered = all(cell == str(i) for i, cell in enumerate(row))  # as pandas names columns
    return bool(chosen) and not numbered and (" " in chosen[0].strip() or any(map(str.isdecimal, row)))
