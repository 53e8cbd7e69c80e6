"""A file's rows as they were given, so that they can be written out again unchanged."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import polars as pl

from infodemic.errors import InputError
from infodemic.records.cells import Column, cells, decoded
from infodemic.records.limits import MAX_COLUMNS

CHUNK_SIZE = 1 << 20
"""About how many characters of a file are held at a time."""
_MOST_NESTED_KEYS = 500


@dataclass(frozen=True)
class Table:
    names: list[str]
    """May repeat or be empty, as in a spreadsheet."""
    columns: list[Column]
    from_spreadsheet: bool = False
    """Saved by Excel, which reads UTF-8 back correctly only after a byte-order mark."""

    @classmethod
    def from_records(cls, records: Sequence[Mapping[Any, Any]]) -> "Table":
        keys = _few_enough(list(dict.fromkeys(chain.from_iterable(records))))
        return cls([str(key) for key in keys], [[record.get(key) for record in records] for key in keys])

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> "Table":
        return cls(frame.columns, list(frame.get_columns()))

    @classmethod
    def joined(cls, parts: Sequence["Table"]) -> "Table":
        """One after another. Chunks of JSON may each have columns that the others lack."""
        if len(parts) < 2:
            return parts[0] if parts else cls([], [])
        names = parts[0].names
        if any(part.names != names for part in parts):
            names = _few_enough(list(dict.fromkeys(name for part in parts for name in part.names)))
        columns = [
            pl.concat(pieces) if isinstance(pieces[0], pl.Series) else list(chain.from_iterable(pieces))
            for pieces in zip(*(part.with_names(names).columns for part in parts), strict=True)
        ]
        return cls(names, list(columns), parts[0].from_spreadsheet)

    def with_names(self, names: list[str]) -> "Table":
        """Put the columns in this order, with empty ones for those that it lacks."""
        if names == self.names:
            return self
        own = dict(zip(self.names, self.columns, strict=True))
        return replace(self, names=names, columns=[own.get(name, [None] * len(self)) for name in names])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self) -> Iterable[tuple[Any, ...]]:
        return zip(*map(cells, self.columns), strict=True)

    def take(self, rows: list[int]) -> "Table":
        taken = [c.gather(rows) if isinstance(c, pl.Series) else [c[i] for i in rows] for c in self.columns]
        return replace(self, columns=taken)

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
            if not (column.dtype == pl.Struct if isinstance(column, pl.Series) else dict in set(map(type, column))):
                continue
            values = cells(column)
            keys = dict.fromkeys(key for value in values if isinstance(value, dict) for key in value)
            if len(keys) <= _MOST_NESTED_KEYS:  # more are data, such as the ids of those who liked a post
                found += [(f"{name}.{k}", [v.get(k) if isinstance(v, dict) else None for v in values]) for k in keys]
        return found


Chunks = Callable[[], Iterator[Table]]
"""A file's rows, part after part. Each call starts again from the top."""
Blocks = Callable[[], Iterator[str]]
"""Likewise its text, in whole lines."""


def _objects(name: str, column: Column) -> Column:
    """JSON that was saved as CSV has its nested objects as text."""
    if isinstance(column, pl.Series) or name.casefold().endswith("text"):
        return column
    if not all(cell is None or (isinstance(cell, str) and cell[:1] in ("{", "")) for cell in column):
        return column
    values = list(map(decoded, column))
    return values if all(isinstance(value, dict) or not value for value in values) else column


def _few_enough(names: list[Any]) -> list[Any]:
    if len(names) > MAX_COLUMNS:
        raise InputError(
            f"Posts may have {MAX_COLUMNS:,} different fields between them, and these have more. "
            "Give every post the same fields."
        )
    return names
