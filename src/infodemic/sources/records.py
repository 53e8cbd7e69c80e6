"""Reaching into a row as into a JSON object, also where a CSV file has flattened it or holds it as text."""

from collections.abc import Callable
from typing import Any

from infodemic.records.cells import as_text, decoded
from infodemic.records.table import Table
from infodemic.sources.columns import plain

Record = dict[str, Any]
Getter = Callable[[Record], Any]


def get(record: Any, *paths: str) -> Any:
    """Return the value at the first of these dotted paths that has one, else None."""
    for path in paths:
        value = record
        for key in path.split("."):
            if not (isinstance(value, dict) or isinstance(value := decoded(value), dict)):
                break
            value = value[key] if key in value else value.get(plain(key))
        else:
            if value is not None and value != "" and value == value:  # pandas has NaN for what is missing
                return value
    return None


def field(*paths: str) -> Getter:
    return lambda record: get(record, *paths)


def text_at(record: Any, *paths: str) -> str:
    return as_text(get(record, *paths))


def list_at(record: Any, *paths: str) -> list[Any]:
    value = decoded(get(record, *paths))
    return value if isinstance(value, list) else []


def address(template: str, *paths: str) -> Getter:
    """Make a post's link from one of its fields."""
    return lambda record: template.format(part) if (part := text_at(record, *paths)) else None


def records_of(table: Table, place: str) -> list[Record]:
    """Return each row's object at `place`, which is empty for the row itself, and else like "data.tweet."."""
    paths = [name.split(".") for name in table.names]
    deepest_first = [(i, path[:-1], path[-1]) for i, path in sorted(enumerate(paths), key=lambda pair: -len(pair[1]))]
    records = []
    for row in table.rows():
        record: Any = {}
        for i, parents, name in deepest_first:  # so that the row's own objects are never written to
            if (cell := row[i]) is not None and cell != "":
                parent = record
                for key in parents:
                    parent = parent.setdefault(key, {})
                parent.setdefault(name, cell)
        record = decoded(get(record, place[:-1])) if place else record
        # `get` falls back on the plain name, since a spreadsheet's names come in any case and spacing.
        records.append({plain(str(k)): v for k, v in record.items()} | record if isinstance(record, dict) else {})
    return records
