"""Finding each row's id."""

from collections.abc import Sequence

from infodemic.records.cells import as_text, texts_of
from infodemic.records.table import Table
from infodemic.sources.columns import ID, Fields, chosen_columns, find_column, find_usual
from infodemic.sources.platforms import Export
from infodemic.sources.records import records_of
from infodemic.text.cleaning import whole_characters


def find_ids(
    table: Table, fields: Fields, export: Export | None, chosen: Sequence[str], origin: str
) -> list[str] | None:
    """A row's own id column comes before its layout's id, since that is the one that people see and copy."""
    has_column = chosen_columns([name for name, _ in fields], chosen) or find_usual(fields[: len(table.names)], ID)
    if export and export.layout.id and not has_column:
        ids = [_id(as_text(export.layout.id(record))) for record in records_of(table, export.place)]
        return ids if any(ids) else None
    column = find_column(fields, ID, origin, chosen)
    return None if column is None else list(map(_id, texts_of(fields[column][1])))


def _id(cell: str) -> str:
    """A data frame with one id missing writes the others as 12.0."""
    cell = whole_characters(cell.strip())
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell
