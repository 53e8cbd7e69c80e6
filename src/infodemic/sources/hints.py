"""Reading a model's or a rule's guesses, from a file or a plain array."""

import re
from collections.abc import Sequence
from typing import Any

from infodemic.errors import InputError, listing
from infodemic.records.arrays import as_column, hint_columns, hints_of
from infodemic.records.cells import texts_of
from infodemic.records.hints import Hint
from infodemic.records.table import Table
from infodemic.sources.columns import (
    CLAIM,
    HINT,
    ID,
    STANCE,
    TEXT,
    Fields,
    chosen_columns,
    find_column,
    find_usual,
    spelling,
)
from infodemic.sources.labels import as_word, parse_labels
from infodemic.sources.options import ReadOptions

CHANCE = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?)\s*(%?)")


def without_claim(fields: Fields, options: ReadOptions) -> Fields:
    """A hint's claim is a model's sentence. It is the post only if nothing else says which post is meant."""
    others = [("" if CLAIM.rank(name) is not None else name, column) for name, column in fields]
    chosen = chosen_columns([name for name, _ in others], (*options.text_column, *options.id_column))
    return others if chosen or find_usual(others, TEXT) or find_usual(others, ID) else fields


def find_hints(table: Table, fields: Fields, options: ReadOptions, origin: str) -> list[Hint | None]:
    """`fields` are those that are not the post's text."""
    found = [find_column(fields, role, origin) for role in (HINT, CLAIM, STANCE)]
    if found[:2] == [None, None]:
        raise InputError(f"{origin}: expected a column named 'hint', but found {listing(table.names)}. Add it.")
    chances, claims, stances = ([""] * len(table) if i is None else texts_of(fields[i][1]) for i in found)
    said = [None] * len(table) if found[1] is None else claims  # with the column, an empty claim marks chatter
    return hints_of(_chances(chances, "hint", options, origin), said, stances, origin)


def hints_in_array(column: list[Any], rows: int, options: ReadOptions) -> list[Hint | None]:
    chances, claims, stances = hint_columns(as_column(column, "hints", rows))
    words = list(map(as_word, chances))
    return hints_of(_chances(words, "hints", options, "the hints given"), claims, stances, "hints")


def _chances(cells: Sequence[str], column: str, options: ReadOptions, origin: str) -> list[float | None]:
    """Each cell is a chance of misinformation, or a label's word."""
    numbers = [CHANCE.fullmatch(cell.strip()) for cell in cells]
    words = ["" if number else cell for cell, number in zip(cells, numbers, strict=True)]
    hints: list[float | None] = [None if x is None else float(x) for x in parse_labels(words, column, options, origin)]
    for row, number in enumerate(numbers):
        if number and spelling(cells[row]) not in map(spelling, options.skip_value):
            hints[row] = chance = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
            if not 0 <= chance <= 1:
                raise InputError(
                    f"{origin}: expected chances from 0 to 1 in column {column!r}, but found {cells[row]!r} in data "
                    f"row {row + 1}. Rescale them, or write percentages with a % sign."
                )
    return hints
