"""A few of a long file's rows that stand for all of it, so that every chunk is read and written the same way."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations

from infodemic.records.cells import Column, as_text, cells, is_filled
from infodemic.records.table import Table
from infodemic.sources.columns import TEXT, chosen_columns, plain
from infodemic.sources.platforms import MARK_NAMES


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
        if isinstance(column, list):
            types = list(map(type, column))
            for kind in (found := set(types)):
                yield (name, kind), types.index(kind)
                if size := {int: abs, str: len}.get(kind):
                    own = column if len(found) == 1 else [cell for cell in column if type(cell) is kind]
                    largest = max(own, key=size)  # type: ignore[call-overload]
                    yield (name, kind, size(largest).bit_length()), column.index(largest)  # type: ignore[operator]


def _text_traits(chunk: Table, chosen: Sequence[str], seen: set[Hashable]) -> Iterator[tuple[Hashable, int]]:
    fields = chunk.fields()
    named = chosen_columns([name for name, _ in fields], chosen)
    candidates: dict[Hashable, Column] = {
        (name, i if i < len(chunk.names) else None): cells(column)
        for i, (name, column) in enumerate(fields)
        if i in named or TEXT.rank(name.rpartition(".")[2]) is not None
    }
    tests: dict[Hashable, Iterator[object]] = {
        (name, "mark"): (cell is not None for cell in cells(column))
        for name, column in fields
        if (name, "mark") not in seen and not MARK_NAMES.isdisjoint(map(plain, name.split(".")))
    }
    for key, values in candidates.items():
        tests[key, "present"] = (cell is not None for cell in values)
        tests[key, "filled"] = map(is_filled, values)
        if dict in set(map(type, values)):
            tests[key, "object"] = (isinstance(cell, dict) for cell in values)
    for one, other in combinations(candidates, 2):
        tests[one, other] = (as_text(a) != as_text(b) for a, b in zip(candidates[one], candidates[other], strict=True))
    for trait, results in tests.items():
        if trait not in seen and (row := next((i for i, result in enumerate(results) if result), None)) is not None:
            yield trait, row
