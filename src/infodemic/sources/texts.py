"""Finding each row's post: by the file's layout, else in the column that is chosen or has a usual name."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from infodemic.errors import InputError, listing
from infodemic.records.cells import Column, as_text, cells, held_cells, texts_of
from infodemic.records.limits import MAX_POST_CHARACTERS, too_long
from infodemic.records.table import Table
from infodemic.sources.columns import (
    RARE_TEXT,
    TEXT,
    Fields,
    chosen_columns,
    find_column,
    find_usual,
    holds_words,
    is_weak,
    only_one,
    plain,
)
from infodemic.sources.markup import post_text
from infodemic.sources.platforms import Export, exports_in, whatsapp
from infodemic.sources.platforms.layout import Record, getter, records_of
from infodemic.text.cleaning import whole_characters
from infodemic.text.links import LINK

_LIKELY_FIELDS, _SAMPLED_ROWS = 8, 200
"""How many fields a refusal names, and by how many rows. Set by eye."""
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{2}")
"""About one word of a script without spaces: Thai, Lao, Burmese, Khmer, Japanese or Chinese."""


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


def rare_source(fields: Fields, origin: str) -> TextSource | None:
    """For a file in which `find_source` finds nothing."""
    own = [(name if "." not in name else "", column) for name, column in fields]
    index = find_column(own, RARE_TEXT, origin)
    return TextSource(None, fields[index][0], index) if index is not None and holds_words(fields[index][1]) else None


def _is_added(name: str, column: Column, export: Export) -> bool:
    parent = name.rpartition(".")[0]
    if is_weak(name) or export.reads(name):
        return False
    return (not parent or export.place.startswith(f"{parent}.")) and holds_words(column)


def read_texts(
    source: TextSource, table: Table, origin: str, records: Callable[[str], list[Record]] | None = None
) -> list[str]:
    """A row with no text has an empty string. `records` gives the table's records at a place, if they are at hand."""
    if source.column is None and source.export and (text := source.export.layout.text):
        place = source.export.place
        texts = texts_of(list(map(getter(text), records(place) if records else records_of(table, place))))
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
        found = chosen_columns([name for name, _ in fields], chosen) or find_usual(fields, TEXT, by_name_alone=True)
        if (column := only_one(fields, found, TEXT, "")) is not None:
            name, texts = fields[column][0], texts_of(fields[column][1])
            if not chosen_columns([name], chosen) and plain(name).endswith("fulltext"):
                texts = _filled_from("text", fields, texts)
            elif not chosen_columns([name], chosen) and plain(name).endswith("selftext"):
                texts = _filled_from(plain(name.rpartition(".")[0]) + "title", fields, texts)
            return _whole(texts)
    return None


def no_text_column(table: Table, fields: Fields, origin: str) -> str:
    """Word the refusal, with the fields that hold the most words first."""
    words = {name: _words_in(column[:_SAMPLED_ROWS]) for name, column in fields}
    likely = sorted(filter(words.get, words), key=lambda name: -words[name])[:_LIKELY_FIELDS]
    expected = f"{origin}: expected a text column such as 'text', 'tweet' or 'content', but found"
    if not likely:
        return f"{expected} {listing(table.names)}, and none of them holds text. Check that it is the right file."
    names = ", ".join(repr(name if len(name) <= 200 else name[:40] + "…") for name in likely)
    return f"{expected} none. The likeliest are {names}. Name one with --text-column."


def _words_in(column: Column) -> int:
    """Dates, numbers and links have no words, and a cell that repeats, such as a phone's name, counts once."""
    texts = [LINK.sub("", cell) for cell in {cell for cell in held_cells(column) if isinstance(cell, str)}]
    spaced = sum(not any(map(str.isdigit, word)) for text in texts for word in text.split())
    return spaced + sum(len(_UNSPACED.findall(text)) for text in texts)
