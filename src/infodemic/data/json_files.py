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
    records = [record for value in values for record in _records(value, options, origin)]
    return Table.from_records([record if isinstance(record, dict) else {"text": record} for record in records])


def _records(value: Any, options: ReadOptions, origin: str) -> list[Any]:
    """Find the posts in a list, in an API's envelope, or in a data frame saved by columns."""
    if isinstance(value, list):
        if any(isinstance(item, list) for item in value):
            raise InputError(f"{origin}: expected posts as objects or strings, but found lists. Name the fields.")
        return value
    if not isinstance(value, dict):
        return [value]
    if value.keys() >= {"columns", "data"} and isinstance(value["data"], list):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    chosen = {plain(name.split(".")[0]) for name in options.text_column}
    texts = [cell for key, cell in value.items() if TEXT.rank(key) is not None or plain(key) in chosen]
    if texts and all(isinstance(cell, dict) and all(map(str.isdecimal, cell)) for cell in value.values()):
        rows = dict.fromkeys(row for cell in value.values() for row in cell)
        return [{key: cell.get(row) for key, cell in value.items()} for row in rows]
    is_columns = all(isinstance(cell, list) and not _holds_objects(cell) for cell in value.values())
    if texts and is_columns and len({len(cell) for cell in value.values()}) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    lists = {key: cell for key, cell in value.items() if _holds_posts(cell, chosen)}
    is_post = any(
        TEXT.rank(key) is not None and plain(key) != "title" and isinstance(cell, str) for key, cell in value.items()
    )
    if is_post or not lists or any(isinstance(value[key], str) for key in value if plain(key) in chosen):
        return [value]
    if len(lists) > 1:
        raise InputError(f"{origin}: expected one list of posts, but found {listing(lists)}. Keep only one.")
    return next(iter(lists.values()))


def _holds_objects(cell: Any) -> bool:
    return isinstance(cell, list) and any(isinstance(item, dict) for item in cell)


def _holds_posts(cell: Any, chosen: set[str]) -> bool:
    if not _holds_objects(cell):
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
