"""From whatever a user passes (a path, a corpus name, a list, a data frame) to posts."""

import logging
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import polars as pl

from infodemic.data import corpora
from infodemic.data.cleaning import whole_characters
from infodemic.data.columns import ID, LABEL, SAMPLED, TEXT, Role, chosen_columns, find_column, find_usual
from infodemic.data.labels import NO, YES, parse_labels, spelling
from infodemic.data.options import ReadOptions
from infodemic.data.posts import Posts
from infodemic.data.reading import read_table
from infodemic.data.table import Table
from infodemic.errors import InputError, listing

log = logging.getLogger(__name__)

Input = Any
"""A path, a corpus name, a data frame, a dict of columns, or a list of strings, dicts or (text, label) pairs."""

Use = Literal["posts", "target", "labelled", "labels", "audited"]
"""`posts` and `target` never read labels. `labels` may give ids in place of text. `audited` may lack labels."""

Fields = list[tuple[str, list[Any]]]


class Reader:
    """Reads the inputs of one command. A column option need only fit one of them."""

    def __init__(self, options: ReadOptions, several: bool = False) -> None:
        self.options = options
        self.paths: list[Path] = []
        self._several = several
        self._chosen = {TEXT: options.text_column, LABEL: options.label_column, ID: options.id_column}
        self._unmatched = {(role, name) for role, names in self._chosen.items() for name in names}
        self._names_seen: dict[str, None] = {}

    def read(self, given: Input, use: Use) -> Posts:
        table, origin = self._table(given, use)
        if not len(table):
            raise InputError(f"{origin}: expected rows of posts, but found none. Check that it is the right file.")
        fields = table.fields()
        self._match_options([name for name, _ in fields])
        if not self._several:
            self.check_options(origin)

        text = self._find(fields, TEXT, origin)
        ids = self._find(fields, ID, origin) if use in ("target", "labels") else None
        if text is None and not (use == "labels" and ids):
            raise InputError(
                f"{origin}: expected a text column such as 'text', 'tweet' or 'content', but found "
                f"{listing(table.names)}. Name it with --text-column; if that row is a post, add --no-header."
            )
        texts = [whole_characters(cell) if cell.strip() else "" for cell in text[1]] if text else [""] * len(table)
        id_cells = [_id(cell) for cell in ids[1]] if ids else None
        if use in ("posts", "target"):
            if use == "target":
                self._check_target(fields, texts, origin)
            return Posts(origin, table, texts, id_cells)

        label = self._find(fields, LABEL, origin)
        if label is None and use == "audited":
            return Posts(origin, table, texts)
        if label is None:
            raise InputError(
                f"{origin}: expected a label column such as 'label' or 'is_misinfo', but found "
                f"{listing(table.names)}. Name it with --label-column."
            )
        labels = parse_labels(label[1], label[0], self.options, origin)
        return Posts(origin, table, texts, id_cells, labels, _sampled(fields, origin) if use == "labels" else None)

    def check_options(self, origin: str = "the inputs") -> None:
        """Refuse a column option that fitted no input: most likely it is misspelt."""
        for role, name in sorted(self._unmatched, key=lambda pair: pair[1]):
            raise InputError(
                f"--{role.name}-column names {name!r}, but the columns of {origin} are {listing(self._names_seen)}."
            )

    def _match_options(self, names: list[str]) -> None:
        self._names_seen |= dict.fromkeys(names)
        self._unmatched = {(role, name) for role, name in self._unmatched if not chosen_columns(names, [name])}

    def _find(self, fields: Fields, role: Role, origin: str) -> tuple[str, list[str]] | None:
        chosen = self._chosen[role]
        if self._several and find_usual(fields, TEXT):
            # A column number is meant for the file without usable names, not for its neighbours.
            chosen = tuple(name for name in chosen if not name.isdecimal() or len(find_usual(fields, role)) != 1)
        return find_column(fields, role, origin, chosen)

    def _check_target(self, fields: Fields, texts: list[str], origin: str) -> None:
        if not any(texts):
            raise InputError(f"{origin}: every row's text is empty. Name the right column with --text-column.")
        names = [name for name, _ in fields]
        if seen := chosen_columns(names, self.options.label_column) or find_usual(fields, LABEL):
            log.warning(
                "%s has a label column (%r). Labels in the target are never read: only --labels gives them.",
                origin,
                names[seen[0]],
            )

    def _table(self, given: Input, use: Use) -> tuple[Table, str]:
        if not isinstance(given, str | os.PathLike):
            return table_of(given), f"the {'labels' if use == 'labels' else 'posts'} given"
        path = Path(given).expanduser()
        if isinstance(given, str) and corpora.is_name(given) and not os.path.isfile(path):  # noqa: PTH113
            return corpora.load(given, self.options.data_dir), given
        if not os.path.isfile(path):  # noqa: PTH113 - unlike Path.is_file, it takes a name of any length
            found = "a folder" if os.path.isdir(path) else "nothing"  # noqa: PTH112
            raise InputError(
                f"{str(given)[:200]}: expected a file or a corpus name, but found {found} there. Check the path; "
                "`infodemic datasets list` names the corpora."
            )
        self.paths.append(path)
        return read_table(path, self.options), str(path)


def table_of(data: Any) -> Table:
    """Take posts that are already in memory."""
    if isinstance(data, pl.DataFrame):
        return Table.from_frame(data)
    if hasattr(data, "columns") and hasattr(data, "isna"):  # pandas, without importing it
        return Table([str(name) for name in data.columns], [_values(column) for _, column in data.items()])
    if isinstance(data, Mapping):
        columns = [_values(column) for column in data.values()]
        if len({len(column) for column in columns}) > 1:
            raise InputError(f"Expected columns of one length, but found {listing(map(len, columns))}.")
        return Table([str(name) for name in data], list(columns))
    return Table.from_records([_record(item) for item in _values(data)])


def _values(column: Any) -> list[Any]:
    if hasattr(column, "isna"):
        return [None if missing else cell for cell, missing in zip(column.tolist(), column.isna(), strict=True)]
    if isinstance(column, str | bytes) or not isinstance(column, Iterable):
        raise InputError(f"Expected a path, a list of posts or a data frame, but found {type(column).__name__}.")
    return list(column)


def _record(item: Any) -> Mapping[Any, Any]:
    if isinstance(item, Mapping):
        return item
    if isinstance(item, tuple | list):
        if len(item) != 2:
            raise InputError(f"Expected (text, label) pairs, but found an item with {len(item)} parts.")
        return {"text": item[0], "label": item[1]}
    return {"text": item}


def _id(cell: str) -> str:
    """A data frame with one id missing writes the others as 12.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", whole_characters(cell.strip()))


def _sampled(fields: Fields, origin: str) -> list[bool] | None:
    column = find_column(fields, SAMPLED, origin)
    if column is None:
        return None
    values = [spelling(cell) for cell in column[1]]
    if unknown := set(values) - YES - NO - {""}:
        raise InputError(f"{origin}: expected 1 or 0 in column {column[0]!r}, but found {listing(sorted(unknown))}.")
    return [value in YES for value in values]
