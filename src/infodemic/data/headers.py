"""Finding the header of a sheet or a delimited file."""

import logging
from collections.abc import Sequence

from infodemic.data.columns import ID, TEXT, plain
from infodemic.data.options import ReadOptions
from infodemic.data.table import Table
from infodemic.errors import InputError, listing

log = logging.getLogger(__name__)

HEADER_SEARCH_ROWS = 50


def header_row(grid: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Return the first row that names a known column and has only a title above it."""
    top = grid[:HEADER_SEARCH_ROWS]
    chosen = {plain(name) for name in (*options.text_column, *options.label_column) if not name.isdecimal()}
    rows = [row for row in range(len(top)) if _filled(top[row])]

    def names_a_column(row: int) -> bool:
        """A name that other rows hold in the same place, such as 'post' under 'type', is a value."""
        others = [other for other in top if other != top[row]]
        return any(
            (plain(cell) in {*chosen, "label"} or TEXT.rank(cell) is not None or ID.rank(cell) is not None)
            and sum(list(other[column : column + 1]) == [cell] for other in others)
            <= (row == rows[0] and not options.no_header)
            for column, cell in enumerate(top[row])
        )

    def under_a_title(row: int) -> bool:
        """Title lines are narrower than the header, or are set off from it by an empty row."""
        above = [other for other in rows if other < row]
        narrower = all(_filled(top[other]) < max(2, _filled(top[row])) for other in above)
        return not above or (not options.no_header and (above[-1] < row - 1 or narrower))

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


def table_from_grid(grid: list[list[str]], options: ReadOptions, origin: str, from_spreadsheet: bool) -> Table:
    """Split a sheet or a delimited file into its header and its rows."""
    start = header_row(grid, options)
    if start is None and options.no_header:
        names, first = [str(i + 1) for i in range(max(map(len, grid), default=0))], 0
    else:
        if start is None:
            widths = [min(_filled(row), 2) for row in grid[:HEADER_SEARCH_ROWS]]
            start = widths.index(max(widths)) if widths else 0
        names, first = (grid[start] if grid else []), start + 1
    if above := sum(_filled(row) > 0 for row in grid[: max(first - 1, 0)]):
        log.info("%s: the header is row %d. The %d lines above it are taken as a title.", origin, first, above)
    rows = grid[first:]
    for number, row in enumerate(rows, first + 1):
        if _filled(row[len(names) :]):
            raise InputError(
                f"{origin}, row {number}: expected {len(names)} cells ({listing(names)}), but found {len(row)}. "
                "Put double quotes around a post that holds the separator."
            )
    if len(names) > 1:  # with one column, an empty row is an empty post, and keeps its place
        rows = [row for row in rows if _filled(row)]
    while rows and not rows[-1]:
        rows.pop()
    columns = [[row[i] if i < len(row) else "" for row in rows] for i in range(len(names))]
    return Table(list(names), list(columns), from_spreadsheet)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
