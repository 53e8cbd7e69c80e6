"""From whatever a user passes (a path, a corpus name, a list, a data frame) to posts."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from infodemic.errors import InputError, NoRowsError, listing
from infodemic.records.arrays import HINT_KEYS, as_column, is_number
from infodemic.records.cells import is_filled, texts_of
from infodemic.records.posts import IMAGE_TEXT, Posts, with_image_text
from infodemic.records.table import Chunks, Table
from infodemic.sources import corpora
from infodemic.sources.columns import ID, LABEL, TEXT, Fields, Role, chosen_columns, find_usual, spelling
from infodemic.sources.details import Details
from infodemic.sources.files.formats import FORMATS, STANDARD_STREAM, chunks_of, format_of, standard_input
from infodemic.sources.files.in_memory import table_of
from infodemic.sources.hints import CHANCE, find_hints, hints_in_array, without_claim
from infodemic.sources.images.finding import export_in, has_attachments, image_place_of, screenshots_in
from infodemic.sources.labels import NO, YES, find_labels, find_sampled, is_known, labels_in_array
from infodemic.sources.options import ReadOptions
from infodemic.sources.platforms import whatsapp
from infodemic.sources.platforms.chats import TELEGRAM
from infodemic.sources.streams import ChunkReader, PostStream, outline_of
from infodemic.sources.texts import earlier_texts, find_source, no_text_column, rare_source, read_texts
from infodemic.text.links import WEB_ADDRESS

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
        self._chosen = {name.removesuffix("_column"): value for name, value in options if name.endswith("_column")}
        self._unmatched = {(role, name) for role, names in self._chosen.items() for name in names}
        self._names_seen: dict[str, None] = {}

    def read(self, given: Input, use: Use) -> Posts:
        if use == "target" and (posts := self._with_attachments(given)) is not None:
            return posts
        table, origin = self.table(given, f"the {use if use in ('labels', 'hints') else 'posts'} given")
        posts = self._posts(table, origin, use, format_of(origin) if _is_name(given) else None)
        posts = replace(posts, path=self._path_of(given, origin))
        return self.with_image_place(posts) if use == "target" else posts

    def with_image_place(self, posts: Posts) -> Posts:
        """For posts that came from no file, only a column that the user named is followed."""
        if not _names_files(posts.images):
            if self.options.image_column and any(posts.images):
                log.warning("%s: its images are links, which are never fetched. Save them beside it.", posts.origin)
            return posts
        return (
            replace(posts, image_place=image_place_of(posts.path)) if posts.path or self.options.image_column else posts
        )

    def _path_of(self, given: Input, origin: str) -> Path | None:
        return Path(origin) if _is_name(given) and Path(origin) in self.paths else None

    def _with_attachments(self, given: Input) -> Posts | None:
        """Read an unzipped export, or a folder or zip archive of screenshots. Return None for any other input."""
        if not _is_name(given) or (isinstance(given, str) and (not given or corpora.is_name(given))):
            return None
        if not os.path.exists(place := Path(given).expanduser()):  # noqa: PTH110 - it takes a name of any length
            return None
        if place.is_dir() and (files := export_in(place)):
            parts = [self._posts(*self.table(file, ""), "target", format_of(file.name)) for file in files]
            return self.with_image_place(replace(Posts.joined(parts), origin=str(place), path=files[0]))
        if (table := screenshots_in(place)) is None:
            return None
        names = texts_of(table.columns[0])
        log.info("%s: each of its images is a post: %s.", place, f"{len(names):,}")
        self.paths.append(place)
        images: list[tuple[str, ...]] = [(name,) for name in names]
        return Posts(str(place), table, [""] * len(names), names, images=images, image_place=place)

    def aligned(self, given: Input, target: Posts, use: Literal["labels", "hints"]) -> Posts | None:
        """Return the target's rows with a plain array's labels or hints, or None if `given` is no such array."""
        if (column := _plain_array(given, use, self.options)) is None:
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
        is_piped = isinstance(given, str) and given == STANDARD_STREAM
        if not is_piped and (attached := self._with_attachments(given)) is not None:
            yield PostStream(attached.table, len(attached), ".csv", lambda: iter([attached]), may_have_images=True)
            return
        with ExitStack() as stack:
            if is_piped:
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
                stream = PostStream(whole.table, len(whole.table), suffix, lambda: iter([whole]))
                yield self._naming_images(stream, self._path_of(given, origin), origin)
                return
            outline, rows = outline_of(chain(first, parts), self.options.text_column)
            del first
            fields = self._fields(outline, origin)
            source = find_source(fields, self._chosen_for(TEXT, fields), origin) or rare_source(fields, origin)
            if source is None:
                raise self._no_text(outline, fields, origin, suffix)
            log.info("%s: the posts are %s.", origin, source)
            stream = PostStream(outline, rows, suffix, ChunkReader(chunks, outline, rows, source, origin))
            yield self._naming_images(stream, self._path_of(given, origin), origin)

    def _naming_images(self, stream: PostStream, path: Path | None, origin: str) -> PostStream:
        """Finding each row's images takes time, so it is done only where the outline gives cause."""
        if not (stream.rows and (path or self.options.image_column)):
            return stream
        fields = stream.outline.fields()
        source = find_source(fields, self._chosen_for(TEXT, fields), origin) or rare_source(fields, origin)

        def images_of(table: Table) -> list[tuple[str, ...]]:
            return Details(table, table.fields(), source, origin).images(self.options)

        # A chat's outline may well have no row with an attachment.
        is_chat = source and source.export and source.export.layout in (whatsapp.LAYOUT, TELEGRAM)
        if not (
            self.options.image_column
            or (is_chat and path and has_attachments(path))
            or (path and _names_files(images_of(stream.outline)))
        ):
            return stream

        def chunks() -> Iterator[Posts]:
            place = image_place_of(path)
            return (replace(one, images=images_of(one.table), image_place=place) for one in stream.chunks())

        return replace(stream, chunks=chunks, may_have_images=True)

    def _posts(self, table: Table, origin: str, use: Use, suffix: str | None) -> Posts:
        """`suffix` is None for an input in memory, whose caller knows what it holds."""
        if suffix is None and use == "posts" and not len(table):
            return Posts(origin, table if table.names else Table(["text"], [[]]), [])
        every_field = self._fields(table, origin)
        fields = without_claim(every_field, self.options) if use == "hints" else every_field
        chosen = self._chosen_for(TEXT, fields)
        source = find_source(fields, chosen, origin)
        if source is None and use in ("labels", "hints"):
            ids = Details(table, fields, None, origin).ids([""] * len(table), self._chosen_for(ID, fields))
            if ids:
                log.info("%s has no text column, so its rows are known by their ids. --text-column names one.", origin)
                return self._with_answers(Posts(origin, table, [""] * len(table), ids), every_field, use)
        if (source := source or rare_source(fields, origin)) is None:
            bare, has_images = Details(table, fields, None, origin), use == "target" or self.options.image_column
            if use in ("target", "posts") and has_images and _names_files(bare.images(self.options)):
                log.info("%s has no text column, so its posts are its images. --text-column names one.", origin)
                blank = [""] * len(table)
                posts = Posts(origin, table, blank, bare.ids(blank, self._chosen_for(ID, fields)))
                return bare.added_to(posts, self.options)
            raise self._no_text(table, fields, origin, suffix)

        # Only these are matched to the posts of other files and other days. Scoring needs nothing but the texts.
        details = Details(table, fields, source, origin) if use in ("target", "labels", "hints") else None
        posts = Posts(origin, table, read_texts(source, table, origin, details.records if details else None))
        if suffix or source.column != "text":
            log.info("%s: the posts are %s. Rows with no text: %s.", origin, source, f"{posts.texts.count(''):,}")
        if details:
            ids, earlier = details.ids(posts.texts, self._chosen_for(ID, fields)), earlier_texts(source, fields, chosen)
            posts = replace(posts, ids=ids, earlier_texts=None if earlier == posts.texts else earlier)
            if use == "target":
                posts = details.added_to(posts, self.options)
                self._check_target(fields, posts)
                return posts
            if source.column != IMAGE_TEXT and (words := dict(fields).get(IMAGE_TEXT)) is not None:  # as in queue.csv
                posts = replace(posts, texts=list(map(with_image_text, posts.texts, texts_of(words))))
        if use == "hints":
            every_field = [(name, column) for name, column in every_field if name != source.column]
        return posts if use == "posts" else self._with_answers(posts, every_field, use)

    def _with_answers(self, posts: Posts, fields: Fields, use: Use) -> Posts:
        if use == "hints":
            return replace(posts, hints=find_hints(posts.table, fields, self.options, posts.origin))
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
                f"--{role}-column names {name!r}, but the columns of {origin} are {listing(self._names_seen)}."
            )

    def _match_options(self, names: list[str]) -> None:
        self._names_seen |= dict.fromkeys(names)
        self._unmatched = {(role, name) for role, name in self._unmatched if not chosen_columns(names, [name])}

    def _chosen_for(self, role: Role, fields: Fields) -> tuple[str, ...]:
        if self._several and find_usual(fields, TEXT) and len(find_usual(fields, role)) == 1:
            # A column number is meant for the file without usable names, not for its neighbours.
            return tuple(name for name in self._chosen[role.name] if not name.isdecimal())
        return self._chosen[role.name]

    def _check_target(self, fields: Fields, posts: Posts) -> None:
        origin = posts.origin
        if not (any(posts.texts) or _names_files(posts.images)):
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

    def _no_text(self, table: Table, fields: Fields, origin: str, suffix: str | None) -> InputError:
        advice = [no_text_column(table, fields, origin)]
        if self.options.text_column and not chosen_columns([name for name, _ in fields], self.options.text_column):
            advice.append(f"--text-column names {listing(self.options.text_column)}, which it does not have.")
        if suffix in (".csv", ".tsv", ".xlsx"):
            advice.append("If the first row is a post, add --no-header, and give --text-column as a number.")
            if origin == _STANDARD_INPUT:
                advice.append("For a post on each line, add --input-format txt.")
        return InputError(" ".join(advice))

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
            found = "a folder with no chat or images" if os.path.isdir(path) else "nothing"  # noqa: PTH112
            raise InputError(
                f"{str(given)[:200]}: expected a file or a corpus name, but found {found} there. Check the path; "
                "`infodemic datasets list` names the corpora."
            )


def _names_files(images: list[tuple[str, ...]]) -> bool:
    return not all(WEB_ADDRESS.fullmatch(name) for names in images for name in names)


def _is_name(given: Input) -> bool:
    return isinstance(given, str | os.PathLike)


def each_input(given: Input, may_be_posts: bool = False) -> list[Input]:
    """Return the inputs in a list of paths, corpus names or data frames, each file once, or else the one that it is.

    With `may_be_posts`, a list of strings is one input unless every one of them names a file.
    """
    if given is None or (isinstance(given, list | tuple) and not given and not may_be_posts):
        return []
    if not (isinstance(given, list | tuple) and given and all(_is_input(item, may_be_posts) for item in given)):
        return [given]
    distinct = {os.path.realpath(one) if isinstance(one, str | os.PathLike) else i: one for i, one in enumerate(given)}
    return list(distinct.values())


def _is_input(item: Any, may_be_post: bool) -> bool:
    if isinstance(item, str):
        named = item.lower().removesuffix(".gz").removesuffix(".zst").endswith(FORMATS) and "://" not in item
        return not may_be_post or named or os.path.exists(item) or corpora.is_name(item)  # noqa: PTH110 - any length
    parts = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
    holds_rows = any(isinstance(part, list | tuple) for part in parts) and not any(isinstance(p, str) for p in parts)
    return holds_rows or isinstance(item, os.PathLike) or hasattr(item, "columns")


def _plain_array(given: Any, use: str, options: ReadOptions) -> list[Any] | None:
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
