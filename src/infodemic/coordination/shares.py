"""Who shared which thing, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

MINUTE, HOUR, DAY = 60, 3600, 86_400
_PLACEHOLDER_SHARE = 0.25
"""A round time that holds this much of a file stands for "some time that day". Set by eye, and under a half since
summer time splits a zone's midnight in two."""
_ROUND = 15 * MINUTE
"""Every time zone is a multiple of this from UTC."""
_LEAST_PLACEHOLDERS = 50
"""Fewer posts may fall on one round time because they were scheduled. Set by eye."""
_BATCH = 2_000_000
"""How many comparisons are held in memory at a time."""


@dataclass(frozen=True)
class Shares:
    """The four arrays have an entry for each share, in order of thing and then of time."""

    accounts: np.ndarray
    """Places in `names`."""
    things: np.ndarray
    """Places in `kinds`."""
    seconds: np.ndarray
    rows: np.ndarray
    """The post that made the share. One post may share several things."""
    names: list[str]
    """In alphabetical order."""
    kinds: list[str]
    """A noun for each thing, such as "link"."""

    @classmethod
    def of(
        cls, authors: Sequence[str], dates: np.ndarray, rows: np.ndarray, things: np.ndarray, kinds: list[str]
    ) -> "Shares":
        """Post `rows[i]` shared `things[i]`. Posts with no author or no time of day are left out."""
        names = sorted(set(authors) - {""})
        places = {name: place for place, name in enumerate(names)}
        accounts = np.fromiter((places.get(author, -1) for author in authors), np.int64, len(authors))
        usable = ((accounts >= 0) & has_time_of_day(dates))[rows]
        rows, things = rows[usable], things[usable]
        shares = cls(accounts[rows], things, dates[rows].astype(np.int64), rows, names, kinds)
        return shares.take(np.lexsort((shares.accounts, shares.seconds, things)))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: np.ndarray) -> "Shares":
        return replace(
            self,
            accounts=self.accounts[which],
            things=self.things[which],
            seconds=self.seconds[which],
            rows=self.rows[which],
        )

    def around(self, window: int) -> tuple[np.ndarray, np.ndarray]:
        """For each share, the start and stop of the slice of those of its thing within the window, ends included."""
        if not len(self):
            return self.rows, self.rows
        line = self.things * (np.ptp(self.seconds) + window + 1) + self.seconds
        return np.searchsorted(line, line - window), np.searchsorted(line, line + window, "right")

    def crowds(self, window: int) -> np.ndarray:
        """For each share, how many others of its thing are within the window."""
        starts, stops = self.around(window)
        return stops - starts - 1

    def without_bursts(self, window: int) -> "Shares":
        """Of an account's quick repeats of one thing keep the first and the last, which meet all that the rest do."""
        order = np.lexsort((self.things, self.accounts))
        starts = run_starts(self.accounts[order], self.things[order], self.seconds[order] // (window + 1))
        return self.take(np.sort(order[starts | np.roll(starts, -1)]))

    def by_account(self, values: np.ndarray | None = None) -> np.ndarray:
        """Add up a value of each share, or count the shares."""
        return np.bincount(self.accounts, values, len(self.names))

    def precision(self) -> int:
        """The seconds between one time that the file can give and the next."""
        return next((step for step in (HOUR, MINUTE) if not (self.seconds % step).any()), 1)


def has_time_of_day(dates: np.ndarray) -> np.ndarray:
    """A date with no time is read as midnight, in UTC or in the zone of whoever saved the file."""
    known = ~np.isnat(dates)
    days, clock = np.divmod(dates.astype(np.int64), DAY)
    if not clock[known].any():
        return np.zeros(len(dates), bool)
    counts = np.bincount(clock[known & (clock % _ROUND == 0)] // _ROUND)
    for step in np.flatnonzero(counts >= max(_PLACEHOLDER_SHARE * known.sum(), _LEAST_PLACEHOLDERS)):
        if np.ptp(days[at_that_time := known & (clock == step * _ROUND)]):
            known &= ~at_that_time
    return known


def run_starts(*columns: np.ndarray) -> np.ndarray:
    """Whether each entry differs from the one before it in any column."""
    starts = np.ones(len(columns[0]), bool)
    starts[1:] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return starts


def batches(costs: np.ndarray) -> Iterator[slice]:
    """Cut a list of jobs into stretches that fit in memory."""
    starts = np.flatnonzero(run_starts(np.cumsum(costs) // _BATCH)).tolist()
    return map(slice, starts, [*starts[1:], len(costs)])
