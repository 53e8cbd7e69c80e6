"""Finding what a file says of each post besides its text: id, date, reach, link, author, shared links and images."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from infodemic.errors import InputError, listing
from infodemic.records.cells import Column, cells, decoded, held_cells, is_filled, texts_of
from infodemic.records.posts import Posts, account_key
from infodemic.records.table import Table
from infodemic.sources import columns
from infodemic.sources.columns import Fields, Role, chosen_columns, find_usual, only_one, plain, plain_path
from infodemic.sources.dates import DateOrderError, parse_dates, unknown_zones, with_times, zone_of
from infodemic.sources.markup import has_repost_prefix
from infodemic.sources.options import ReadOptions
from infodemic.sources.platforms import exports_in
from infodemic.sources.platforms.layout import getter, records_of
from infodemic.sources.reach import best_measure, counted_once, parse_counts, total
from infodemic.sources.texts import TextSource
from infodemic.text.cleaning import whole_characters
from infodemic.text.links import WEB_ADDRESS, links_in

log = logging.getLogger(__name__)

_BLANKS = frozenset({"null", "NULL", "None", "NA", "N/A", "nan", "NaN", "NaT"})
_NOBODY = frozenset(
    {"[deleted]", "[removed]", "anonymous", "redacted", "unknown", "deleted account", "deleted user", "-"}
)
"""Many people go by these, and would pass for one busy account."""
_NO_AUTHOR = re.compile(r"true|false|\d{4}-\d\d-\d\d.*|[\[{].*[\"'].*[]}]|\[]|.{200,}", re.IGNORECASE | re.DOTALL)
_ID_HOLDERS = ("meta.", "metadata.", "data.")
"""Where labelling tools keep the fields that were imported with a post."""
_LEAST_OWN_IDS = 0.9
"""Different ids for each different post. Below it, they number something else, such as threads. Set by eye."""
_REMARK = re.compile(r"\s*\([^()]*\)$")
"""As in "Reach (new)"."""
_ADDRESS_KEYS = ("unwound_url", "expanded_url", "media_url_https", "media_url", "fullUrl", "fullsize", "url", "href")
"""Where an object keeps its address, best first."""
_BETWEEN_ADDRESSES = re.compile(r"[\s|]+|[,;]\s*(?=https?://)")
_BETWEEN_FILES = re.compile(r"[|\n]|(?:(?<=\.[a-z]{3})|(?<=\.[a-z]{4}))\s*[,;]", re.IGNORECASE)
"""A comma may also be part of a name, as in "Screenshot 5 March, 10.15.png"."""
_SCHEME = re.compile(r"\w\w+:")
_IMAGE = re.compile(
    r"[^/][.@](?:jpe?g|png|gif|webp|bmp|tiff?|heic|avif|image)(?:$|[?#:])|[?&]format=(?:jpg|png|webp)|/img/feed_",
    re.IGNORECASE,
)


class Details:
    """The columns that may say something of a post: its layout's, and then its own fields with usual names."""

    def __init__(self, table: Table, fields: Fields, source: TextSource | None, origin: str) -> None:
        self.records = cache(partial(records_of, table))
        self._fields, self._origin, self._rows = fields, origin, len(table)
        self._names = [name for name, _ in fields]
        own = source.export if source else None
        collectors = [one for one in exports_in(fields) if not (one.layout.text or one.layout.answers)]
        self._exports = [*collectors, own] if own else collectors
        # The object that holds the text is the post, and those around it are its wrappers. Any other is something else.
        parents = ((source and source.column) or (own.place if own else "")).split(".")[:-1]
        self._places = ["".join(f"{part}." for part in parents[:depth]) for depth in range(len(parents), -1, -1)]

    def ids(self, texts: list[str], chosen: Sequence[str]) -> list[str]:
        """Return none at all if the file has none."""
        if not (found := chosen_columns(self._names, chosen)):
            found = find_usual([(n if self._may_be_id(n, c, texts) else "", c) for n, c in self._fields], columns.ID)
            # A row's own id column comes before its layout's id, since that is the one that people see and copy.
            if not any("." not in self._names[i] and _is_filled(self._fields[i][1]) for i in found):
                for _, ids in self._of_layouts(columns.ID):
                    return list(map(as_id, texts_of(ids)))
        if len(found) > 1:
            distinct = {i: len(set(texts_of(self._fields[i][1]))) for i in found}
            found = [i for i in found if distinct[i] == max(distinct.values())]
            if len({self._names[i] for i in found}) == 1:  # a collector adds its columns after those of its input
                found = found[-1:]
        column = only_one(self._fields, found, columns.ID, self._origin)
        return [] if column is None else list(map(as_id, texts_of(self._fields[column][1])))

    def added_to(self, posts: Posts, options: ReadOptions) -> Posts:
        reach, unit = self._reach(posts, options)
        links, images = self._links(), self.images(options)
        return replace(
            posts,
            dates=self._dates(options),
            reach=reach,
            reach_unit=unit,
            links=links,
            authors=self._authors(options),
            shared_links=self._shared_links(posts.texts, links, images),
            images=images,
        )

    def _may_be_id(self, name: str, column: Column, texts: list[str]) -> bool:
        own = name.rpartition(".")[2]
        if columns.ID.rank(own) is None or any(export.reads(name) for export in self._exports):
            return False
        if name.removesuffix(own) not in (*self._places, *_ID_HOLDERS):
            return False
        if plain(own) in ("id", "idstr"):
            return True
        posts = {(cell, text) for cell, text in zip(texts_of(column), texts, strict=True) if cell}
        return len({cell for cell, _ in posts}) >= _LEAST_OWN_IDS * len(posts)

    def _dates(self, options: ReadOptions) -> np.ndarray:
        named, problems = self._named(options.date_column), []
        for name, column in [(repr(name), column) for name, column in named] or self._usual(columns.DATE):
            values = _bare(column)
            for _, times in self._by_name(columns.TIME):
                values = with_times(values, _bare(times))
            zones = [] if re.search("utc|gmt", name, re.IGNORECASE) else self._zones(values)
            try:
                dates = parse_dates(values, options.date_order, zones)
            except DateOrderError as error:
                problems.append(f"in {name}, {error}. Give --date-order day-first or month-first")
                continue
            unread = [values[row] for row in np.flatnonzero(np.isnat(dates)) if values[row]]
            if (~np.isnat(dates)).sum() > len(unread):
                self._report_dates(name, unread, [] if zones else unknown_zones(values))
                return dates
            problem = f"expected dates such as 2024-03-05 in {name}, but found {listing(unread, 3) or 'none'}"
            if named:
                raise InputError(f"{self._origin}: {problem}. Name another --date-column.")
            problems.append(f"{problem}. Name another --date-column")
        if problems:
            log.warning("%s: dates are not used: %s.", self._origin, problems[0])
        return np.array([])

    def _report_dates(self, name: str, unread: list[str], zones: list[str]) -> None:
        log.info("%s: dates are read from %s. --date-column names another.", self._origin, name)
        if unread:
            found = listing(unread, 3)
            log.warning("%s: %d posts have no date that can be read: %s.", self._origin, len(unread), found)
        if zones:
            kept = "are kept as written, as if in UTC. A column 'timezone', with an offset such as +05:30, places them"
            log.warning("%s: times in %s %s.", self._origin, listing(zones, 3), kept)

    def _zones(self, dates: list[str]) -> list[str]:
        """A column with gaps is where the authors say that they live, and not the zone of the dates."""
        for _, column in self._usual(columns.ZONE):
            zones = _bare(column)
            if all(zone_of(zone) for zone, date in zip(zones, dates, strict=True) if date):
                return zones
        return []

    def _reach(self, posts: Posts, options: ReadOptions) -> tuple[np.ndarray, str]:
        """Return each post's reach, and the words for what it counts."""
        counts = {name: parse_counts(texts_of(column)) for name, column in self._named(options.reach_column)}
        if empty := [name for name, values in counts.items() if np.isnan(values).all()]:
            raise InputError(
                f"{self._origin}: expected counts such as 1200 or 1.2K in {listing(empty)}, but found none. "
                "Name another --reach-column."
            )
        if not (measure := list(counts)):
            for kind, role in columns.COUNTS.items():
                parsed = (parse_counts(texts_of(column)) for _, column in self._usual(role))
                if (values := next((values for values in parsed if np.nansum(values)), None)) is not None:
                    counts[kind] = values
            measure = best_measure(counts)
        if not measure:
            return np.array([]), ""
        reach, unit = total([counts[name] for name in measure]), " and ".join(measure)
        log.info("%s: reach counts %s. --reach-column names another measure.", self._origin, unit)
        if "follower" in unit.casefold() or "reach" in unit.casefold():  # each who reposts has an audience of their own
            return reach, unit
        return counted_once(reach, posts.texts, self._repeats_counts(posts)), unit

    def _repeats_counts(self, posts: Posts) -> list[bool]:
        """Whether each row is a repost, or a post that was collected twice."""
        _, marks = next(self._of_layouts(Role("is_repost")), ("", list(map(has_repost_prefix, posts.texts))))
        first_rows: dict[tuple[str, str], int] = {}
        return [
            (bool(post[0]) and first_rows.setdefault(post, row) != row) or bool(mark)
            for row, (mark, post) in enumerate(zip(marks, zip(posts.ids, posts.texts, strict=True), strict=True))
        ]

    def _links(self) -> list[str]:
        for _, column in self._own(columns.LINK):
            if any(links := [cell if WEB_ADDRESS.fullmatch(cell) else "" for cell in _bare(column)]):
                return links
        return [""] * self._rows

    def _authors(self, options: ReadOptions) -> list[str]:
        """Take the first column that names the authors of most rows, or else the one that names the most."""
        if named := self._named(options.author_column):
            return _accounts(named[0][1])
        best: list[str] = [""] * self._rows
        for name, column in self._own(columns.AUTHOR):
            authors = _accounts(column)
            if authors.count("") < best.count("") and _are_accounts(set(authors) - {""}):
                best, chosen = authors, name
            if 2 * best.count("") < self._rows:
                break
        if any(best):
            log.info("%s: authors are read from %s. --author-column names another.", self._origin, chosen)
        return best

    def _shared_links(self, texts: list[str], own: list[str], images: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
        _, expanded = next(self._usual(columns.EXPANDED_LINKS), ("", [None] * self._rows))
        attached = [_lists(column) for _, column in self._usual(columns.ATTACHED_LINKS)]
        shared: list[tuple[str, ...]] = []
        for text, link, pictures, given, *others in zip(texts, own, images, _lists(expanded), *attached, strict=True):
            links = _web_addresses(given) or _written_links(text, is_listed=given in ([], "[]"))
            if any(others):
                links += [other for other in _web_addresses(others) if other not in pictures]
            shared.append(tuple(dict.fromkeys(one for one in links if one != link)) if links else ())
        return shared

    def images(self, options: ReadOptions) -> list[tuple[str, ...]]:
        """A column called `image` may hold anything, such as a rumour's name, so each cell has to look like one."""
        if named := [_lists(column) for _, column in self._named(options.image_column)]:
            return [_images_in(list(row), is_named=True) for row in zip(*named, strict=True)]
        for _, column in self._usual(columns.IMAGES):
            if any(images := list(map(_images_in, _lists(column)))):
                return images
        return [()] * self._rows

    def _named(self, chosen: Sequence[str]) -> Fields:
        return [self._fields[i] for i in sorted({i for one in chosen for i in chosen_columns(self._names, [one])})]

    def _usual(self, role: Role) -> Iterator[tuple[str, Column]]:
        """Yield each filled column, best first, with the words that name it in a message."""
        yield from self._of_layouts(role)
        yield from self._by_name(role)

    def _own(self, role: Role) -> Iterator[tuple[str, Column]]:
        """Where a layout has this, a usual name may be another's: a page that the post points to, or its reviewer."""
        has_own = any(getattr(export.layout, role.name) for export in self._exports)
        return self._of_layouts(role) if has_own else self._by_name(role)

    def _of_layouts(self, role: Role) -> Iterator[tuple[str, Column]]:
        for export in self._exports:
            if where := getattr(export.layout, role.name, None):
                values = list(map(getter(where), self.records(export.place)))
                if any(value not in (None, "") for value in values):
                    yield "the export's own field", values

    def _by_name(self, role: Role) -> Iterator[tuple[str, Column]]:
        found = [
            (depth, rank, i)
            for depth, place in enumerate(self._places)
            for i, name in enumerate(self._names)
            if name.startswith(place) and (rank := _rank(role, name.removeprefix(place))) is not None
        ]
        for _, _, i in sorted(found):
            if _is_filled(self._fields[i][1]):
                yield repr(self._names[i]), self._fields[i][1]


@lru_cache(maxsize=1 << 14)
def _rank(role: Role, name: str) -> int | None:
    return role.ranks.get(plain_path(name), role.ranks.get(plain_path(_REMARK.sub("", name))))


def as_id(cell: str) -> str:
    """A data frame with one id missing writes the others as 12.0."""
    cell = whole_characters(cell.strip())
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def _is_filled(column: Column) -> bool:
    return any(map(is_filled, held_cells(column)))


def _bare(column: Column) -> list[str]:
    """Some collectors write each cell as JSON, with quotes of its own, or as null."""
    return ["" if cell in _BLANKS else cell.strip().strip('"') for cell in texts_of(column)]


def _accounts(column: Column) -> list[str]:
    """Each account is spelt as the file first spells it."""
    values, spelt = _bare(column), dict[str, str]()
    accounts = {
        cell: "" if cell.casefold() in _NOBODY else spelt.setdefault(account_key(cell), as_id(cell))
        for cell in dict.fromkeys(values)
    }
    return list(map(accounts.__getitem__, values))


def _are_accounts(names: set[str]) -> bool:
    """Whether most are something other than true, false, a date, an object or a paragraph."""
    return sum(bool(_NO_AUTHOR.fullmatch(name)) for name in names) < len(names) / 2


def _lists(column: Column) -> list[Any]:
    """pandas holds a list as an array."""
    return [list(cell) if isinstance(cell, np.ndarray | tuple) else cell for cell in cells(column)]


def _addresses(value: Any) -> list[str]:
    """Return the addresses or file names in a cell, which may hold several, as a list, as objects or as text."""
    if isinstance(value := decoded(value), dict):
        value = next(filter(None, map(value.get, _ADDRESS_KEYS)), None)
    if isinstance(value, list):
        return [address for item in value for address in _addresses(item)]
    if not isinstance(value, str):
        return []
    parts = _BETWEEN_ADDRESSES.split(value) if "://" in value else _BETWEEN_FILES.split(value)
    return [whole_characters(part.strip(' ",;')) for part in parts]


def _web_addresses(value: Any) -> list[str]:
    return list(filter(WEB_ADDRESS.fullmatch, _addresses(value))) if value else []


def _written_links(text: str, is_listed: bool) -> list[str]:
    """`is_listed` says that the platform lists no link. A short one from X is then the post's own photo or video."""
    if "://" not in text and "ww." not in text:
        return []
    links = (link if "://" in link[:8] else f"https://{link}" for link in links_in(text))
    return [link for link in links if WEB_ADDRESS.fullmatch(link) and not (is_listed and "://t.co/" in link)]


def _images_in(cell: Any, is_named: bool = False) -> tuple[str, ...]:
    if not cell or (isinstance(cell, str) and "." not in cell):
        return ()
    images = (one for one in _addresses(cell) if (one and one not in _BLANKS if is_named else _IMAGE.search(one)))
    return tuple(dict.fromkeys(one for one in images if WEB_ADDRESS.fullmatch(one) or not _SCHEME.match(one)))
