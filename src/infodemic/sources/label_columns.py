"""Finding each row's label, by the tool that wrote the file or in a column, and the other columns of a labels file."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from infodemic.errors import InputError, listing
from infodemic.records.arrays import HINT_KEYS, as_column, as_labels, hint_columns, hints_of, is_number
from infodemic.records.cells import as_text, cells, is_filled, texts_of
from infodemic.records.hints import Hint
from infodemic.records.table import Table
from infodemic.sources.answers import answers_in, labels_from
from infodemic.sources.columns import (
    CLAIM,
    HINT,
    LABEL,
    SAMPLED,
    STANCE,
    Fields,
    chosen_columns,
    find_column,
    find_usual,
)
from infodemic.sources.labels import CHANCE, NO, YES, is_known, parse_hints, parse_labels, spelling
from infodemic.sources.options import ReadOptions
from infodemic.sources.platforms import Export, exports_in
from infodemic.sources.records import records_of

log = logging.getLogger(__name__)


def find_labels(
    table: Table, fields: Fields, chosen: Sequence[str], options: ReadOptions, origin: str
) -> list[int | None] | None:
    for export in exports_in(fields):
        if (read := export.layout.answers) and not _is_overruled(export, fields, chosen):
            answers = list(map(read, records_of(table, export.place)))
            if any(row is not None for row in answers):
                log.info("%s: the labels are read as an export of %s.", origin, export)
                column = export.place + export.layout.reads.split()[0]
                return labels_from([row or [] for row in answers], column, options, origin, export.layout.meanings)
    if (found := find_column(fields, LABEL, origin, chosen)) is None:
        return None
    name, values = fields[found]
    if name != "label":
        log.info("%s: the labels are read from column %r.", origin, name)
    return labels_from(list(map(answers_in, cells(values))), name, options, origin)


def _is_overruled(export: Export, fields: Fields, chosen: Sequence[str]) -> bool:
    """Whether the user has named another column, or has added one of their own to the tool's."""
    outermost = [(name, column) for name, column in fields if "." not in name]
    named = [fields[i] for i in chosen_columns([name for name, _ in fields], chosen)]
    others = named or [outermost[i] for i in find_usual(outermost, LABEL)]
    return any(not export.reads(name) and any(map(is_filled, cells(column))) for name, column in others)


def find_hints(table: Table, fields: Fields, options: ReadOptions, origin: str) -> list[Hint | None]:
    """`fields` are those that are not the post's text."""
    found = [find_column(fields, role, origin) for role in (HINT, CLAIM, STANCE)]
    if found[:2] == [None, None]:
        raise InputError(f"{origin}: expected a column named 'hint', but found {listing(table.names)}. Add it.")
    chances, claims, stances = ([""] * len(table) if i is None else texts_of(fields[i][1]) for i in found)
    return hints_of(parse_hints(chances, "hint", options, origin), claims, stances, origin)


def plain_array(given: Any, use: str, options: ReadOptions) -> list[Any] | None:
    """Return the cells of a flat list, array or series of labels or hints. Files' names and posts are neither."""
    if not (isinstance(given, list | tuple | range) or len(getattr(given, "shape", ())) == 1):
        return None
    if any(isinstance(item, list | tuple) or getattr(item, "shape", ()) for item in given):
        return None
    column = as_column(given, use)
    words = {cell for cell in column if isinstance(cell, str)}
    others = [cell for cell in column if not isinstance(cell, str)]

    def fits(cell: Any) -> bool:
        is_hint = use == "hints" and isinstance(cell, Mapping) and cell.keys() <= set(HINT_KEYS)
        return cell is None or is_number(cell) or is_hint

    # One known word is enough, so that a misspelt label beside it is refused as a label, and not as a missing file.
    has_label = any(is_known(w, options) or spelling(w) in YES | NO or CHANCE.fullmatch(w) for w in words)
    return column if all(map(fits, others)) and (others or has_label) else None


def labels_in_array(column: list[Any], rows: int, options: ReadOptions) -> list[int | None]:
    """1 and True are misinformation, as everywhere in the library, unless the caller says what a number means."""
    words = [as_text(float(cell) if is_number(cell) else cell) for cell in as_column(column, "labels", rows)]
    explained = set(map(spelling, (*options.misinfo_value, *options.reliable_value)))
    if any(isinstance(cell, str) for cell in column) or explained & set(map(spelling, words)):
        return parse_labels(words, "labels", options, "the labels given")
    skipped = set(map(spelling, options.skip_value))
    kept = [None if spelling(word) in skipped else cell for cell, word in zip(column, words, strict=True)]
    return [None if np.isnan(label) else int(label) for label in as_labels(kept, rows, "labels")]


def hints_in_array(column: list[Any], rows: int, options: ReadOptions) -> list[Hint | None]:
    chances, claims, stances = hint_columns(as_column(column, "hints", rows))
    words = [as_text(float(cell) if is_number(cell) else cell) for cell in chances]
    return hints_of(parse_hints(words, "hints", options, "the hints given"), claims, stances, "hints")


def find_sampled(fields: Fields, origin: str) -> list[bool] | None:
    if (found := find_column(fields, SAMPLED, origin)) is None:
        return None
    name, values = fields[found][0], [spelling(cell) for cell in texts_of(fields[found][1])]
    if unknown := set(values) - YES - NO - {""}:
        raise InputError(f"{origin}: expected 1 or 0 in column {name!r}, but found {listing(sorted(unknown))}.")
    return [value in YES for value in values]
