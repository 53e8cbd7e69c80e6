"""What a platform's file says: how its export is recognised, and where in a record each part of a post is."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from infodemic.records.cells import as_text, decoded
from infodemic.records.table import Table
from infodemic.sources.columns import plain

Record = dict[str, Any]
Getter = Callable[[Record], Any]
Where = str | Getter | None
"""A function of the record, or dotted paths with spaces between, of which the first that has a value counts."""

OWN_ID = ("object_id", "id")
"""Facepager keeps the platform's other fields, but takes `id` for its own row numbers."""
_JOINT = re.compile(r"(?<=\w)#(?=[^\W\d])")
"""doccano's CSV joins a row's labels with this."""


@dataclass(frozen=True)
class Answer:
    word: str
    rejected: bool = False
    """The labeller was asked whether this label fits, and said no."""
    question: str = ""
    """A project may ask for a topic or a tone as well."""


@dataclass(frozen=True)
class Layout:
    """Each `Where` has the name of its role in `columns`, under whose usual names it is looked for if not given."""

    name: str
    marks: tuple[str, ...]
    """Each is some dotted field names, with spaces between. An export that has all the names of one is this layout."""
    reads: str
    """The fields that the layout accounts for. A column with another usual name is the user's own, and wins."""
    text: Where = None
    id: Where = None
    date: Where = None
    zone: Where = None
    link: Where = None
    author: Where = None
    expanded_links: Where = None
    attached_links: Where = None
    images: Where = None
    views: Where = None
    reposts: Where = None
    likes: Where = None
    upvotes: Where = None
    followers: Where = None
    is_repost: Where = None
    answers: Callable[[Record], list[Answer] | None] | None = None
    """What labellers said of the post. None for a record that this tool did not write."""
    rates_claims: bool = False
    """Its answers are a fact-checker's ratings, so "False" can only mean misinformation."""
    unpack: Callable[[Record], list[Any] | None] | None = None
    """Return the posts in a JSON object, if it is this platform's envelope."""


def getter(where: str | Getter) -> Getter:
    if callable(where):
        return where
    paths = where.split()
    return lambda record: get(record, *paths)


def get(record: Any, *paths: str) -> Any:
    """Return the value at the first of these dotted paths that has one, else None. A CSV cell may hold an object."""
    for path in paths:
        value = record
        for key, plain_key in _keys(path):
            if not isinstance(value, dict) and not (
                isinstance(value, str) and isinstance(value := decoded(value), dict)
            ):
                break
            value = value[key] if key in value else value.get(plain_key)
        else:
            if value is not None and value != "" and value == value:  # pandas has NaN for what is missing
                return value
    return None


@lru_cache(maxsize=1024)
def _keys(path: str) -> list[tuple[str, str]]:
    return [(key, plain(key)) for key in path.split(".")]


def text_at(record: Any, *paths: str) -> str:
    return as_text(get(record, *paths))


def list_at(record: Any, *paths: str) -> list[Any]:
    value = decoded(get(record, *paths))
    return value if isinstance(value, list) else []


def first_at(record: Any, *paths: str) -> Any:
    return next(iter(list_at(record, *paths)), None)


def answers_in(cell: Any) -> list[Answer]:
    """A cell holds a label, or a list of them as doccano and Label Studio write it."""
    cell = decoded(cell)
    if isinstance(cell, dict) and "choices" in cell:
        cell = cell["choices"]
    words = map(as_text, cell) if isinstance(cell, list) else _JOINT.split(as_text(cell))
    return [Answer(word) for word in words if word.strip()]


def records_of(table: Table, place: str) -> list[Record]:
    """Return each row's object at `place`, which is empty for the row itself, and else like "data.tweet.".

    Each field is also under its plain name, since a spreadsheet's names come in any case and spacing.
    """
    is_simple = len(set(table.names)) == len(table.names) and not any("." in name for name in table.names)
    if is_simple and not place:  # by columns, which is several times as fast
        columns = dict(zip(table.names, table.columns, strict=True))
        columns = {plain(name): column for name, column in columns.items()} | columns
        return list(Table(list(columns), list(columns.values())).records())
    rows: Iterable[Any] = table.records() if is_simple else _unflattened(table)
    if place:
        rows = (decoded(get(row, place[:-1])) for row in rows)
    return [{plain(str(key)): cell for key, cell in row.items()} | row if isinstance(row, dict) else {} for row in rows]


def _unflattened(table: Table) -> Iterator[Record]:
    # The deepest fields come first, so that the row's own objects are never written to.
    order = sorted(range(len(table.names)), key=lambda i: -table.names[i].count("."))
    paths = [(path[:-1], path[-1]) for path in (table.names[i].split(".") for i in order)]
    for row in Table([table.names[i] for i in order], [table.columns[i] for i in order]).records(range(len(order))):
        record: Record = {}
        for i, cell in row.items():
            if cell is not None and cell != "":
                parent, (parents, name) = record, paths[i]
                for key in parents:
                    parent = parent.setdefault(key, {})
                parent.setdefault(name, cell)
        yield record
