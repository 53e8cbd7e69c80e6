"""Finding each row's label, by the tool that wrote the file or in a column, and the other columns of a labels file."""

import logging
from collections.abc import Sequence

from infodemic.errors import InputError, listing
from infodemic.records.cells import cells, is_filled, texts_of
from infodemic.records.table import Table
from infodemic.sources.answers import answers_in, labels_from
from infodemic.sources.columns import HINT, LABEL, SAMPLED, Fields, chosen_columns, find_column, find_usual
from infodemic.sources.labels import NO, YES, parse_hints, spelling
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


def find_hints(table: Table, fields: Fields, options: ReadOptions, origin: str) -> list[float | None]:
    if (found := find_column(fields, HINT, origin)) is None:
        raise InputError(f"{origin}: expected a column named 'hint', but found {listing(table.names)}. Add it.")
    return parse_hints(texts_of(fields[found][1]), fields[found][0], options, origin)


def find_sampled(fields: Fields, origin: str) -> list[bool] | None:
    if (found := find_column(fields, SAMPLED, origin)) is None:
        return None
    name, values = fields[found][0], [spelling(cell) for cell in texts_of(fields[found][1])]
    if unknown := set(values) - YES - NO - {""}:
        raise InputError(f"{origin}: expected 1 or 0 in column {name!r}, but found {listing(sorted(unknown))}.")
    return [value in YES for value in values]
