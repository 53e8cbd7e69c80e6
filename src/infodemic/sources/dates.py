"""From a column of dates, as platforms and spreadsheets write them, to instants in UTC."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from itertools import repeat, starmap
from zoneinfo import ZoneInfo

import numpy as np
from dateutil import parser

from infodemic.errors import InputError
from infodemic.sources.options import DateOrder

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d*)?(?:[eE]\+?\d\d?)?")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?+(?:\.\d+)?+(?:\s?[ap]\.?\s?m\b\.?)?+", re.IGNORECASE)
_MIDNIGHT = re.compile(r"[T ]00:00(?::00)?$")
_ZONE_NAME = re.compile(rf"({_CLOCK.pattern}) \(?([^\W\d][^\d()]*)\)?( \d{{4}})?$", re.IGNORECASE)
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(0\d|1[0-4]|\d(?!\d)):?(00|30|45)?")
"""Not -300, which may be minutes."""
_HOURS_EAST = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "BRT": -3}
_HOURS_EAST |= {"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "WAT": 1, "SAST": 2}
_HOURS_EAST |= {"EAT": 3, "PKT": 5, "WIB": 7, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11}
_NO_DIGITS = str.maketrans("", "", "0123456789")
_UNIVERSAL = ("UTC", "GMT", "Z")
_EXCEL_DAYS_BEFORE_1970, _DAY = 25_569, 86_400
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1980, 2100))
"""Outside these, a value is a placeholder or no date. They also tell a number's unit, since no two units overlap."""
_NO_DATE = datetime(1, 1, 1)
_LONGEST = 80
"""Characters in a date. A browser's, with its zone spelt out, has up to about 70."""


class DateOrderError(InputError):
    """The dates do not show whether the day or the month comes first."""


def parse_dates(cells: Sequence[str], order: DateOrder, zones: Sequence[str] = ()) -> np.ndarray:
    """Return datetime64[s], with NaT where a cell is no date.

    A time is placed by its own offset, else by its row's entry in `zones`, else by its zone's name, else in UTC.
    """
    values = {cell: " ".join(cell.split()) for cell in dict.fromkeys(cells) if len(cell) <= _LONGEST}
    day_first = _day_comes_first(list(values.values())) if order == "auto" else order == "day-first"
    rows = zip(cells, map(zone_of, zones), strict=True) if zones else zip(cells, repeat(None))
    seconds = cache(lambda cell, zone: _seconds(values[cell], day_first, zone) if cell in values else None)
    return np.array(list(starmap(seconds, rows)), dtype="datetime64[s]")


def with_times(days: list[str], times: Sequence[str]) -> list[str]:
    """Join a column of days to one of times. Dates that have times already are returned as they are."""
    if any(":" in _MIDNIGHT.sub("", day) or (_NUMBER.fullmatch(day) and len(day) != 8) for day in days):
        return days
    pairs = zip(days, times, strict=True)
    return [f"{_MIDNIGHT.sub('', day)} {time}" if day and _CLOCK.match(time) else day for day, time in pairs]


@lru_cache(maxsize=1024)
def zone_of(cell: str) -> tzinfo | None:
    """Read an offset, or a name such as Asia/Kolkata. An abbreviation may stand for several zones, and is neither."""
    if found := _OFFSET.fullmatch(cell):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    if re.fullmatch(r"[A-Z]\w{1,20}(?:/[\w-]{1,30}){1,2}", cell):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(cell)
    return UTC if cell in _UNIVERSAL else None


def unknown_zones(cells: Sequence[str]) -> list[str]:
    """Return the zones that these dates name and that cannot be placed, such as IST: India's, Ireland's or Israel's."""
    endings = {cell.partition(":")[2].translate(_NO_DIGITS): cell for cell in cells}  # one cell stands for its like
    names = {found[2] for found in map(_ZONE_NAME.search, endings.values()) if found}
    return sorted(name for name in names if name not in _HOURS_EAST and not zone_of(name))


def _day_comes_first(values: list[str]) -> bool:
    dates = list(filter(None, map(_DAY_AND_MONTH.match, values)))
    day_first = next((date[0] for date in dates if int(date[1]) > 12), None)
    month_first = next((date[0] for date in dates if int(date[3]) > 12), None)
    if day_first and month_first:
        raise DateOrderError(f"{day_first!r} has the day first, and {month_first!r} the month")
    # Wherever dates are written with dots, the day comes first.
    unclear = next((date[0] for date in dates if date[2] != "." and int(date[1]) != int(date[3])), None)
    if unclear and not (day_first or month_first):
        raise DateOrderError(f"{unclear!r} could have the day or the month first")
    return not month_first


def _seconds(value: str, day_first: bool, zone: tzinfo | None) -> int | None:
    if _NUMBER.fullmatch(value) and len(value) not in (8, 14):  # which are 20240305 and 20240305100000
        return _from_number(value, zone)
    if found := _DAY_AND_MONTH.match(value):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        value = f"{found[4].rjust(3, '0').rjust(4, '2')}-{month:0>2}-{day:0>2} {value[found.end() :].lstrip(', ')}"
    try:
        if _EARLIEST <= (seconds := _moment(value.strip(), zone).timestamp()) < _LATEST:
            return int(seconds)
    except (ValueError, OverflowError):
        pass
    return _from_number(value, zone) if _NUMBER.fullmatch(value) else None


def _moment(value: str, zone: tzinfo | None) -> datetime:
    try:
        moment = datetime.fromisoformat(value)  # a hundred times as fast
    except ValueError:
        if named := _ZONE_NAME.search(value):
            usual = timezone(timedelta(hours=_HOURS_EAST.get(named[2], 0)))
            return _moment(value[: named.end(1)] + (named[3] or ""), zone_of(named[2]) or zone or usual)
        # dateutil reads "GMT+2" as POSIX does, two hours west. Browsers and Telegram mean east.
        value = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \(.*\)$| ·", "", value)
        value = re.sub(r"(?i)\b([ap])\. ?m\.", r"\1m", value)
        moment = parser.parse(value, default=_NO_DATE, tzinfos=lambda _, offset: offset)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone or UTC)


def _from_number(value: str, zone: tzinfo | None) -> int | None:
    """Excel's days, which are local, or seconds since 1970 in any of their usual fractions."""
    number = float(value.replace(",", "."))
    if _EARLIEST <= (seconds := round((number - _EXCEL_DAYS_BEFORE_1970) * _DAY)) < _LATEST:
        return int(datetime.fromtimestamp(seconds, UTC).replace(tzinfo=zone or UTC).timestamp())
    return next((int(one) for power in range(4) if _EARLIEST <= (one := number / 1000**power) < _LATEST), None)
