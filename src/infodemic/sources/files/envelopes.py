"""Finding the posts in a JSON value: in a list, in an API's envelope, or in a data frame saved by columns."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import Any

from infodemic.errors import InputError, listing
from infodemic.records.table import Table
from infodemic.sources.columns import ID, TEXT, chosen_columns, find_usual, is_weak, plain
from infodemic.sources.options import ReadOptions
from infodemic.sources.platforms import exports_in, unpacked

_WRAPPER_NAMES = (
    "data posts tweets statuses results result response items records rows hits children articles feed docs edges "
    "claims itemList item_list aweme_list videos"
)
_WRAPPERS = frozenset(_WRAPPER_NAMES.split())
"""Keys under which an envelope keeps its posts. A post keeps others under "comments" or "replies"."""
_NEVER_POSTS = frozenset({"errors", "includes", "warnings"})
_ENVELOPES_OWN = frozenset({"message", "title"})
_SAMPLED_ITEMS = 20
"""So many of a list's items show what it holds. Set by eye."""

Lists = dict[str, list[Any]]
Chosen = tuple[str, ...]
"""The text columns that the user has named."""


class _Evidence(IntEnum):
    """That some records are the posts."""

    NONE = 0
    TITLES = 1
    TEXTS = 2
    CHOSEN = 3


def records_in(value: Any, several: bool, options: ReadOptions, origin: str) -> list[Any]:
    """`several` says that the file holds other values beside this one."""
    chosen = options.text_column
    if isinstance(value, list):
        return _listed(value, options, origin)
    if not isinstance(value, dict) or isinstance(value.get("text"), str) or (several and _is_post(value, chosen)):
        return [value]
    if (rows := _frame_rows(value, chosen)) is not None:
        return rows
    # An envelope has a "message" or a "title" too. A post has a "text", or stands among others like it.
    is_post = any(plain(key) in {*map(plain, chosen), "text", "fulltext"} for key in _own_texts(value, chosen))
    if is_post or (several and _own_texts(value, chosen)):
        return _page(value, chosen, origin)
    return _document(value, several, chosen, origin)


def _listed(items: list[Any], options: ReadOptions, origin: str) -> list[Any]:
    """A list of posts, or of the pages that a collector was sent one after another."""
    if all(isinstance(page, list) and all(isinstance(post, dict) for post in page) for page in items):
        items = [post for page in items for post in page]
    if any(isinstance(item, list) for item in items):
        raise InputError(f"{origin}: expected posts as objects or strings, but found lists. Name the fields.")
    if _evidence(items, options.text_column) >= _Evidence.TEXTS:
        return [post for item in items for post in _page(item, options.text_column, origin)]
    return [post for item in items for post in records_in(item, True, options, origin)]


def _page(value: Any, chosen: Chosen, origin: str) -> list[Any]:
    """One among others: a post, unless it plainly is a page of them."""
    if not isinstance(value, dict) or _is_post(value, chosen):
        return [value]
    if (posts := unpacked(value)) is not None:
        return posts
    if _WRAPPERS.isdisjoint(value):
        return [value]
    lists = dict(_lists_in(value, only_wrappers=True))
    if not lists or chosen_columns(_own_texts(value, chosen), chosen):
        return [value]
    if not any(lists.values()):  # a last page has an empty list and no id; a post has an id
        return [value] if _has_id(value) or _evidence([_inside(value)], chosen) else []
    evidence, best = _best(lists, chosen)
    if evidence < _Evidence.TEXTS and (_has_id(value) or _evidence([_inside(value)], chosen) > evidence):
        return [value]
    return _only(best, evidence, origin)


def _document(value: dict[str, Any], several: bool, chosen: Chosen, origin: str) -> list[Any]:
    """An object with no text of its own: the posts are in whichever list looks most like them."""
    if (posts := unpacked(value)) is not None:
        return posts
    searched = {key: cell for key, cell in value.items() if isinstance(cell, list)} if several else value
    lists = dict(_lists_in(searched, only_wrappers=False))
    evidence, best = _best(lists, chosen)
    if not best or (several and evidence < _Evidence.TEXTS):
        return _page(value, chosen, origin)
    own = _evidence([value], chosen)
    if own > evidence or (several and own == evidence) or any(exports_in(Table.from_records([value]).fields())):
        return _page(value, chosen, origin)
    return _only({key: best[key] for key in best if key in _WRAPPERS} or best, evidence, origin)


def _frame_rows(value: dict[str, Any], chosen: Chosen) -> list[Any] | None:
    """Return the rows of a data frame, in any of the ways that pandas saves one."""
    names = value.get("columns")
    if _is_list_of(names, str) and _is_list_of(value.get("data"), list):
        return [dict(zip(names or (), row, strict=False)) for row in value["data"]]
    if all(key.isdecimal() and isinstance(cell, dict) for key, cell in value.items()):
        return list(value.values())
    if all(isinstance(cell, dict) and cell and all(map(str.isdecimal, cell)) for cell in value.values()):
        rows: dict[str, dict[str, Any]] = {}
        for key, column in value.items():
            for row, cell in column.items():
                rows.setdefault(row, {})[key] = cell
        return list(rows.values())
    for key, cell in value.items():
        if (
            _names_text(key, chosen)
            and _is_list_of(cell, str | None)
            and not _own_texts(value, chosen)
            and not any(ID.rank(name) is not None and not isinstance(one, list) for name, one in value.items())
        ):
            columns = {name: one for name, one in value.items() if isinstance(one, list) and len(one) == len(cell)}
            return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return None


@lru_cache(maxsize=4096)  # it is asked of each key of each row
def _names_text(key: str, chosen: Chosen) -> bool:
    return TEXT.rank(key) is not None or plain(key) in map(plain, chosen)


def _own_texts(value: dict[str, Any], chosen: Chosen) -> list[str]:
    return [key for key, cell in value.items() if isinstance(cell, str) and _names_text(key, chosen)]


def _is_post(value: dict[str, Any], chosen: Chosen) -> bool:
    return not _ENVELOPES_OWN.issuperset(map(plain, _own_texts(value, chosen)))


def _inside(value: dict[str, Any]) -> dict[str, Any]:
    return {key: cell for key, cell in value.items() if isinstance(cell, dict)}


def _has_id(value: dict[str, Any]) -> bool:
    return any(ID.rank(key) is not None for key in value)


def _is_list_of(cell: Any, kind: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and all(isinstance(item, kind) for item in cell)


def _lists_in(value: dict[str, Any], only_wrappers: bool) -> Iterator[tuple[str, list[Any]]]:
    """Yield each list of objects that is not inside another list, with its dotted name."""
    for key, cell in value.items():
        if key in _NEVER_POSTS or (only_wrappers and key not in _WRAPPERS):
            continue
        if isinstance(cell, dict):
            yield from ((f"{key}.{inner}", items) for inner, items in _lists_in(cell, only_wrappers))
        elif isinstance(cell, list) and (any(isinstance(item, dict) for item in cell) or (only_wrappers and not cell)):
            yield key, cell


def _evidence(items: list[Any], chosen: Chosen) -> _Evidence:
    fields = Table.from_records([item for item in items[:_SAMPLED_ITEMS] if isinstance(item, dict)]).fields()
    if chosen_columns([name for name, _ in fields], [name for name in chosen if not name.isdecimal()]):
        return _Evidence.CHOSEN
    usual = [fields[i][0] for i in find_usual(fields, TEXT) if not _is_list_of(fields[i][1][0], dict)]
    if any(not is_weak(name) for name in usual) or any(export.layout.text for export in exports_in(fields)):
        return _Evidence.TEXTS
    return _Evidence.TITLES if usual else _Evidence.NONE


def _best(lists: Lists, chosen: Chosen) -> tuple[_Evidence, Lists]:
    evidence = {key: _evidence(items, chosen) for key, items in lists.items() if items}
    most = max(evidence.values(), default=_Evidence.NONE)
    return most, {key: lists[key] for key in evidence if evidence[key] == most}


def _only(lists: Lists, evidence: _Evidence, origin: str) -> list[Any]:
    """Of lists with no known field, the longest is opened, so that a refusal can name its fields."""
    if len(lists) > 1 and evidence:
        raise InputError(f"{origin}: expected one list of posts, but found {listing(lists)}. Keep only one.")
    return max(lists.values(), key=len)
