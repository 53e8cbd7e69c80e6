"""Finding the header, and the text, label and id columns, by their usual names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from infodemic.data.options import ReadOptions
from infodemic.data.table import Table, as_text
from infodemic.errors import InputError, listing

HEADER_SEARCH_ROWS = 50

MISINFO_NAMES = "misinfo misinformation disinfo disinformation fake fakenews false rumor rumour hoax misleading"
RELIABLE_NAMES = "real reliable true genuine accurate credible"


def _flags(names: str) -> frozenset[str]:
    return frozenset(f"{prefix}{name}" for name in names.split() for prefix in ("", "is"))


MISINFO_FLAGS, RELIABLE_FLAGS = _flags(MISINFO_NAMES), _flags(RELIABLE_NAMES)
"""Names of yes/no columns that say what yes means."""


@dataclass(frozen=True)
class Role:
    name: str
    ranks: tuple[frozenset[str], ...]
    """Usual names, best first. Two columns of the best rank present are ambiguous."""

    def rank(self, column: str) -> int | None:
        return next((i for i, names in enumerate(self.ranks) if plain(column) in names), None)


def _ranks(*groups: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(group.split()) for group in groups)


TEXT = Role(
    "text",
    _ranks(
        "fulltext",
        "text",
        "tweettext posttext messagetext claimtext rawcontent",
        "tweet content body claim statement message post texts tweets posts claims selftext article sentence",
        "comment caption",
        "title headline",
    ),
)
LABEL = Role(
    "label",
    (
        frozenset({"label", "labels"}) | MISINFO_FLAGS | RELIABLE_FLAGS,
        *_ranks("verdict rating veracity class", "target"),
    ),
)
ID = Role("id", _ranks("idstr", "id", "postid tweetid statusid messageid claimid uuid"))
SAMPLED = Role("sampled", _ranks("sampled"))


def plain(name: str) -> str:
    """A name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def find_column(
    fields: Sequence[tuple[str, list[Any]]], role: Role, origin: str, chosen: Sequence[str] = ()
) -> tuple[str, list[str]] | None:
    """Return the name and cells of the column that the user chose, else of the one with a usual name."""
    found = chosen_columns([name for name, _ in fields], chosen) or find_usual(fields, role)
    if not found:
        return None
    candidates = [(fields[i][0], [as_text(cell) for cell in fields[i][1]]) for i in found]
    if any(values != candidates[0][1] for _, values in candidates[1:]):
        places = ", ".join(f"{fields[i][0]!r} (column {i + 1})" for i in found)
        raise InputError(
            f"{origin}: expected one {role.name} column, but found {places}. Choose with --{role.name}-column."
        )
    return candidates[0]


def chosen_columns(names: Sequence[str], chosen: Sequence[str]) -> list[int]:
    for choice in chosen:
        exact = [i for i, name in enumerate(names) if name == choice]
        if found := exact or [i for i, name in enumerate(names) if plain(name) and plain(name) == plain(choice)]:
            return found
        if choice.isdecimal() and 1 <= int(choice) <= len(names):
            return [int(choice) - 1]
    return []


def find_usual(fields: Sequence[tuple[str, list[Any]]], role: Role) -> list[int]:
    # A filled column beats an empty one, and an object's own field beats that of an object inside it.
    merits = {
        i: (not any(as_text(cell).strip() for cell in values), name.count("."), rank)
        for i, (name, values) in enumerate(fields)
        if (rank := role.rank(name.rsplit(".", 1)[-1])) is not None
        and not any(isinstance(cell, dict) for cell in values)
    }
    return [i for i, merit in merits.items() if merit == min(merits.values())]


def header_row(grid: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Return the first row that names a known column, passing over any title above it."""
    top = grid[:HEADER_SEARCH_ROWS]
    chosen = {plain(name) for name in (*options.text_column, *options.label_column) if not name.isdecimal()}

    def known(row: int) -> int:
        """Count the known names in a row. One that comes again below it is a value, such as 'fake'."""
        return sum(
            not any(other[column : column + 1] == [cell] and other != top[row] for other in top[row + 1 :])
            for column, cell in enumerate(top[row])
            if plain(cell) in chosen or TEXT.rank(cell) is not None or ID.rank(cell) is not None
        ) + sum(plain(cell) in ("label", "labels") for cell in top[row])

    counts = {row: count for row in range(len(top)) if (count := known(row))}
    # A title such as "Posts" or "Exported by,content" names fewer columns than the header does.
    return max(counts, key=lambda row: (counts[row], _filled(top[row]) > 1, -row), default=None)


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
