"""The posts of a long input, chunk by chunk.

A first pass finds an outline: a few rows that stand for all, so that every chunk is read and written the same way.
"""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import polars as pl

from infodemic.errors import InputError
from infodemic.records.cells import Sparse, as_text, cells, held, held_cells, is_filled
from infodemic.records.posts import Posts
from infodemic.records.table import Chunks, Table
from infodemic.sources.columns import TEXT, chosen_columns, plain
from infodemic.sources.platforms import MARK_NAMES
from infodemic.sources.texts import TextSource, read_texts

log = logging.getLogger(__name__)

_MOST_COMPARED = 30
"""Of the fields that may hold the text, this many of the likeliest are compared in pairs. Set by eye."""


@dataclass(frozen=True)
class PostStream:
    outline: Table
    """Rows that between them have every column, and every type of cell."""
    rows: int
    suffix: str
    chunks: Callable[[], Iterator[Posts]]
    may_have_images: bool = False
    """Whether its chunks say which image files their posts name."""

    def numbered(self) -> Iterator[tuple[slice, Posts]]:
        """Each chunk, with its place among the rows."""
        start = 0
        for chunk in self.chunks():
            yield slice(start, start := start + len(chunk.texts)), chunk


@dataclass
class ChunkReader:
    """Reads each chunk in the way that was chosen for the whole input."""

    chunks: Chunks
    outline: Table
    rows: int
    source: TextSource
    origin: str
    _has_reported: bool = False

    def __call__(self) -> Iterator[Posts]:
        done = empty = 0
        for chunk in self.chunks():
            if (done := done + len(chunk)) > self.rows or not set(chunk.names) <= set(self.outline.names):
                raise self._changed()
            table = chunk.with_names(self.outline.names)
            texts = read_texts(self.source, table, self.origin)
            empty += texts.count("")
            yield Posts(self.origin, table, texts)
        if done != self.rows:
            raise self._changed()
        if not self._has_reported:
            log.info("%s: rows with no text: %s.", self.origin, f"{empty:,}")
            self._has_reported = True

    def _changed(self) -> InputError:
        return InputError(f"{self.origin} changed while it was being read. Let it finish, or score a copy.")


def outline_of(chunks: Iterable[Table], text_column: Sequence[str]) -> tuple[Table, int]:
    """Return the first row with each trait that decides how texts are read or cells are written, and the row count."""
    seen: set[Hashable] = set()
    parts, count = [], 0
    for chunk in chunks:
        traits = dict(_sizes_and_types(chunk)) | dict(_text_traits(chunk, text_column, seen))
        if rows := {row for trait, row in traits.items() if trait not in seen}:
            parts.append(chunk.take(sorted(rows)))
        seen |= traits.keys()
        count += len(chunk)
    return Table.joined(parts), count


def _sizes_and_types(chunk: Table) -> Iterator[tuple[Hashable, int]]:
    if len(chunk):
        yield "any", 0
    for name, column in zip(chunk.names, chunk.columns, strict=True):
        if not isinstance(column, pl.Series):
            values = held_cells(column)
            rows = column.rows if isinstance(column, Sparse) else range(len(values))
            types = list(map(type, values))
            if not values:
                yield name, 0
            for kind in (found := set(types)):
                yield (name, kind), rows[types.index(kind)]
                if size := {int: abs, str: len}.get(kind):
                    own = values if len(found) == 1 else [cell for cell in values if type(cell) is kind]
                    largest = max(own, key=size)  # type: ignore[call-overload]
                    yield (name, kind, size(largest).bit_length()), rows[values.index(largest)]  # type: ignore[operator]


def _text_traits(chunk: Table, chosen: Sequence[str], seen: set[Hashable]) -> Iterator[tuple[Hashable, int]]:
    fields = chunk.fields()
    named = chosen_columns([name for name, _ in fields], chosen)
    usual = [i for i, (name, _) in enumerate(fields) if TEXT.rank(name.rpartition(".")[2]) is not None]
    candidates = {(fields[i][0], i if i < len(chunk.names) else None): cells(fields[i][1]) for i in [*named, *usual]}

    def first(
        trait: Hashable, column: Iterable[tuple[int, Any]], test: Callable[[Any], bool]
    ) -> Iterator[tuple[Hashable, int]]:
        if trait not in seen and (row := next((row for row, cell in column if test(cell)), None)) is not None:
            yield trait, row

    for name, column in fields:
        if (name, "mark") not in seen and not MARK_NAMES.isdisjoint(map(plain, name.split("."))):
            yield from first((name, "mark"), held(column), lambda cell: cell is not None)
    for key, values in candidates.items():
        yield from first((key, "present"), held(values), lambda cell: cell is not None)
        yield from first((key, "filled"), held(values), is_filled)
        if dict in set(map(type, held_cells(values))):
            yield from first((key, "object"), held(values), lambda cell: isinstance(cell, dict))
    for one, other in combinations(list(candidates)[:_MOST_COMPARED], 2):
        pairs = enumerate(zip(candidates[one], candidates[other], strict=True))
        yield from first((one, other), pairs, lambda pair: as_text(pair[0]) != as_text(pair[1]))
