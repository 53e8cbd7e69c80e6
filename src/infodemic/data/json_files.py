"""JSON and JSON Lines, from their text."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from infodemic.data.columns import TEXT, plain
from infodemic.data.limits import MAX_JSON_CHARACTERS, MAX_NESTING
from infodemic.data.options import ReadOptions
from infodemic.data.table import Blocks, Chunks, Table
from infodemic.errors import InputError, listing

_NOT_SPACE = re.compile(r"[^ \t\r\n]")


def parse_json(blocks: Blocks, options: ReadOptions, origin: str) -> Chunks:
    """Read one JSON value, or one after another: people save either under either extension."""

    def chunks() -> Iterator[Table]:
        groups = _values(blocks(), origin)
        first = list(islice(groups, 2))
        several = sum(map(len, first)) > 1
        for values in chain(first, groups):
            _check_nesting(values, origin)
            if records := [record for value in values for record in _records(value, several, options, origin)]:
                yield Table.from_records([r if isinstance(r, dict) else {"text": r} for r in records])

    return chunks


def _values(blocks: Iterator[str], origin: str) -> Iterator[list[Any]]:
    """Yield the values that end in each block."""
    decoder, text, lines_before = json.JSONDecoder(), next(blocks, ""), 0
    while text:
        values, position, more = [], 0, ""
        try:
            while found := _NOT_SPACE.search(text, position):
                value, position = decoder.raw_decode(text, found.start())
                values.append(value)
        except json.JSONDecodeError as error:
            if not _NOT_SPACE.search(text, error.pos):  # it goes on in the next block, if there is one
                more = _at_least(4 * (len(text) - position), blocks)
            if not more:
                raise InputError(
                    f"{origin}, line {lines_before + error.lineno}, column {error.colno}: not valid JSON "
                    f"({error.msg}). Mend that line."
                ) from None
            if len(text) - position > MAX_JSON_CHARACTERS:
                raise InputError(
                    f"{origin}: one JSON value may hold {MAX_JSON_CHARACTERS:,} characters. Save it as JSON Lines."
                ) from None
        except RecursionError:
            raise _too_deep(origin) from None
        except ValueError:
            raise InputError(f"{origin} holds a number of thousands of digits. Put double quotes around it.") from None
        position = position if more else len(text)
        lines_before += text.count("\n", 0, position)
        text = text[position:] + (more or next(blocks, ""))
        if values:
            yield values


def _at_least(size: int, blocks: Iterator[str]) -> str:
    taken, size = [], min(size, MAX_JSON_CHARACTERS // 2)
    while size > 0 and (block := next(blocks, "")):
        taken.append(block)
        size -= len(block)
    return "".join(taken)


def _records(value: Any, several: bool, options: ReadOptions, origin: str) -> list[Any]:
    """Find the posts in a list, in an API's envelope, or in a data frame saved by columns."""
    if isinstance(value, list):
        if any(isinstance(item, list) for item in value):
            raise InputError(f"{origin}: expected posts as objects or strings, but found lists. Name the fields.")
        return value
    if not isinstance(value, dict) or isinstance(value.get("text"), str):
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
