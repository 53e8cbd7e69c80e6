"""A few of a long file's rows that stand for all of it, so that every chunk is read and written the same way."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

import polars as pl

from infodemic.records.cells import Sparse, as_text, cells, held, held_cells, is_filled
from infodemic.records.table import Table
from infodemic.sources.columns import TEXT, chosen_columns, plain
from infodemic.sources.platforms import MARK_NAMES

_MOST_COMPARED = 30
"""Of the fields that may hold the text, this many of the likeliest are compared in pairs. Set by eye."""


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
