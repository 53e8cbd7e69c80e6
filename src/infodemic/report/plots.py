"""The report's plots, as shapes for the template to draw. Both axes of a plot run from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from infodemic.detect.evaluation.intervals import share_estimate
from infodemic.detect.evaluation.metrics import HeldOut
from infodemic.store.shares import Measured

# These were set by looking at the page.
_MOST_DAYS, _MOST_DAY_TICKS = 60, 4
_SCORE_BINS, _CALIBRATION_BINS, _TIME_BINS = 25, 5, 24
_LINE_POINTS = 100

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Plot:
    x_title: str
    x_ticks: Ticks
    y_ticks: Ticks
    line: list[tuple[float, float]] = field(default_factory=list)
    bars: list[tuple[float, float, float, bool]] = field(default_factory=list)
    """Left, width, height, and whether it is flagged."""
    intervals: list[tuple[float, float, float, float]] = field(default_factory=list)
    """x, then the value and its low and high ends."""
    diagonal: bool = False


def share_by_day(shares: Sequence[Measured]) -> Plot | None:
    """A day that was not measured keeps its place, with no point."""
    days = shares[-_MOST_DAYS:]
    places = (np.arange(len(days)) + 0.5) / max(1, len(days))
    measured = [(x, day.share) for x, day in zip(places, days, strict=True) if day.share]
    if len(days) < 2 or not measured:
        return None
    top = float(np.ceil(max(share.high for _, share in measured) * 5) / 5)
    named = range(len(days) - 1, -1, -int(np.ceil(len(days) / _MOST_DAY_TICKS)))
    points = [(x, share.value / top, share.low / top, share.high / top) for x, share in measured]
    return Plot("", [(places[i], days[i].date[:10]) for i in named], _percents(top), intervals=points)


def found_by_reading(found: np.ndarray) -> Plot:
    n = len(found)
    read = np.unique(np.linspace(1, n, _LINE_POINTS).astype(int))
    line = [(0.0, 0.0), *zip(read / n, found[read - 1] / found[-1], strict=True)]
    return Plot("posts read, from the top of the queue", _counts(n), _percents(1), line, diagonal=True)


def calibration(sample: HeldOut) -> Plot:
    bins = np.minimum((sample.scores * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    points = []
    for inside in (bins == which for which in np.unique(bins)):
        share = share_estimate(int(sample.labels[inside].sum()), int(inside.sum()))
        points.append((float(sample.scores[inside].mean()), share.value, share.low, share.high))
    return Plot("score", _scores(), _percents(1), intervals=points, diagonal=True)


def distribution(scores: np.ndarray, flags: np.ndarray) -> Plot:
    every, flagged = (np.histogram(part, _SCORE_BINS, (0, 1))[0] for part in (scores, scores[flags]))
    bars = [
        (i / _SCORE_BINS, 1 / _SCORE_BINS, count / every.max(), is_flagged)
        for is_flagged, counts in ((False, every), (True, flagged))
        for i, count in enumerate(counts)
    ]
    return Plot("score", _scores(), _counts(int(every.max())), bars=bars)


def time_bins(dates: np.ndarray) -> np.ndarray | None:
    """Return each post's place among equal spans of the file's time, or -1. A few stray dates go to the ends."""
    if len(distinct := np.unique(dates[~np.isnat(dates)])) < 2:
        return None
    seconds, has_date = dates.astype("datetime64[s]").astype(np.int64), ~np.isnat(dates)
    first, last = np.quantile(seconds[has_date], [0.01, 0.99], method="nearest")
    edges = np.linspace(first, last, min(_TIME_BINS, len(distinct)) + 1)
    return np.where(has_date, np.searchsorted(edges[1:-1], seconds, "right"), -1)


def _percents(top: float) -> Ticks:
    return [(y, f"{y * top:.0%}") for y in (0, 0.5, 1)]


def _counts(most: int) -> Ticks:
    return [(count / most, f"{count:,}") for count in sorted({0, most // 2, most})]


def _scores() -> Ticks:
    return [(x, f"{x:g}") for x in (0, 0.25, 0.5, 0.75, 1)]
