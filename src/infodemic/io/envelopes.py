"""Finding the posts in a JSON value: in a list, in an API's envelope, or in a data frame saved by columns."""

from collections.abc import Iterator
from typing import Any

from infodemic.errors import InputError, listing
from infodemic.io.columns import ID, TEXT, plain
from infodemic.io.options import ReadOptions
from infodemic.io.table import Table

_WRAPPER_NAMES = "data posts tweets statuses results result response items records rows hits children articles feed"
_WRAPPERS = frozenset(_WRAPPER_NAMES.split())
"""Keys under which an envelope keeps its posts. A post keeps others under "comments" or "replies"."""
_ENVELOPES_OWN = frozenset({"message", "title"})


def records_in(value: Any, several: bool, options: ReadOptions, origin: str) -> list[Any]:
    """`several` says that the file holds other values beside this one."""
    chosen = {plain(name.split(".")[0]) for name in options.text_column}
    if isinstance(value, list):
        if any(isinstance(item, list) for item in value):
            raise InputError(f"{origin}: expected posts as objects or strings, but found lists. Name the fields.")
        return [post for item in value for post in _unwrapped(item, chosen, origin, [item])]
    if not isinstance(value, dict) or isinstance(value.get("text"), str):
        return [value]
    names = value.get("columns")
    if _is_list_of(names, str) and _is_list_of(value.get("data"), list):
        return [dict(zip(names or (), row, strict=False)) for row in value["data"]]
    if all(key.isdecimal() and isinstance(cell, dict) for key, cell in value.items()):
        return list(value.values())
    texts = {key: cell for key, cell in value.items() if TEXT.rank(key) is not None or plain(key) in chosen}
    if texts and all(isinstance(cell, dict) and all(map(str.isdecimal, cell)) for cell in value.values()):
        rows = dict.fromkeys(row for cell in value.values() for row in cell)
        return [{key: cell.get(row) for key, cell in value.items()} for row in rows]
    own_text = [key for key, cell in texts.items() if isinstance(cell, str)]
    # An envelope has a "message" or a "title" too. A post has a "text", or stands among others like it.
    if (several and own_text) or any(plain(key) in {*chosen, "text", "fulltext"} for key in own_text):
        return _unwrapped(value, chosen, origin, [value])
    for cell in texts.values():
        if not own_text and _is_list_of(cell, str | None):
            columns = {
                key: other for key, other in value.items() if isinstance(other, list) and len(other) == len(cell)
            }
            return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    lists = {key: cell for key, cell in value.items() if _holds_posts(cell, chosen)}
    return _only(lists, origin) if lists else _unwrapped(value, chosen, origin, [value])


def _unwrapped(value: Any, chosen: set[str], origin: str, otherwise: list[Any]) -> list[Any]:
    """Return the posts that an envelope holds, if it is one."""
    if not isinstance(value, dict) or _WRAPPERS.isdisjoint(value):
        return otherwise
    own = {plain(key) for key, cell in value.items() if isinstance(cell, str)}
    if own & chosen or any(TEXT.rank(key) is not None for key in own - _ENVELOPES_OWN):
        return otherwise
    lists = dict(_wrapped_lists(value, chosen))
    if lists and not any(lists.values()):  # a last page has an empty list and no id; a post has an id
        return otherwise if any(ID.rank(key) is not None for key in value) else []
    return _only({key: posts for key, posts in lists.items() if posts}, origin) if lists else otherwise


def _wrapped_lists(value: dict[str, Any], chosen: set[str]) -> Iterator[tuple[str, list[Any]]]:
    for key in sorted(_WRAPPERS.intersection(value)):
        if isinstance(cell := value[key], dict):
            yield from ((f"{key}.{inner}", posts) for inner, posts in _wrapped_lists(cell, chosen))
        elif _holds_posts(cell, chosen) or (cell == [] and key in ("data", "posts", "results")):
            yield key, cell


def _only(lists: dict[str, list[Any]], origin: str) -> list[Any]:
    if len(lists) > 1:
        raise InputError(f"{origin}: expected one list of posts, but found {listing(lists)}. Keep only one.")
    return next(iter(lists.values()))


def _is_list_of(cell: Any, kind: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and all(isinstance(item, kind) for item in cell)


def _holds_posts(cell: Any, chosen: set[str]) -> bool:
    if not isinstance(cell, list):
        return False
    fields = Table.from_records([item for item in cell[:20] if isinstance(item, dict)]).fields()
    return any(TEXT.rank(name.rsplit(".", 1)[-1]) is not None or plain(name) in chosen for name, _ in fields)
