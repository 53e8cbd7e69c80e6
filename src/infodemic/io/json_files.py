"""JSON and JSON Lines, from their text."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from infodemic.errors import InputError
from infodemic.io.envelopes import records_in
from infodemic.io.limits import MAX_JSON_CHARACTERS, MAX_NESTING
from infodemic.io.options import ReadOptions
from infodemic.io.table import Blocks, Chunks, Table

_NOT_SPACE = re.compile(r"[^ \t\r\n]")


def parse_json(blocks: Blocks, options: ReadOptions, origin: str) -> Chunks:
    """Read one JSON value, or one after another: people save either under either extension."""

    def chunks() -> Iterator[Table]:
        groups = _values(blocks(), origin)
        first = list(islice(groups, 2))
        several = sum(map(len, first)) > 1
        for values in chain(first, groups):
            _check_nesting(values, origin)
            if records := [record for value in values for record in records_in(value, several, options, origin)]:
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


def _check_nesting(level: list[Any], origin: str) -> None:
    for _ in range(MAX_NESTING + 1):
        nested = [value for value in level if isinstance(value, dict | list)]
        if not nested:
            return
        level = [inner for value in nested for inner in (value.values() if isinstance(value, dict) else value)]
    raise _too_deep(origin)


def _too_deep(origin: str) -> InputError:
    return InputError(f"{origin}: JSON may nest {MAX_NESTING} levels deep, and this goes deeper. Flatten it.")
