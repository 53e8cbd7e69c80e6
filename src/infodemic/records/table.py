"""A file's rows as they were given, so that they can be written out again unchanged."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import polars as pl

from infodemic.errors import InputError
from infodemic.records.cells import Column, Sparse, cells, decoded, held, held_cells
from infodemic.records.limits import MAX_COLUMNS

CHUNK_SIZE = 1 << 20
"""About how many characters of a file are held at a time. Set by eye."""
WIDE = 100
"""In a table of more columns, those that few rows have are sparse. Up to here, a row's gaps cost under a kilobyte."""
_RARE = 1 / 8
"""The share of rows below which a column is sparse. A held cell takes about 50 bytes, and a gap in a list 8."""
_MOST_NESTED_KEYS = 500
"""More keys in one object are data, such as the ids of those who liked a post. Set by eye."""
_OBJECTS = (dict, Mapping)
"""The test for a Mapping is slow, so a dict is tried first, and None not at all."""
_EMPTY: Mapping[Any, Any] = {}


@dataclass(frozen=True)
class Table:
    names: list[str]
    """May repeat or be empty, as in a spreadsheet."""
    columns: list[Column]
    from_spreadsheet: bool = False
    """Saved by Excel, which reads UTF-8 back correctly only after a byte-order mark."""

    @classmethod
    def from_records(cls, records: Sequence[Mapping[Any, Any]]) -> "Table":
        keys = dict.fromkeys(chain.from_iterable(records))
        _check_width(len(keys))
        if len(keys) > WIDE:
            return cls(list(map(str, keys)), _columns_of(records, Counter(chain.from_iterable(records)), True))
        return cls(list(map(str, keys)), [[record.get(key) for record in records] for key in keys])

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> "Table":
        return cls(frame.columns, list(frame.get_columns()))

    @classmethod
    def joined(cls, parts: Sequence["Table"]) -> "Table":
        """One after another. If the parts differ in their columns, those are joined by name."""
        if len(parts) < 2:
            return parts[0] if parts else cls([], [])
        are_alike = all(part.names == parts[0].names for part in parts)
        pieces: dict[Any, list[tuple[int, Column]]] = defaultdict(list)
        length = 0
        for part in parts:
            for key, column in (
                enumerate(part.columns) if are_alike else zip(part.distinct_names(), part.columns, strict=True)
            ):
                pieces[key].append((length, column))
            length += len(part)
        if not are_alike:
            _check_width(len(pieces))
        columns = [_joined(own, length, may_be_sparse=len(pieces) > WIDE) for own in pieces.values()]
        return cls(parts[0].names if are_alike else list(pieces), columns, parts[0].from_spreadsheet)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def distinct_names(self) -> list[str]:
        """A name that repeats gains its column's number."""
        names: dict[str, None] = {}
        for number, name in enumerate(self.names, 1):
            while name in names:
                name = f"{name}_{number}"
            names[name] = None
        return list(names)

    def rows(self) -> Iterable[tuple[Any, ...]]:
        return zip(*map(cells, self.columns), strict=True)

    def records(self, keys: Sequence[Any] | None = None) -> Iterable[dict[Any, Any]]:
        """Each row under the columns' names, or under `keys`. The gaps of sparse columns are left out."""
        keys = self.names if keys is None else keys
        if not any(isinstance(column, Sparse) for column in self.columns):
            return (dict(zip(keys, row, strict=True)) for row in self.rows())
        records: list[dict[Any, Any]] = [{} for _ in range(len(self))]
        for key, column in zip(keys, self.columns, strict=True):
            for row, cell in held(column):
                records[row][key] = cell
        return records

    def take(self, rows: list[int]) -> "Table":
        places = defaultdict(list)
        if any(isinstance(column, Sparse) for column in self.columns):
            for place, row in enumerate(rows):
                places[row].append(place)

        def taken(column: Column) -> Column:
            if isinstance(column, Sparse):
                moved = {place: cell for row, cell in held(column) for place in places.get(row, ())}
                return Sparse.of(sorted(moved.items()), len(rows))
            return column.gather(rows) if isinstance(column, pl.Series) else [column[row] for row in rows]

        return replace(self, columns=list(map(taken, self.columns)))

    def slices(self, rows: int) -> Iterator["Table"]:
        for start in range(0, len(self), rows):
            yield replace(self, columns=[column[start : start + rows] for column in self.columns])

    def with_names(self, names: list[str]) -> "Table":
        """Put the columns in this order, with empty ones for those that it lacks."""
        if names == self.names:
            return self
        own = dict(zip(self.names, self.columns, strict=True))
        empty: Column = Sparse.of([], len(self)) if len(names) > WIDE else [None] * len(self)
        return replace(self, names=names, columns=[own.get(name, empty) for name in names])

    def with_column(self, name: str, column: Column) -> "Table":
        """Add a last column, in place of any that has its name."""
        kept = [i for i, other in enumerate(self.names) if other != name]
        return replace(
            self,
            names=[*(self.names[i] for i in kept), name],
            columns=[*(self.columns[i] for i in kept), column],
        )

    def fields(self) -> list[tuple[str, Column]]:
        """Return the columns, then the fields of nested objects under dotted names."""
        found = [(name, _objects(name, column)) for name, column in zip(self.names, self.columns, strict=True)]
        for name, column in found:  # grows as it goes, one level of nesting after another
            if (
                column.dtype == pl.Struct
                if isinstance(column, pl.Series)
                else dict in set(map(type, held_cells(column)))
            ):
                objects = cells(column)
                counts = Counter(chain.from_iterable([cell for cell in held_cells(objects) if isinstance(cell, dict)]))
                if len(counts) <= _MOST_NESTED_KEYS:
                    inner = _columns_of(objects, counts, may_be_sparse=len(found) + len(counts) > WIDE)
                    found += zip((f"{name}.{key}" for key in counts), inner, strict=True)
        return found


Chunks = Callable[[], Iterator[Table]]
"""A file's rows, part after part. Each call starts again from the top."""
Blocks = Callable[[], Iterator[str]]
"""Likewise its text, in whole lines."""


def _columns_of(objects: Sequence[Any], counts: Counter[Any], may_be_sparse: bool) -> list[Column]:
    """Return a column for each key. `counts` says how many of the objects have it. Rows may hold other things too."""
    rare = {key: Sparse.of([], len(objects)) for key, n in counts.items() if may_be_sparse and n < _RARE * len(objects)}
    if rare:
        for row, one in held(objects):
            if one is not None and isinstance(one, _OBJECTS):
                for key in rare.keys() & one.keys():
                    rare[key].rows.append(row)
                    rare[key].values.append(one[key])
    if len(rare) < len(counts):
        objects = [one if one is not None and isinstance(one, _OBJECTS) else _EMPTY for one in objects]
    return [rare[key] if key in rare else [one.get(key) for one in objects] for key in counts]


def _joined(pieces: list[tuple[int, Column]], length: int, may_be_sparse: bool) -> Column:
    """Each piece comes with the row where it starts."""
    columns = [column for _, column in pieces]
    if sum(len(column) for column in columns if not isinstance(column, Sparse)) == length:
        series = [column for column in columns if isinstance(column, pl.Series)]
        if len(series) == len(columns) and all(one.dtype == series[0].dtype for one in series):
            return pl.concat(series)
        return list(chain.from_iterable(map(cells, columns)))
    filled = [(start + row, cell) for start, column in pieces for row, cell in held(column) if cell is not None]
    sparse = Sparse.of(filled, length)
    return sparse if may_be_sparse and len(filled) < _RARE * length else list(sparse)


def _objects(name: str, column: Column) -> Column:
    """JSON that was saved as CSV has its nested objects as text."""
    if isinstance(column, pl.Series) or name.casefold().endswith("text"):
        return column
    if not all(cell is None or (isinstance(cell, str) and cell[:1] in ("{", "")) for cell in held_cells(column)):
        return column
    values = list(map(decoded, held_cells(column)))
    if not all(isinstance(value, dict) or not value for value in values):
        return column
    return replace(column, values=values) if isinstance(column, Sparse) else values


def _check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"Posts may have {MAX_COLUMNS:,} different fields between them, and these have more. "
            "Give every post the same fields."
        )
