"""From whatever a user passes (a path, a corpus name, a list, a data frame) to posts."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from infodemic.errors import InputError, NoRowsError, listing
from infodemic.io import corpora
from infodemic.io.columns import (
    DATE,
    HINT,
    ID,
    LABEL,
    REACH,
    SAMPLED,
    TEXT,
    Fields,
    Role,
    chosen_columns,
    find_column,
    find_usual,
)
from infodemic.io.formats import chunks_of, format_of
from infodemic.io.in_memory import table_of
from infodemic.io.labels import NO, YES, parse_hints, parse_labels, spelling
from infodemic.io.limits import MAX_POST_CHARACTERS, too_long
from infodemic.io.options import ReadOptions
from infodemic.io.outline import outline_of
from infodemic.io.posts import Posts
from infodemic.io.spread import find_dates, find_links, find_reach
from infodemic.io.stdin import STANDARD_STREAM, standard_input
from infodemic.io.table import Chunks, Table
from infodemic.text.cleaning import whole_characters

log = logging.getLogger(__name__)

Input = Any
"""A path, a corpus name, a data frame, a dict of columns, or a list of strings, dicts or (text, label) pairs."""

Use = Literal["posts", "target", "labelled", "labels", "hints", "audited"]
"""`posts` and `target` never read labels. `labels` and `hints` may give ids for text. `audited` may lack labels."""

_STANDARD_INPUT = "standard input"


@dataclass(frozen=True)
class PostStream:
    outline: Table
    """Rows that between them have every column, and every type of cell."""
    rows: int
    suffix: str
    chunks: Callable[[], Iterator[Posts]]

    def numbered(self) -> Iterator[tuple[slice, Posts]]:
        """Each chunk, with its place among the rows."""
        start = 0
        for chunk in self.chunks():
            yield slice(start, start := start + len(chunk.texts)), chunk


class Reader:
    """Reads the inputs of one command. A column option need only fit one of them."""

    def __init__(self, options: ReadOptions, several: bool = False) -> None:
        self.options = options
        self.paths: list[Path] = []
        self._several = several
        self._chosen = {TEXT: options.text_column, LABEL: options.label_column, ID: options.id_column}
        self._chosen |= {DATE: options.date_column, REACH: options.reach_column}
        self._unmatched = {(role, name) for role, names in self._chosen.items() for name in names}
        self._names_seen: dict[str, None] = {}

    def read(self, given: Input, use: Use) -> Posts:
        table, origin = self.table(given, f"the {use if use in ('labels', 'hints') else 'posts'} given")
        return self._posts(table, origin, use)

    def table(self, given: Input, origin: str) -> tuple[Table, str]:
        """Return an input's rows, whatever they hold, and its name in messages: `origin` if it is in memory."""
        with self._opened(given, origin) as (chunks, origin):
            table = Table.joined(list(chunks()))
        if self._unmatched:
            self._match_options([name for name, _ in table.fields()])
        return table, origin

    @contextmanager
    def stream(self, given: Input, input_format: str | None = None) -> Iterator[PostStream]:
        """Check the whole input, and yield it to be read chunk by chunk. "-" is standard input."""
        with ExitStack() as stack:
            if isinstance(given, str) and given == STANDARD_STREAM:
                copy, suffix = stack.enter_context(standard_input(input_format))
                name, origin = f"input{suffix}", _STANDARD_INPUT
                chunks = chunks_of(copy, name, self.options, origin)
            else:
                chunks, origin = stack.enter_context(self._opened(given, "the posts given"))
                name = origin
            parts = chunks()
            first = list(islice(parts, 2))
            if len(first) < 2:
                whole = self._posts(Table.joined(first), origin, "posts")
                yield PostStream(whole.table, len(whole.table), format_of(name), lambda: iter([whole]))
                return
            outline, rows = outline_of(chain(first, parts), self.options.text_column)
            del first
            self._posts(outline, origin, "posts")
            yield PostStream(outline, rows, format_of(name), partial(self._each_chunk, chunks, outline, rows, origin))

    def _each_chunk(self, chunks: Chunks, outline: Table, rows: int, origin: str) -> Iterator[Posts]:
        done = 0
        for chunk in chunks():
            if done + len(chunk) > rows or not set(chunk.names) <= set(outline.names):
                break
            # Beside the outline, a chunk has the text column that the whole file would have.
            both = Table.joined([outline, chunk])
            text = find_column(both.fields(), TEXT, origin, self._chosen[TEXT], quiet=True)
            cells = text[1][len(outline) :] if text else [""] * len(chunk)
            yield Posts(origin, chunk.with_names(outline.names), _texts(cells, origin))
            done += len(chunk)
        else:
            if done == rows:
                return
        raise InputError(f"{origin} changed while it was being read. Let it finish, or score a copy.")

    def _posts(self, table: Table, origin: str, use: Use) -> Posts:
        if not len(table):
            raise NoRowsError(f"{origin}: expected rows of posts, but found none. Check that it is the right file.")
        fields = table.fields()
        self._match_options([name for name, _ in fields])
        if not self._several:
            self.check_options(origin)

        text = self._find(fields, TEXT, origin)
        ids = self._find(fields, ID, origin) if use in ("target", "labels", "hints") else None
        if text is None and not (use in ("labels", "hints") and ids):
            raise InputError(
                f"{origin}: expected a text column such as 'text', 'tweet' or 'content', but found "
                f"{listing(table.names)}. Name it with --text-column; if that row is a post, add --no-header."
                + " For a post on each line, add --input-format txt."
                * (origin == _STANDARD_INPUT)
            )
        texts = _texts(text[1], origin) if text else [""] * len(table)
        id_cells = [_id(cell) for cell in ids[1]] if ids else None
        if use == "posts":
            return Posts(origin, table, texts)
        if use == "target":
            self._check_target(fields, texts, origin)
            name, reposts = text[0] if text else "", [post.startswith("RT @") for post in texts]
            reach, unit = find_reach(fields, name, texts, reposts, self.options, origin)
            dates, links = find_dates(fields, name, self.options, origin), find_links(fields, name)
            return Posts(origin, table, texts, id_cells, dates=dates, reach=reach, reach_unit=unit, links=links)
        if use == "hints":
            if (hint := find_column(fields, HINT, origin)) is None:
                raise InputError(f"{origin}: expected a column named 'hint', but found {listing(table.names)}. Add it.")
            return Posts(origin, table, texts, id_cells, hints=parse_hints(hint[1], hint[0], self.options, origin))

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
        if self._unmatched:
            role, name = min(self._unmatched, key=lambda pair: pair[1])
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

    @contextmanager
    def _opened(self, given: Input, origin: str) -> Iterator[tuple[Chunks, str]]:
        if not isinstance(given, str | os.PathLike):
            yield partial(iter, [table_of(given)]), origin
        elif os.path.isfile(path := Path(given).expanduser()):  # noqa: PTH113 - it takes a name of any length
            self.paths.append(path)
            with path.open("rb") as stream:
                yield chunks_of(stream, path.name, self.options, str(path)), str(path)
        elif isinstance(given, str) and corpora.is_name(given):
            yield partial(iter, [corpora.load(given, self.options.data_dir)]), given
        else:
            found = "a folder" if os.path.isdir(path) else "nothing"  # noqa: PTH112
            raise InputError(
                f"{str(given)[:200]}: expected a file or a corpus name, but found {found} there. Check the path; "
                "`infodemic datasets list` names the corpora."
            )


def _texts(cells: list[str], origin: str) -> list[str]:
    if len(longest := max(cells, key=len, default="")) > MAX_POST_CHARACTERS:
        raise too_long(f"{origin}, the post that begins {longest[:30]!r}")
    return ["" if cell.isspace() else whole_characters(cell) for cell in cells]


def _id(cell: str) -> str:
    """A data frame with one id missing writes the others as 12.0."""
    cell = whole_characters(cell.strip())
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def _sampled(fields: Fields, origin: str) -> list[bool] | None:
    column = find_column(fields, SAMPLED, origin)
    if column is None:
        return None
    values = [spelling(cell) for cell in column[1]]
    if unknown := set(values) - YES - NO - {""}:
        raise InputError(f"{origin}: expected 1 or 0 in column {column[0]!r}, but found {listing(sorted(unknown))}.")
    return [value in YES for value in values]
