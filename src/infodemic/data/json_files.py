"""JSON and JSON Lines, from their text."""

import json
from typing import Any

from infodemic.data.columns import TEXT, plain
from infodemic.data.options import ReadOptions
from infodemic.data.table import Table
from infodemic.errors import InputError, listing

MAX_NESTING = 100


def parse_json(text: str, options: ReadOptions, origin: str) -> Table:
    """Read one JSON value, or one after another: people save either under either extension."""
    values, decoder, position = [], json.JSONDecoder(), 0
    try:
        while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
            value, position = decoder.raw_decode(text, position)
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{origin}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). Mend that line."
        ) from None
    except RecursionError:
        raise _too_deep(origin) from None
    _check_nesting(values, origin)
    records = [record for value in values for record in _records(value, len(values) > 1, options, origin)]
    return Table.from_records([record if isinstance(record, dict) else {"text": record} for record in records])


def _records(value: Any, several: bool, options: ReadOptions, origin: str) -> list[Any]:
    """Find the posts in a list, in an API's envelope, or in a data frame saved by columns."""
    if isinstance(value, list):
        if any(isinstance(item, list) for item in value):
            raise InputError(f"{origin}: expected posts as objects or strings, but found lists. Name the fields.")
        return value
    if not isinstance(value, dict):
        return [value]
    names = value.get("columns")
    if _is_list_of(names, str) and _is_list_of(value.get("data"), list):
        return [dict(zip(names or (), row, strict=False)) for row in value["data"]]
    if all(key.isdecimal() and isinstance(cell, dict) for key, cell in value.items()):
        return list(value.values())
    chosen = {plain(name.split(".")[0]) for name in options.text_column}
    texts = {key: cell for key, cell in value.items() if TEXT.rank(key) is not None or plain(key) in chosen}
    if texts and all(isinstance(cell, dict) and all(map(str.isdecimal, cell)) for cell in value.values()):
        rows = dict.fromkeys(row for cell in value.values() for row in cell)
        return [{key: cell.get(row) for key, cell in value.items()} for row in rows]
    own_text = [key for key, cell in texts.items() if isinstance(cell, str)]
    # An envelope has a "message" or a "title" too. A post has a "text", or stands among others like it.
    if (several and own_text) or any(plain(key) in {*chosen, "text", "fulltext"} for key in own_text):
        return [value]
    for cell in texts.values():
        if not own_text and _is_list_of(cell, str | None):
            columns = {
                key: other for key, other in value.items() if isinstance(other, list) and len(other) == len(cell)
            }
            return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    lists = {key: cell for key, cell in value.items() if _holds_posts(cell, chosen)}
    if len(lists) > 1:
        raise InputError(f"{origin}: expected one list of posts, but found {listing(lists)}. Keep only one.")
    return next(iter(lists.values()), [value])


def _is_list_of(cell: Any, kind: Any) -> bool:
    return isinstance(cell, list) and bool(cell) and all(isinstance(item, kind) for item in cell)


def _holds_posts(cell: Any, chosen: set[str]) -> bool:
    if not isinstance(cell, list):
        return False
    fields = Table.from_records([item for item in cell[:20] if isinstance(item, dict)]).fields()
    return any(TEXT.rank(name.rsplit(".", 1)[-1]) is not None or plain(name) in chosen for name, _ in fields)


def _check_nesting(level: list[Any], origin: str) -> None:
    for _ in range(MAX_NESTING + 1):
        nested = [value for value in level if isinstance(value, dict | list)]
        if not nested:
            return
        level = [inner for value in nested for inner in (value.values() if isinstance(value, dict) else value)]
    raise _too_deep(origin)


def _too_deep(origin: str) -> InputError:
    return InputError(f"{origin}: JSON may nest {MAX_NESTING} levels deep, and this goes deeper. Flatten it.")
