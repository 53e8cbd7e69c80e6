"""Finding when each post was made, how far it went and where it can be seen. A file may say none of these."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from infodemic.errors import InputError, listing
from infodemic.records.cells import as_text, texts_of
from infodemic.records.posts import Posts
from infodemic.sources.columns import COUNTS, DATE, LINK, Fields, Role, chosen_columns
from infodemic.sources.dates import DateOrderError, parse_dates
from infodemic.sources.options import ReadOptions
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import has_repost_prefix
from infodemic.sources.reach import best_measure, counted_once, parse_counts, total
from infodemic.sources.records import Getter, Record, records_of
from infodemic.sources.texts import TextSource

log = logging.getLogger(__name__)

_WEB_LINK = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_HOLDERS = ("public_metrics.", "metrics.", "stats.", "statistics.", "engagement.", "counts.")
_AUTHORS = ("user.", "author.", "account.", "author.public_metrics.")


def with_spread(posts: Posts, fields: Fields, source: TextSource, options: ReadOptions) -> Posts:
    found = _Candidates(posts, fields, source)
    reach, unit = _reach(found, posts, options)
    columns: dict[str, Any] = {"dates": _dates(found, options, posts.origin), "reach": reach, "links": _links(found)}
    return replace(posts, reach_unit=unit, **{name: cells for name, cells in columns.items() if cells is not None})


class _Candidates:
    """The columns that may hold something about a post: what its layout says, and then those with usual names."""

    def __init__(self, posts: Posts, fields: Fields, source: TextSource) -> None:
        self.layout = source.export.layout if source.export else Layout("", (), "")
        self._table, self._fields, self._export = posts.table, fields, source.export
        parents = (source.column or (source.export.place if source.export else "")).split(".")[:-1]
        self._places = ["".join(f"{part}." for part in parents[:depth]) for depth in range(len(parents), -1, -1)]

    @cached_property
    def records(self) -> list[Record]:
        return records_of(self._table, self._export.place) if self._export else []

    def named(self, chosen: Sequence[str]) -> list[tuple[str, list[str]]]:
        names = [name for name, _ in self._fields]
        found = sorted({i for choice in chosen for i in chosen_columns(names, [choice])})
        return [(names[i], texts_of(self._fields[i][1])) for i in found]

    def usual(self, getter: Getter | None, role: Role, holders: Sequence[str] = ()) -> Iterator[tuple[str, list[str]]]:
        """Yield words for each filled column, and its cells, best first. An author's date is not the post's."""
        if getter and any(cells := [as_text(getter(record)) for record in self.records]):
            yield "the export's own field", cells
        places = [place + holder for place in self._places for holder in ("", *holders)]
        merits = {
            i: (places.index(place), rank)
            for i, (name, _) in enumerate(self._fields)
            if (rank := role.rank(own := name.rpartition(".")[2])) is not None
            and (place := name.removesuffix(own)) in places
        }
        for i in sorted(merits, key=merits.__getitem__):
            if any(map(str.strip, cells := texts_of(self._fields[i][1]))):
                yield repr(self._fields[i][0]), cells


def _dates(found: _Candidates, options: ReadOptions, origin: str) -> np.ndarray | None:
    named = [(repr(name), cells) for name, cells in found.named(options.date_column)]
    problems = []
    for name, cells in named or found.usual(found.layout.date, DATE):
        try:
            dates = parse_dates(cells, options.date_order)
        except DateOrderError as error:
            problems.append(f"in {name}, {error}. Give --date-order day-first or month-first")
            continue
        unread = [cell for cell, date in zip(cells, np.isnat(dates), strict=True) if date and cell.strip()]
        if (~np.isnat(dates)).sum() > len(unread):
            log.info("%s: dates are read from %s. --date-column names another.", origin, name)
            if unread:
                log.warning("%s: %d posts have no date that can be read: %s.", origin, len(unread), listing(unread, 3))
            return dates
        problem = f"expected dates such as 2024-03-05 in {name}, but found {listing(unread, 3) or 'none'}"
        if named:
            raise InputError(f"{origin}: {problem}. Name another --date-column.")
        problems.append(f"{problem}. Name another --date-column")
    if problems:
        log.warning("%s: dates are not used: %s.", origin, problems[0])
    return None


def _reach(found: _Candidates, posts: Posts, options: ReadOptions) -> tuple[np.ndarray | None, str]:
    """Return each post's reach, and the words for what it counts."""
    counts = {name: parse_counts(cells) for name, cells in found.named(options.reach_column)}
    if empty := [name for name, values in counts.items() if np.isnan(values).all()]:
        raise InputError(
            f"{posts.origin}: expected counts such as 1200 or 1.2K in {listing(empty)}, but found none. "
            "Name another --reach-column."
        )
    if not (measure := list(counts)):
        for kind, role in COUNTS.items():
            columns = found.usual(found.layout.counts.get(kind), role, _AUTHORS if kind == "followers" else _HOLDERS)
            parsed = (parse_counts(cells) for _, cells in columns)
            if (values := next((values for values in parsed if np.nansum(values)), None)) is not None:
                counts[kind] = values
        measure = best_measure(counts)
    if not measure:
        return None, ""
    reach, unit = total([counts[name] for name in measure]), " and ".join(measure)
    log.info("%s: reach counts %s. --reach-column names another measure.", posts.origin, unit)
    if "follower" in unit.casefold() or "reach" in unit.casefold():  # each who reposts has an audience of their own
        return reach, unit
    return counted_once(reach, posts.texts, _repeats_counts(found, posts)), unit


def _repeats_counts(found: _Candidates, posts: Posts) -> list[bool]:
    """Whether each row is a repost, or a post that was collected twice."""
    test = found.layout.is_repost
    reposts = [bool(test(record)) for record in found.records] if test else list(map(has_repost_prefix, posts.texts))
    first_rows: dict[tuple[str, str], int] = {}
    for row, (post_id, text) in enumerate(zip(posts.ids, posts.texts, strict=True)):
        reposts[row] |= bool(post_id) and first_rows.setdefault((post_id, text), row) != row
    return reposts


def _links(found: _Candidates) -> list[str] | None:
    # Where a layout has its own link, a column with a usual name may be a page that the post points to.
    for _, cells in found.usual(found.layout.link, Role("link", ()) if found.layout.link else LINK):
        if any(links := [cell if _WEB_LINK.fullmatch(cell) else "" for cell in map(str.strip, cells)]):
            return links
    return None
