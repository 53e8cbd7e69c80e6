"""From whatever a user passes (a path, a corpus name, a list, a data frame) to posts."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from infodemic.errors import InputError, NoRowsError, listing
from infodemic.records.cells import is_filled, texts_of
from infodemic.records.posts import Posts
from infodemic.records.table import Chunks, Table
from infodemic.sources import corpora
from infodemic.sources.columns import CLAIM, DATE, ID, LABEL, REACH, TEXT, Fields, Role, chosen_columns, find_usual
from infodemic.sources.files.formats import chunks_of, format_of
from infodemic.sources.files.in_memory import table_of
from infodemic.sources.files.stdin import STANDARD_STREAM, standard_input
from infodemic.sources.ids import find_ids
from infodemic.sources.label_columns import (
    find_hints,
    find_labels,
    find_sampled,
    hints_in_array,
    labels_in_array,
    plain_array,
)
from infodemic.sources.options import ReadOptions
from infodemic.sources.outline import outline_of
from infodemic.sources.spread import with_spread
from infodemic.sources.streams import ChunkReader, PostStream
from infodemic.sources.texts import earlier_texts, find_source, no_text_column, read_texts

log = logging.getLogger(__name__)

Input = Any
"""A path, a corpus name, a data frame, a dict of columns, or a list of strings, dicts or (text, label) pairs."""

Use = Literal["posts", "target", "labelled", "labels", "hints", "audited"]
"""`posts` and `target` never read labels. `labels` and `hints` may give ids for text. `audited` may lack labels."""

_STANDARD_INPUT = "standard input"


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
        posts = self._posts(table, origin, use, format_of(origin) if _is_name(given) else None)
        return replace(posts, path=Path(origin)) if _is_name(given) and Path(origin) in self.paths else posts

    def aligned(self, given: Input, target: Posts, use: Literal["labels", "hints"]) -> Posts | None:
        """Return the target's rows with a plain array's labels or hints, or None if `given` is no such array."""
        if (column := plain_array(given, use, self.options)) is None:
            return None
        posts = replace(target, origin=f"the {use} given", path=None)
        if use == "hints":
            return replace(posts, hints=hints_in_array(column, len(target), self.options))
        return replace(posts, labels=labels_in_array(column, len(target), self.options))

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
                copy, extension = stack.enter_context(standard_input(input_format))
                suffix, origin = format_of(f"input{extension}"), _STANDARD_INPUT
                chunks = chunks_of(copy, f"input{extension}", self.options, origin)
            else:
                chunks, origin = stack.enter_context(self._opened(given, "the posts given"))
                suffix = format_of(origin)
            parts = chunks()
            first = list(islice(parts, 2))
            if len(first) < 2:
                whole = self._posts(Table.joined(first), origin, "posts", suffix if _is_name(given) else None)
                yield PostStream(whole.table, len(whole.table), suffix, lambda: iter([whole]))
                return
            outline, rows = outline_of(chain(first, parts), self.options.text_column)
            del first
            fields = self._fields(outline, origin)
            if (source := find_source(fields, self._chosen_for(TEXT, fields), origin)) is None:
                raise _no_text(outline, fields, origin, suffix)
            log.info("%s: the posts are %s.", origin, source)
            yield PostStream(outline, rows, suffix, ChunkReader(chunks, outline, rows, source, origin))

    def _posts(self, table: Table, origin: str, use: Use, suffix: str | None) -> Posts:
        """`suffix` is None for an input in memory, whose caller knows what it holds."""
        if suffix is None and use == "posts" and not len(table):
            return Posts(origin, table if table.names else Table(["text"], [[]]), [])
        fields = every_field = self._fields(table, origin)
        if use == "hints":
            # A hint's claim is a model's sentence. It is the post only if nothing else says which post is meant.
            others = [("" if CLAIM.rank(name) is not None else name, column) for name, column in fields]
            names = [name for name, _ in others]
            chosen = (*self.options.text_column, *self.options.id_column)
            if find_usual(others, TEXT) or find_usual(others, ID) or chosen_columns(names, chosen):
                fields = others
        chosen = self._chosen_for(TEXT, fields)
        source = find_source(fields, chosen, origin)
        is_matched = use in ("target", "labels", "hints")  # to the posts of other files and other days
        export = source.export if source else None
        ids = find_ids(table, fields, export, self._chosen_for(ID, fields), origin) if is_matched else None
        if source is None and not (use in ("labels", "hints") and ids):
            raise _no_text(table, fields, origin, suffix)
        posts = Posts(origin, table, read_texts(source, table, origin) if source else [""] * len(table), ids or [])
        if source and (suffix or source.column != "text"):
            log.info("%s: the posts are %s. Rows with no text: %s.", origin, source, f"{posts.texts.count(''):,}")
        if source is None:
            log.info("%s has no text column, so its rows are known by their ids. --text-column names one.", origin)
        elif is_matched:
            earlier = earlier_texts(source, fields, chosen)
            posts = replace(posts, earlier_texts=None if earlier == posts.texts else earlier)

        if use == "target" and source:
            self._check_target(fields, posts.texts, origin)
            return with_spread(posts, fields, source, self.options)
        if use == "hints":
            rest = [field for field in every_field if not (source and field[0] == source.column)]
            return replace(posts, hints=find_hints(table, rest, self.options, origin))
        return posts if use == "posts" else self._with_labels(posts, fields, use)

    def _with_labels(self, posts: Posts, fields: Fields, use: Use) -> Posts:
        labels = find_labels(posts.table, fields, self._chosen_for(LABEL, fields), self.options, posts.origin)
        if labels is None and use != "audited":
            raise InputError(
                f"{posts.origin}: expected a label column such as 'label' or 'is_misinfo', but found "
                f"{listing((name for name, _ in fields), 30)}. Name it with --label-column."
            )
        return replace(posts, labels=labels, sampled=find_sampled(fields, posts.origin) if use == "labels" else None)

    def _fields(self, table: Table, origin: str) -> Fields:
        if not len(table):
            raise NoRowsError(f"{origin}: expected rows of posts, but found none. Check that it is the right file.")
        fields = table.fields()
        self._match_options([name for name, _ in fields])
        if not self._several:
            self.check_options(origin)
        return fields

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

    def _chosen_for(self, role: Role, fields: Fields) -> tuple[str, ...]:
        if self._several and find_usual(fields, TEXT) and len(find_usual(fields, role)) == 1:
            # A column number is meant for the file without usable names, not for its neighbours.
            return tuple(name for name in self._chosen[role] if not name.isdecimal())
        return self._chosen[role]

    def _check_target(self, fields: Fields, texts: list[str], origin: str) -> None:
        if not any(texts):
            raise InputError(f"{origin}: every row's text is empty. Name the right column with --text-column.")
        names = [name for name, _ in fields]
        seen = chosen_columns(names, self.options.label_column) or find_usual(fields, LABEL)
        if seen and any(map(is_filled, texts_of(fields[seen[0]][1]))):
            log.warning(
                "%s has a label column (%r). Labels in the target are never read: only --labels gives them.",
                origin,
                names[seen[0]],
                extra={"for_editors": False},
            )

    @contextmanager
    def _opened(self, given: Input, origin: str) -> Iterator[tuple[Chunks, str]]:
        if not _is_name(given):
            yield partial(iter, [table_of(given, self.options)]), origin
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


def _is_name(given: Input) -> bool:
    return isinstance(given, str | os.PathLike)


def _no_text(table: Table, fields: Fields, origin: str, suffix: str | None) -> InputError:
    advice = [no_text_column(table, fields, origin)]
    if suffix in (".csv", ".tsv", ".xlsx"):
        advice.append("If the first row is a post, add --no-header, and give --text-column as a number.")
        if origin == _STANDARD_INPUT:
            advice.append("For a post on each line, add --input-format txt.")
    return InputError(" ".join(advice))
