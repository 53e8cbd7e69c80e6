"""From a list, a dict of columns or a data frame to a table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import polars as pl

from infodemic.errors import InputError, listing
from infodemic.records.table import Table
from infodemic.sources.labels import spelling
from infodemic.sources.options import ReadOptions


def table_of(data: Any, options: ReadOptions) -> Table:
    if isinstance(data, pl.DataFrame):
        return Table.from_frame(data)
    if hasattr(data, "columns") and hasattr(data, "isna"):  # pandas, without importing it
        return Table([str(name) for name in data.columns], [_values(column) for _, column in data.items()])
    if isinstance(data, Mapping):
        columns = [_values(column) for column in data.values()]
        if len({len(column) for column in columns}) > 1:
            raise InputError(f"Expected columns of one length, but found {listing(map(len, columns))}.")
        return Table([str(name) for name in data], list(columns))
    items = _values(data)
    table = Table.from_records(list(map(_record, items)))
    return replace(table, names=["text", "is_misinfo"]) if _are_numbered_pairs(items, options) else table


def _are_numbered_pairs(items: list[Any], options: ReadOptions) -> bool:
    """In (text, 1), 1 is misinformation, as everywhere in the library, unless the caller says what 1 or 0 means."""
    if options.label_column or {"0", "1"} & set(map(spelling, (*options.misinfo_value, *options.reliable_value))):
        return False
    labels = [item[1] if isinstance(item, tuple | list) else "" for item in items]
    return bool(labels) and all(label is None or isinstance(label, Real) for label in labels)


def _values(column: Any) -> list[Any]:
    if hasattr(column, "isna"):
        return [None if missing else cell for cell, missing in zip(column.tolist(), column.isna(), strict=True)]
    if isinstance(column, str | bytes) or not isinstance(column, Iterable):
        raise InputError(f"Expected a path, a list of posts or a data frame, but found {type(column).__name__}.")
    return list(column)


def _record(item: Any) -> Mapping[Any, Any]:
    if isinstance(item, Mapping):
        return item
    if isinstance(item, tuple | list):
        if len(item) != 2:
            raise InputError(f"Expected (text, label) pairs, but found an item with {len(item)} parts.")
        return {"text": item[0], "label": item[1]}
    return {"text": item}


def is_frame(data: object) -> bool:
    """Whether it is a polars or pandas frame, which a verb gives back as one."""
    return isinstance(data, pl.DataFrame) or (hasattr(data, "columns") and hasattr(data, "assign"))


def frame_with(frame: Any, renamed: dict[str, str], columns: Iterable[pl.Series]) -> Any:
    """Return a copy with more columns. It keeps its library, its types and its index."""
    if isinstance(frame, pl.DataFrame):
        return frame.rename(renamed).hstack(list(columns))
    return frame.rename(columns=renamed).assign(**{column.name: column.to_numpy() for column in columns})
