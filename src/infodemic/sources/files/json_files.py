"""JSON and JSON Lines, from their text."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from infodemic.errors import InputError
from infodemic.records.limits import MAX_JSON_CHARACTERS, MAX_NESTING
from infodemic.records.table import Blocks, Chunks, Table
from infodemic.sources.files.envelopes import records_in
from infodemic.sources.options import ReadOptions

_VALUE_START = re.compile(r"[^ \t\r\n\ufeff;]")
_STRING_OR_TYPED = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|(?://|#)[^\r\n]*|,(?=(?:\s|//[^\n"]*+)*+[\]}])')
"""Outside strings, what people type in JSON though it has no place for them: a comment, or a last comma."""
_CONTAINERS = frozenset({dict, list})
_ASSIGNMENT = re.compile(r"\A\s*(?:var |let |const )?[\w.$]+ *=")
_LONG_LIST = re.compile(
    r'\s*(?P<opening>\[|\{(?:\s*"(?:name|type|id)": *(?:"(?:[^"\\\n]|\\.)*"|-?\d+|null),)*\s*"messages": *\[)'
    r"\r?\n(?P<indent>[ \t]+)\{"
)
"""An indented list of objects that needs nothing after it: a bare one, or the messages of a Telegram chat."""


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


def _without_first_items(text: str) -> tuple[list[Any], str]:
    """Return the whole items that a `_LONG_LIST` begins with, as a shorter list, and the text of the list without them.

    So a list that runs past its block is never all in memory.
    """
    if not (found := _LONG_LIST.match(text)):
        return [], text
    items, last_line, rest = text.rpartition(f"\n{found['indent']}}},")
    opening, closing = ("[", "}]") if found["opening"] == "[" else ('{"messages":[', "}]}")
    try:
        return ([json.loads(items + closing)], opening + rest) if last_line else ([], text)
    except json.JSONDecodeError:  # it is not indented as it seemed to be, or has a fault to be reported in its place
        return [], text


def _values(blocks: Iterator[str], origin: str) -> Iterator[list[Any]]:
    """Yield the values in each block of whole lines. From a value that runs past its block, the rest is read whole,
    unless it is a `_LONG_LIST`.

    ijson is not used: it refuses the NaN that Python writes, and garbles the half emoji that ends a cut-off post.
    """
    lines_before = 0
    try:
        # X's archive gives its JSON to a variable: window.YTD.tweets.part0 = [...]
        text = _ASSIGNMENT.sub("", next(blocks, ""))
        for block in blocks:
            values, rest = _without_first_items(text)
            if not values:
                blocks = chain([block], blocks)
                break
            yield values
            lines_before += text.count("\n") - rest.count("\n")
            text = rest + block
        for block in chain([text], blocks):
            try:
                values = _decoded(block)
            except json.JSONDecodeError as error:
                if _VALUE_START.search(error.doc, error.pos):
                    raise
                values = _decoded(_whole(chain([block], blocks), origin))
            lines_before += block.count("\n")
            if values:
                yield values
    except json.JSONDecodeError as error:
        raise InputError(
            f"{origin}, line {lines_before + error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "Mend that line."
        ) from None
    except RecursionError:
        raise _too_deep(origin) from None
    except (InputError, UnicodeError):
        raise
    except ValueError:
        raise InputError(f"{origin} holds a number of thousands of digits. Put double quotes around it.") from None


def _decoded(text: str) -> list[Any]:
    try:
        return _strictly_decoded(text)
    except json.JSONDecodeError:
        # Spaces stand in, so that a fault that remains is reported at its own line and column.
        return _strictly_decoded(_STRING_OR_TYPED.sub(lambda found: found[1] or " " * len(found[0]), text))


def _strictly_decoded(text: str) -> list[Any]:
    decoder, values, end = json.JSONDecoder(), [], 0
    while start := _VALUE_START.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        values.append(value)
        if isinstance(value, dict) and text.startswith(",", end):  # the lines of a list, without its brackets
            end += 1
    return values


def _whole(blocks: Iterator[str], origin: str) -> str:
    taken, size = [], 0
    for block in blocks:
        taken.append(block)
        if (size := size + len(block)) > MAX_JSON_CHARACTERS:
            raise InputError(
                f"{origin}: one JSON value may hold {MAX_JSON_CHARACTERS:,} characters. Save it as JSON Lines."
            )
    return "".join(taken)


def _check_nesting(level: list[Any], origin: str) -> None:
    for _ in range(MAX_NESTING + 1):
        if _CONTAINERS.isdisjoint(map(type, level)):
            return
        nested = [value.values() if type(value) is dict else value for value in level if type(value) in _CONTAINERS]
        level = list(chain.from_iterable(nested))
    raise _too_deep(origin)


def _too_deep(origin: str) -> InputError:
    return InputError(f"{origin}: JSON may nest {MAX_NESTING} levels deep, and this goes deeper. Flatten it.")
