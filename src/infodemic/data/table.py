"""A file's rows as they were given, so that they can be written out again unchanged."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

Column = list[Any] | pl.Series
"""A series comes from Parquet or polars, and keeps its type for Parquet output."""


@dataclass(frozen=True)
class Table:
    names: list[str]
    """May repeat or be empty, as in a spreadsheet."""
    columns: list[Column]
    from_spreadsheet: bool = False
    """Saved by Excel, which reads UTF-8 back correctly only after a byte-order mark."""

    @classmethod
    def from_records(cls, records: Sequence[Mapping[Any, Any]]) -> "Table":
        keys = list(dict.fromkeys(key for record in records for key in record))
        return cls([str(key) for key in keys], [[record.get(key) for record in records] for key in keys])

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> "Table":
        return cls(frame.columns, list(frame.get_columns()))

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

    def fields(self) -> list[tuple[str, list[Any]]]:
        """Return the columns, then the fields of nested objects under dotted names."""
        found = [(name, cells(column)) for name, column in zip(self.names, self.columns, strict=True)]
        for name, values in found:  # grows as it goes, one level of nesting after another
            for key in dict.fromkeys(key for value in values if isinstance(value, dict) for key in value):
                found.append((f"{name}.{key}", [v.get(key) if isinstance(v, dict) else None for v in values]))
        return found


def cells(column: Column) -> list[Any]:
    return column.to_list() if isinstance(column, pl.Series) else column


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell)
