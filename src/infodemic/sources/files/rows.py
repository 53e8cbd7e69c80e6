"""From the rows under a header to tables, without the totals, notes and rules that people put among them."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from statistics import median_low

import numpy as np

from infodemic.errors import InputError, listing
from infodemic.records.cells import Column
from infodemic.records.table import CHUNK_SIZE, WIDE, Table
from infodemic.sources.columns import ID, TEXT, chosen_columns, plain
from infodemic.sources.reach import parse_counts

log = logging.getLogger(__name__)

_ROWS_AT_ONCE, _ROW_OVERHEAD = 32, 50
"""A chunk grows by this many rows, and a row counts as this many characters more than it has. Set by eye."""
_TOTAL = re.compile(
    r"\s*(?:(?:grand |sub-?)?totals?|sum|average|summe|gesamt|totaal|totale|итого|合计|总计|合計):?\s*", re.IGNORECASE
)
_NO_VALUE = re.compile(r"\s*(?:[-–—:=_]+|\([^\d()]*\))\s*")
"""A cell of a ruled line, or of a row of units."""
_COMMENT = ("# ", "// ", "```")
_LONGEST_ASIDE = len("grand totals: ")


class Asides:
    """Tells the rows that are no post. A row that could be one is kept, even if it has no text."""

    def __init__(self, names: list[str], top: list[list[str]], text_column: Sequence[str], origin: str) -> None:
        """`top` has the first rows under the header, which show what a post's row is like."""
        self._names, self._origin = names, origin
        self._top = [row for row in top if filled(row) > 1 and not _TOTAL.fullmatch(next(filter(str.strip, row)))]
        self._first_words = median_low([len(row[0].split()) for row in self._top] or [1])
        texts = chosen_columns(names, text_column) + [i for i, name in enumerate(names) if TEXT.rank(name) is not None]
        self._ids = [i for i, name in enumerate(names) if ID.rank(name) is not None]
        # With no text column that is known by name, any column may be one, unless the first plainly numbers the rows.
        is_numbered = 0 in self._ids or (self._top and all(row[0].strip().isdecimal() for row in self._top))
        self._texts = texts or ([] if is_numbered else list(range(len(names))))
        self._fullest = max(
            self._texts or range(1, len(names)), key=lambda i: sum(len(row[i]) for row in self._top if i < len(row))
        )
        self._has_reported = False

    def without(self, rows: list[list[str]]) -> list[list[str]]:
        """Leave out empty rows, the header where it comes again, totals, notes and ruled lines."""
        kept: list[list[str]] = []
        left_out: list[list[str]] = []
        width, last, fullest = len(self._names), self._names[-1], self._fullest
        for row in rows:
            # A quick test, which most rows pass: the column with most text has a sentence.
            is_whole = len(row) >= width and row[-1] != last and not row[0].startswith(_COMMENT)
            if is_whole and len(text := row[fullest]) > _LONGEST_ASIDE and text[0] not in " -:(":
                kept.append(row)
            elif (marked := [i for i, cell in enumerate(row) if cell.strip()]) and not self._is_header(row):
                is_aside = self._is_total(row, marked) or self._is_note(row, marked) or self._is_rule(row, marked)
                (left_out if is_aside else kept).append(row)
        if left_out and not self._has_reported:
            shown = listing((" ".join(filter(None, row)) for row in left_out), 3)
            log.info("%s: rows that hold a total or a note are left out, such as %s.", self._origin, shown)
            self._has_reported = True
        return kept

    def _is_header(self, row: list[str]) -> bool:
        """As in files that were joined, each perhaps with its byte-order mark."""
        if self._names[-1] == str(len(self._names)):  # without a header, the names are numbers
            return False
        return row[1:] == self._names[1:] and plain(row[0]) == plain(self._names[0])

    def _is_total(self, row: list[str], marked: list[int]) -> bool:
        """The word, and then only numbers. Where the word could be the post, one of them must add up the rows above."""
        first, *rest = marked
        if not _TOTAL.fullmatch(row[first]) or np.isnan(numbers := parse_counts([row[i] for i in rest])).any():
            return False
        if first not in self._texts:
            return set(rest).isdisjoint(self._texts)
        sums = [np.nansum(parse_counts([above[i] for above in self._top if i < len(above)])) for i in rest]
        return set(rest).isdisjoint(self._ids) and any(n >= total > 1 for n, total in zip(numbers, sums, strict=True))

    def _is_note(self, row: list[str], marked: list[int]) -> bool:
        """A comment, or a sentence on its own where the other rows have an id, a name or a date."""
        if 0 in self._texts:
            return False
        return row[0].startswith(_COMMENT) or (marked == [0] and len(row[0].split()) > self._first_words)

    def _is_rule(self, row: list[str], marked: list[int]) -> bool:
        is_ruled = len(marked) > 1 and all("--" in row[i] for i in marked)
        return all(_NO_VALUE.fullmatch(row[i]) for i in marked) and (is_ruled or set(marked).isdisjoint(self._texts))


def tables_under(
    names: list[str], rows: Iterator[list[str]], number: int, origin: str, asides: Asides | None = None
) -> Iterator[Table]:
    """`number` is that of the first of the rows, for messages."""
    width = len(names)
    for chunk in _chunks(_without_trailing_blanks(rows) if width == 1 else rows):
        for i, row in enumerate(chunk if max(map(len, chunk), default=0) > width else ()):
            if filled(row[width:]):
                raise InputError(
                    f"{origin}, row {number + i}: expected {width} cells ({listing(names)}), but found {len(row)}. "
                    "Put double quotes around a post that holds the separator."
                )
            chunk[i] = row[:width]
        number += len(chunk)
        if chunk := asides.without(chunk) if asides else chunk:
            yield Table(list(names), _columns(chunk, width))


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _columns(rows: list[list[str]], width: int) -> list[Column]:
    """Short rows are filled up, unless that would more than double the cells of a wide table."""
    if set(map(len, rows)) != {width}:
        if width > WIDE and 2 * sum(map(len, rows)) < width * len(rows):
            table = Table.from_records([dict(enumerate(row)) for row in rows])
            return table.with_names(list(map(str, range(width)))).columns
        rows = [row + [""] * (width - len(row)) for row in rows]
    return [list(map(itemgetter(i), rows)) for i in range(width)]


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
    """With one column, an empty row is an empty post, and keeps its place if another post follows."""
    blanks = 0
    for row in rows:
        if row and (row[0].strip() or filled(row)):
            yield from ([] for _ in range(blanks))
            yield row
            blanks = 0
        else:
            blanks += 1
