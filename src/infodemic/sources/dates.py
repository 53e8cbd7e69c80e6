"""From a column of dates, as platforms and spreadsheets write them, to instants in UTC."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
from dateutil import parser

from infodemic.errors import InputError
from infodemic.sources.options import DateOrder

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d*)?(?:[eE]\+?\d\d?)?")
_HOURS_EAST = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_HOURS_EAST |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "BRT": -3, "JST": 9, "AEST": 10, "AEDT": 11}
_EXCEL_DAYS_BEFORE_1970, _DAY = 25_569, 86_400
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1980, 2100))
"""Outside these, a value is a placeholder or no date. They also tell a number's unit, since no two units overlap."""
_NO_DATE = datetime(1, 1, 1)
_LONGEST = 80


class DateOrderError(InputError):
    """The dates do not show whether the day or the month comes first."""


def parse_dates(cells: Sequence[str], order: DateOrder) -> np.ndarray:
    """Return datetime64[s], with NaT where a cell is no date. A time with no zone is taken as UTC."""
    values = {cell: " ".join(cell.split()) for cell in dict.fromkeys(cells) if len(cell) <= _LONGEST}
    day_first = _day_comes_first(list(values.values())) if order == "auto" else order == "day-first"
    seconds = {cell: _seconds(value, day_first) for cell, value in values.items()}
    return np.array([seconds.get(cell) for cell in cells], dtype="datetime64[s]")


def _day_comes_first(values: list[str]) -> bool:
    dates = [found for found in map(_DAY_AND_MONTH.search, values) if found and found.start() == 0]
    day_first = next((date[0] for date in dates if int(date[1]) > 12), None)
    month_first = next((date[0] for date in dates if int(date[3]) > 12), None)
    if day_first and month_first:
        raise DateOrderError(f"{day_first!r} has the day first, and {month_first!r} the month")
    # Wherever dates are written with dots, the day comes first.
    unclear = next((date[0] for date in dates if date[2] != "." and int(date[1]) != int(date[3])), None)
    if unclear and not (day_first or month_first):
        raise DateOrderError(f"{unclear!r} could have the day or the month first")
    return not month_first


def _seconds(value: str, day_first: bool) -> int | None:
    if _NUMBER.fullmatch(value) and len(value) not in (8, 14):  # which are 20240305 and 20240305100000
        return _from_number(value)
    if found := _DAY_AND_MONTH.match(value):
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        value = f"{found[4].rjust(3, '0').rjust(4, '2')}-{month:0>2}-{day:0>2} {value[found.end() :].lstrip(', ')}"
    with suppress(ValueError, OverflowError):
        moment = _moment(value.strip())
        if _EARLIEST <= (seconds := moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()) < _LATEST:
            return int(seconds)
    return _from_number(value) if _NUMBER.fullmatch(value) else None


def _moment(value: str) -> datetime:
    try:
        return datetime.fromisoformat(value)  # a hundred times as fast
    except ValueError:
        # dateutil reads "GMT+2" as POSIX does, two hours west. Browsers and Telegram mean east.
        value = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \(.*\)$| ·", "", value)
        return parser.parse(re.sub(r"(?i)\b([ap])\. ?m\.", r"\1m", value), default=_NO_DATE, tzinfos=_offset)


def _offset(name: str | None, seconds: int | None) -> int:
    return 3600 * _HOURS_EAST.get(name or "", 0) if seconds is None else seconds


def _from_number(value: str) -> int | None:
    """Excel's days, or seconds since 1970 in any of their usual fractions."""
    number = float(value.replace(",", "."))
    readings = [round((number - _EXCEL_DAYS_BEFORE_1970) * _DAY), *(number / 1000**power for power in range(4))]
    return next((int(seconds) for seconds in readings if _EARLIEST <= seconds < _LATEST), None)
