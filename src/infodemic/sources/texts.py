"""Finding each row's post: by the file's layout, else in the column that is chosen or has a usual name."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from infodemic.errors import InputError, listing
from infodemic.records.cells import Column, as_text, cells, is_filled, texts_of
from infodemic.records.limits import MAX_POST_CHARACTERS, too_long
from infodemic.records.table import Table
from infodemic.sources.columns import TEXT, Fields, chosen_columns, find_column, find_usual, is_weak, plain
from infodemic.sources.platforms import Export, exports_in, whatsapp
from infodemic.sources.post_text import post_text
from infodemic.sources.records import records_of
from infodemic.text.cleaning import whole_characters

log = logging.getLogger(__name__)

_LIKELY_FIELDS, _SAMPLED_ROWS = 8, 200


@dataclass(frozen=True)
class TextSource:
    export: Export | None
    column: str | None = None
    """The field that holds the posts, unless the layout puts them together."""
    index: int = 0
    """Its place among the fields, since a spreadsheet's names may repeat."""
    is_chosen: bool = False

    def __str__(self) -> str:
        return f"read as an export of {self.export}" if self.column is None else f"read from column {self.column!r}"


def find_source(fields: Fields, chosen: Sequence[str], origin: str) -> TextSource | None:
    export = next((one for one in exports_in(fields) if one.layout.text), None)
    is_chosen = bool(chosen_columns([name for name, _ in fields], chosen))
    if export and not is_chosen:
        # A column that someone has put beside or around an export, such as a translation, is what they want read.
        if not any(_is_added(*fields[i], export) for i in find_usual(fields, TEXT)):
            return TextSource(export)
        export = None
    index = find_column(fields, TEXT, origin, chosen)
    return None if index is None else TextSource(export, fields[index][0], index, is_chosen)


def _is_added(name: str, column: Column, export: Export) -> bool:
    parent = name.rpartition(".")[0]
    if is_weak(name) or export.reads(name):
        return False
    return (not parent or export.place.startswith(f"{parent}.")) and any(map(is_filled, cells(column)))


def read_texts(source: TextSource, table: Table, origin: str) -> list[str]:
    """A row with no text has an empty string."""
    if source.column is None and source.export and (text := source.export.layout.text):
        texts = list(map(text, records_of(table, source.export.place)))
    else:
        if source.index < len(table.names):
            column = table.columns[source.index]
        else:
            column = dict(table.fields()).get(source.column or "", [""] * len(table))
        texts = list(map(post_text, cells(column)))
        if not source.is_chosen and plain(source.column or "").endswith("fulltext"):
            texts = _filled_from("text", table.fields(), texts)
    if len(longest := max(texts, key=len, default="")) > MAX_POST_CHARACTERS:
        raise too_long(f"{origin}, the post that begins {longest[:30]!r}")
    return _whole(texts)


def _whole(texts: list[str]) -> list[str]:
    return ["" if text.isspace() else whole_characters(text) for text in texts]


def _filled_from(stand_in: str, fields: Fields, texts: list[str]) -> list[str]:
    """X gives `full_text` only for posts that its `text` would cut short."""
    short = next((cells(column) for name, column in fields if plain(name) == stand_in), None)
    if short is None:
        return texts
    return [text if text.strip() else as_text(cell) for text, cell in zip(texts, short, strict=True)]


def earlier_texts(source: TextSource, fields: Fields, chosen: Sequence[str]) -> list[str] | None:
    """Return what version 0.1 read, which knew no layouts. Label stores hold labels under those texts."""
    if source.export and source.export.layout is whatsapp.LAYOUT:  # it took each of these lines for a post
        return _whole(texts_of(dict(fields)["as_exported"]))
    with suppress(InputError):
        if (column := find_column(fields, TEXT, "", chosen, anywhere=True)) is not None:
            name, texts = fields[column][0], texts_of(fields[column][1])
            if not chosen_columns([name], chosen) and plain(name).endswith("fulltext"):
                texts = _filled_from("text", fields, texts)
            elif not chosen_columns([name], chosen) and plain(name).endswith("selftext"):
                texts = _filled_from(plain(name.rpartition(".")[0]) + "title", fields, texts)
            return _whole(texts)
    return None


def no_text_column(table: Table, fields: Fields, origin: str) -> str:
    """Word the refusal, with the fields that hold the most words first."""
    words = {
        name: sum(len(cell.split()) for cell in cells(column[:_SAMPLED_ROWS]) if isinstance(cell, str))
        for name, column in fields
    }
    likely = sorted(filter(words.get, words), key=lambda name: -words[name])[:_LIKELY_FIELDS]
    expected = f"{origin}: expected a text column such as 'text', 'tweet' or 'content', but found"
    if not likely:
        return f"{expected} {listing(table.names)}, and none of them holds text. Check that it is the right file."
    names = ", ".join(repr(name if len(name) <= 200 else name[:40] + "…") for name in likely)
    return f"{expected} none. The likeliest are {names}. Name one with --text-column."
