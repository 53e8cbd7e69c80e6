"""Finding when each post was made, how far it went and where it can be seen. A file may say none of these."""

import logging
import re
from collections.abc import Iterator, Sequence

import numpy as np

from infodemic.errors import InputError, listing
from infodemic.io.columns import COUNTS, DATE, LINK, Fields, Role, chosen_columns
from infodemic.io.dates import DateOrderError, parse_dates
from infodemic.io.options import ReadOptions
from infodemic.io.reach import best_measure, counted_once, parse_counts, total
from infodemic.io.table import texts_of

log = logging.getLogger(__name__)

_WEB_LINK = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_COUNT_HOLDERS = ("public_metrics.", "metrics.", "stats.", "statistics.", "engagement.", "counts.")
_AUTHORS = ("user.", "author.", "account.", "author.public_metrics.")


def find_dates(fields: Fields, text_name: str, options: ReadOptions, origin: str) -> np.ndarray | None:
    named = chosen_columns([name for name, _ in fields], options.date_column)
    columns = [(fields[i][0], texts_of(fields[i][1])) for i in named] or _usual(fields, DATE, text_name)
    problems = []
    for name, cells in columns:
        try:
            dates = parse_dates(cells, options.date_order)
        except DateOrderError as error:
            problems.append(f"in {name!r}, {error}. Give --date-order day-first or month-first")
            continue
        unread = [cell for cell, date in zip(cells, np.isnat(dates), strict=True) if date and cell.strip()]
        if (~np.isnat(dates)).sum() > len(unread):
            log.info("%s: dates are read from %r. --date-column names another.", origin, name)
            if unread:
                log.warning("%s: %d posts have no date that can be read: %s.", origin, len(unread), listing(unread, 3))
            return dates
        found = f"expected dates such as 2024-03-05 in {name!r}, but found {listing(unread, 3) or 'none'}"
        if named:
            raise InputError(f"{origin}: {found}. Name another --date-column.")
        problems.append(f"{found}. Name another --date-column")
    if problems:
        log.warning("%s: dates are not used: %s.", origin, problems[0])
    return None


def find_reach(
    fields: Fields, text_name: str, texts: list[str], is_repost: list[bool], options: ReadOptions, origin: str
) -> tuple[np.ndarray | None, str]:
    """Return each post's reach, and the words for what it counts."""
    names = [name for name, _ in fields]
    named = sorted({i for choice in options.reach_column for i in chosen_columns(names, [choice])})
    counts = {names[i]: parse_counts(texts_of(fields[i][1])) for i in named}
    if empty := [name for name, values in counts.items() if np.isnan(values).all()]:
        raise InputError(
            f"{origin}: expected counts such as 1200 or 1.2K in {listing(empty)}, but found none. "
            "Name another --reach-column."
        )
    measure = list(counts)
    if not named:
        for kind, role in COUNTS.items():
            holders = _AUTHORS if kind == "followers" else _COUNT_HOLDERS
            columns = (parse_counts(cells) for _, cells in _usual(fields, role, text_name, holders))
            counts[kind] = next((values for values in columns if np.nansum(values)), np.full(len(texts), np.nan))
        measure = best_measure(counts)
    if not measure:
        return None, ""
    reach, unit = total([counts[name] for name in measure]), " and ".join(measure)
    log.info("%s: reach counts %s. --reach-column names another measure.", origin, unit)
    return (reach if "follower" in unit.casefold() else counted_once(reach, texts, is_repost)), unit


def find_links(fields: Fields, text_name: str) -> list[str] | None:
    for _, cells in _usual(fields, LINK, text_name):
        if any(links := [cell if _WEB_LINK.fullmatch(cell) else "" for cell in map(str.strip, cells)]):
            return links
    return None


def _usual(fields: Fields, role: Role, text_name: str, holders: Sequence[str] = ()) -> Iterator[tuple[str, list[str]]]:
    """Yield the post's own fields of this role, best first. The date of its author or of a quoted post is not one."""
    parts = text_name.split(".")
    places = ["".join(f"{part}." for part in parts[:depth]) for depth in reversed(range(len(parts)))]
    places = [place + holder for place in places for holder in ("", *holders)]
    merits = {
        i: (places.index(place), rank)
        for i, (name, _) in enumerate(fields)
        if (rank := role.rank(own := name.rpartition(".")[2])) is not None
        and (place := name.removesuffix(own)) in places
    }
    for i in sorted(merits, key=merits.__getitem__):
        if any(map(str.strip, cells := texts_of(fields[i][1]))):
            yield fields[i][0], cells
