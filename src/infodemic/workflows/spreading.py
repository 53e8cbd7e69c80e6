"""`spread`."""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from itertools import islice
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl
from pydantic import Field

from infodemic.coordination.chance import unexplained_pairs
from infodemic.coordination.groups import WINDOW, duration, evidence, group_numbers, in_order
from infodemic.coordination.pairs import Pairs, pairs_of
from infodemic.coordination.shares import DAY, Shares, has_time_of_day
from infodemic.coordination.things import shares_of_objects, shares_of_posts
from infodemic.errors import InputError, NoRowsError, counted, listing
from infodemic.files import whole_file
from infodemic.garbage import seldom_collected
from infodemic.records.cells import texts_of
from infodemic.records.posts import Posts
from infodemic.records.table import Table
from infodemic.settings import Settings
from infodemic.sources.columns import DATE, IMAGES, Fields, Role, chosen_columns, find_usual
from infodemic.sources.details import Details, as_id
from infodemic.sources.files.formats import STANDARD_STREAM
from infodemic.sources.files.writing import print_chunks, write_table
from infodemic.sources.images.finding import export_in
from infodemic.sources.options import ReadKeywords, ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.sources.texts import find_source, rare_source, read_texts
from infodemic.workflows.pictures import Pictures
from infodemic.workflows.scoring import PathLike, check_output

log = logging.getLogger(__name__)

_OBJECT = Role("object", "object objectid")
_OBJECT_WITHOUT_TEXT = Role("object", "retweetedid retweetid retweetedstatusid repostid", "url link", "image hashtag")
_NO_OBJECT = frozenset({"null", "none", "na", "n/a", "nan", "-", "[]"})
_HAS_CLOCK = re.compile(r":|\dT\d|\d{9}")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_GRAPH = ".graphml"
_GROUPS_SHOWN, _ACCOUNTS_SHOWN = 10, 5
"""Set by eye, to fit a screen. The output file has them all."""


class _SpreadSettings(Settings):
    window: int = Field(ge=0, le=366 * DAY)
    min_shares: int | None = Field(None, ge=1, lt=2**31)
    object_column: str | None = None


@seldom_collected()
def spread(
    posts: Input,
    out: PathLike | None = None,
    *,
    window: int = WINDOW,
    min_shares: int | None = None,
    object_column: str | int | None = None,
    **read_options: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """Return the pairs of accounts that shared the same things within `window` seconds more often than chance explains.

    The columns are `account_a`, `account_b`, `shares` and `group`. With `min_shares`, return every pair that shared
    that many, by chance or not. With `out`, also write them: as a table, or as a graph if its name ends in .graphml.
    """
    given = {"window": window, "min_shares": min_shares, "object_column": object_column}
    settings = _SpreadSettings.parse(given, "spread")
    reader = Reader(ReadOptions.parse(read_options, "spread"))
    table, origin = _table(posts, reader)
    reader.check_options(origin)
    path = None if out is None else Path(out).expanduser()
    if path and path != Path(STANDARD_STREAM) and (path.suffix.lower() != _GRAPH or path.is_dir()):
        check_output(Table([], []), path, reader.paths)
    shares = _shares_in(table, origin, reader, settings)
    del table

    if settings.min_shares is None:
        pairs = unexplained_pairs(shares, settings.window)
    else:
        pairs = pairs_of(shares, settings.window, settings.min_shares)
    numbers = group_numbers(pairs, len(shares.names))
    pairs = in_order(pairs, numbers)
    names = pl.Series(shares.names, dtype=pl.String)
    frame = pl.DataFrame(
        {
            "account_a": names.gather(pairs.first),
            "account_b": names.gather(pairs.second),
            "shares": pairs.shares.astype(np.int64),
            "group": numbers[pairs.first],
        }
    )
    if path == Path(STANDARD_STREAM):
        print_chunks(Table.from_frame(frame), map(Table.from_frame, frame.iter_slices()), ".csv")
    elif path and path.suffix.lower() == _GRAPH:
        with whole_file(path) as draft, draft.open("w", encoding="utf-8") as stream:
            stream.writelines(_graphml(shares.names, pairs, numbers))
    elif path:
        write_table(Table.from_frame(frame), path)
    _tell(shares, pairs, numbers, settings)
    return frame


def _table(posts: Input, reader: Reader) -> tuple[Table, str]:
    """A folder is an unzipped export, whose posts may be in several files."""
    folder = Path(posts).expanduser() if isinstance(posts, str | Path) and posts else None
    if not (folder and os.path.isdir(folder)):  # noqa: PTH112 - it takes a name of any length
        return reader.table(posts, "the posts given")
    if not (files := export_in(folder)):
        raise InputError(f"{folder}: expected a file of posts with authors and times, or a chat's unzipped export.")
    return Table.joined([reader.table(file, "")[0] for file in files]), str(folder)


def _shares_in(table: Table, origin: str, reader: Reader, settings: _SpreadSettings) -> Shares:
    if not len(table):
        raise NoRowsError(f"{origin}: expected rows of posts, but found none. Check that it is the right file.")
    fields, options = table.fields(), reader.options
    names = [name for name, _ in fields]
    source = find_source(fields, options.text_column, origin) or rare_source(fields, origin)
    details = Details(table, fields, source, origin)
    if settings.object_column:
        if not (found := chosen_columns(names, [settings.object_column])):
            raise InputError(
                f"--object-column names {settings.object_column!r}, but the columns of {origin} are {listing(names)}."
            )
    elif source and (source.export or source.is_chosen):
        found = []
    else:
        found = find_usual(fields, _OBJECT) or ([] if source else find_usual(fields, _OBJECT_WITHOUT_TEXT))
        # Copies of a picture have other names, so a column of images is compared by what they show.
        if found and (options.image_column or found[0] in find_usual(fields, IMAGES)) and any(details.images(options)):
            found = []

    texts = read_texts(source, table, origin, details.records) if source and not found else [""] * len(table)
    posts = details.added_to(Posts(origin, table, texts), options)
    if not any(posts.authors):
        raise InputError(
            f"{origin}: expected a column such as 'author' or 'account', but found {listing(names, 30)}. "
            "Name it with --author-column."
        )
    posts = replace(posts, dates=_times(posts, fields, options))
    if left_out := int((np.isnat(posts.dates) | np.array([not author for author in posts.authors])).sum()):
        log.warning("%s: left out for having no author or no time of day: %s.", origin, counted(left_out, "row"))
    if found:
        log.info("%s: what is shared is read from %r. --object-column names another.", origin, names[found[0]])
        objects = ["" if cell.casefold() in _NO_OBJECT else cell for cell in map(as_id, texts_of(fields[found[0]][1]))]
        return shares_of_objects(posts.authors, posts.dates, objects)
    (posts,) = Pictures().added_to([reader.with_image_place(replace(posts, path=next(iter(reader.paths), None)))])
    if not (source or any(posts.shared_links) or any(posts.images)):
        raise InputError(
            f"{origin}: expected a column of posts, or one such as 'object' that says what each row shares, but found "
            f"{listing(names, 30)}. Name it with --text-column or --object-column."
        )
    log.info("%s: posts are compared by wording, links and images. --object-column names something else.", origin)
    return shares_of_posts(posts, settings.window)


def _times(posts: Posts, fields: Fields, options: ReadOptions) -> np.ndarray:
    """Return the dates that have a time of day. Only the cell tells a bare date from a true midnight."""
    names = [name for name, _ in fields]
    if np.isnat(posts.dates).all():
        raise InputError(
            f"{posts.origin}: expected a column of times such as 2024-03-05 14:30:00, but none of "
            f"{listing(names, 30)} is read as one. Name it with --date-column."
        )
    timed = has_time_of_day(posts.dates)
    midnights = np.flatnonzero(timed & (posts.dates.astype(np.int64) % DAY == 0))
    if len(midnights) and (found := chosen_columns(names, options.date_column) or find_usual(fields, DATE)):
        cells = texts_of(fields[found[0]][1])
        timed[midnights] = [bool(_HAS_CLOCK.search(cells[row])) for row in midnights]
    if not timed.any():
        raise InputError(
            f"{posts.origin}: expected times such as 2024-03-05 14:30:00, but its dates have no time of day, so they "
            "cannot show who shared something at the same moment. Name another --date-column, or export the times."
        )
    return np.where(timed, posts.dates, np.datetime64("NaT"))


def _graphml(names: list[str], pairs: Pairs, numbers: np.ndarray) -> Iterator[str]:
    """Gephi shows a node's `label`, and draws an edge as thick as its `weight`."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for key, owner, kind in (("label", "node", "string"), ("group", "node", "int"), ("weight", "edge", "double")):
        yield f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="undirected">\n'
    for account in np.flatnonzero(numbers):
        label = escape(_NOT_IN_XML.sub("\ufffd", names[account]))
        yield f'<node id="n{account}"><data key="label">{label}</data>'
        yield f'<data key="group">{numbers[account]}</data></node>\n'
    for first, second, weight in zip(pairs.first, pairs.second, pairs.shares, strict=True):
        yield f'<edge source="n{first}" target="n{second}"><data key="weight">{weight}</data></edge>\n'
    yield "</graph>\n</graphml>\n"


def _tell(shares: Shares, pairs: Pairs, numbers: np.ndarray, settings: _SpreadSettings) -> None:
    if len(shares) and shares.precision() > 1:
        log.info("The times are no finer than %s, and are compared as they are given.", duration(shares.precision()))
    found = (
        f"{counted(len(pairs), 'pair')}, in {counted(int(numbers.max(initial=0)), 'group')}, with "
        f"{np.count_nonzero(numbers):,} of the {counted(len(shares.names), 'account')}"
    )
    if settings.min_shares is None:
        log.info("Sharing the same things at the same time more often than chance explains: %s.", found)
    else:
        things = counted(settings.min_shares, "thing")
        log.info("Sharing at least %s within %s, by chance or not: %s.", things, duration(settings.window), found)
    if not len(pairs):
        log.info("A longer --window finds slower sharing, and --min-shares 1 lists every pair that ever met.")
        return
    for number, (seen, _) in enumerate(islice(evidence(shares, pairs, numbers, settings.window), _GROUPS_SHOWN), 1):
        accounts = (shares.names[account] for account in np.flatnonzero(numbers == number))
        log.info("Group %d: %s (%s)", number, seen, listing(accounts, _ACCOUNTS_SHOWN))
    log.info("This shows timing, not intent: one newsroom's accounts and automatic feeds share together too.")
