"""The values in a column, and each as text that loses nothing."""

import ast
import json
import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import polars as pl


@dataclass(frozen=True, slots=True)
class Sparse(Sequence[Any]):
    """A column that few rows have, which reads like a list with None in the gaps and takes no room for them."""

    rows: list[int]
    """Ascending."""
    values: list[Any]
    length: int

    @classmethod
    def of(cls, filled: Sequence[tuple[int, Any]], length: int) -> "Sparse":
        return cls([row for row, _ in filled], [cell for _, cell in filled], length)

    def spread(self, values: Iterable[Any], gap: Any) -> list[Any]:
        """Return a full list, with `values` in the rows that the column holds."""
        full = [gap] * self.length
        for row, value in zip(self.rows, values, strict=True):
            full[row] = value
        return full

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Any]:
        return map(dict(zip(self.rows, self.values, strict=True)).get, range(self.length))

    def __getitem__(self, index: Any) -> Any:
        wanted = range(self.length)[index]
        if isinstance(wanted, int):
            return next(iter(self[wanted : wanted + 1]))
        if wanted.step != 1:
            return list(self)[index]
        inside = slice(bisect_left(self.rows, wanted.start), bisect_left(self.rows, wanted.stop))
        return Sparse([row - wanted.start for row in self.rows[inside]], self.values[inside], len(wanted))


Column = Sequence[Any] | pl.Series
"""A series comes from Parquet or polars, and keeps its type for Parquet output."""

_OPENINGS = ('{"', "{'", '["', "['", "[{", "[]", "{\n", "[\n")
_LONGEST_LITERAL = 100_000
"""Python's parser takes many times a text's size in memory. Set by eye."""
_UNITS_IN_A_DAY = {"ms": 86_400 * 10**3, "us": 86_400 * 10**6, "ns": 86_400 * 10**9}
_LAST_DAY = 90_000_000
"""From 1970. polars cannot name a later day, and databases use those to mean infinity."""


def cells(column: Column) -> Sequence[Any]:
    if not isinstance(column, pl.Series):
        return column
    if column.dtype == pl.Binary and _holds_uuids(values := column.to_list()):
        return [value and str(UUID(bytes=value)) for value in values]
    if column.dtype == pl.String or column.dtype.is_integer():
        return column.to_list()
    return column.to_frame("cell").select(_exact(pl.col("cell"), column.dtype)).to_series().to_list()


def held(column: Column) -> Iterable[tuple[int, Any]]:
    """Each cell with its row, apart from the gaps of a sparse column."""
    return zip(column.rows, column.values, strict=True) if isinstance(column, Sparse) else enumerate(cells(column))


def held_cells(column: Column) -> Sequence[Any]:
    return column.values if isinstance(column, Sparse) else cells(column)


def _exact(values: pl.Expr, kind: Any) -> pl.Expr:
    """Python's own types end at the year 9999 and at microseconds, and would add digits to a short float."""
    if kind == pl.Struct:
        return values.struct.with_fields(_exact(pl.field(f.name), f.dtype).alias(f.name) for f in kind.fields)
    if kind in (pl.List, pl.Array):
        return values.cast(pl.List(kind.inner)).list.eval(_exact(pl.element(), kind.inner))
    if kind in (pl.Date, pl.Datetime):
        return _calendar_text(values, kind)
    if kind == pl.Float32:
        return values.cast(pl.String).cast(pl.Float64)
    return values.cast(pl.String) if kind == pl.Decimal else values


def _calendar_text(values: pl.Expr, kind: Any) -> pl.Expr:
    days, form = values.to_physical(), "%Y-%m-%d"
    if kind == pl.Datetime:
        days, form = days / _UNITS_IN_A_DAY[kind.time_unit], form + " %H:%M:%S%.f" + ("%:z" if kind.time_zone else "")
        if (kind.time_zone or "").startswith(("+", "-")):  # polars cannot write a zone that is a bare offset
            values = values.dt.convert_time_zone("UTC")
    named = pl.when(days.is_between(-_LAST_DAY, _LAST_DAY)).then(values).dt.to_string(form)
    return named.fill_null(pl.when(days > 0).then(pl.lit("infinity")).when(days < 0).then(pl.lit("-infinity")))


def _holds_uuids(values: list[bytes | None]) -> bool:
    """polars reads Parquet's UUIDs as plain bytes."""
    filled = [value for value in values if value is not None]
    return all(len(value) == 16 for value in filled) and any(_as_words(value) is None for value in filled)


def _as_words(value: bytes) -> str | None:
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := value.decode()):
            return text
    return None


def texts_of(column: Column) -> list[str]:
    if isinstance(column, Sparse):
        return column.spread(map(as_text, column.values), "")
    values = cells(column)
    return values if isinstance(values, list) and set(map(type, values)) == {str} else list(map(as_text, values))


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        if (text := _as_words(cell)) is not None:
            return text
        return str(UUID(bytes=cell)) if len(cell) == 16 else cell.hex()
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=as_text)
    return str(cell)


def has_values(column: Column) -> bool:
    if isinstance(column, pl.Series):
        return column.null_count() < len(column)
    return any(cell is not None for cell in held_cells(column))


def is_filled(cell: Any) -> bool:
    return as_text(cell).strip() not in ("", "[]")


def decoded(cell: Any) -> Any:
    """Return the object or list that a CSV cell holds, as JSON or as pandas writes one. Other cells are unchanged."""
    if isinstance(cell, str) and cell.startswith(_OPENINGS):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return ast.literal_eval(cell[:_LONGEST_LITERAL])
    return cell
