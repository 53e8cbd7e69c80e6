"""Counting what each pair of accounts shared within the window, without listing the pairs in a crowd."""

from dataclasses import dataclass

import numpy as np

from infodemic.coordination.shares import MINUTE, Shares, batches, run_starts
from infodemic.errors import InputError

MOST_PAIRS, _MOST_COMPARISONS = 5_000_000, 200_000_000
"""Set so that a run stays within a minute and 2 GB."""


@dataclass(frozen=True)
class Pairs:
    """Each array has an entry for each pair."""

    first: np.ndarray
    second: np.ndarray
    """Accounts, the first before the second."""
    things: np.ndarray
    """How many things both shared within the window."""
    shares: np.ndarray
    """The same, but what one post carries counts once: a repost brings its link and its image along."""
    occasions: np.ndarray
    """The same, but what was shared in one go, such as a thread, counts once."""

    def __len__(self) -> int:
        return len(self.first)

    def take(self, which: np.ndarray) -> "Pairs":
        return Pairs(*(column[which] for column in vars(self).values()))


def pairs_of(shares: Shares, window: int, least: int, most: float = MOST_PAIRS) -> Pairs:
    """Return every pair of accounts with `least` shares or more. Refuse if there are more than `most`."""
    shares = shares.without_bursts(window)
    shares = shares.take(shares.crowds(window) > 0)
    held = np.unique(shares.accounts * len(shares.kinds) + shares.things) // max(len(shares.kinds), 1)
    shares = shares.take(np.bincount(held)[shares.accounts] >= least)
    starts, stops = shares.around(window)
    put_off, costs = _plan(shares, stops - starts, least)
    if costs.sum() > _MOST_COMPARISONS:
        raise _too_many(f"it would take {costs.sum():,.0f} comparisons to list the pairs")

    order = np.argsort(shares.accounts, kind="stable")
    owners = shares.accounts[order]
    index = owners * len(shares) + order
    found = [np.zeros((5, 0), np.int32)]
    for accounts in batches(costs):
        own = order[slice(*np.searchsorted(owners, [accounts.start, accounts.stop]))]
        listed, late = own[~put_off[own]], own[put_off[own]]
        which, theirs = _ranges(starts[listed], stops[listed])
        mine, partners = listed[which], shares.accounts[theirs]
        once = shares.accounts[mine] < partners
        mine, partners = mine[once], partners[once]
        if len(late):
            # The partners met so far are looked up in the crowds that were put off.
            first, second = np.divmod(np.unique(shares.accounts[mine] * len(costs) + partners), len(costs))
            which, places = _ranges(*(np.searchsorted(shares.accounts[late], first, s) for s in ("left", "right")))
            asked, second = late[places], second[which]
            low, high = (np.searchsorted(index, second * len(shares) + end[asked]) for end in (starts, stops))
            mine, partners = np.append(mine, asked[high > low]), np.append(partners, second[high > low])
        found.append(_counted(shares, mine, partners, window, least))
        if sum(part.shape[1] for part in found) > most:
            raise _too_many(f"there are more than {most:,} pairs")
    return Pairs(*np.concatenate(found, axis=1))


def _plan(shares: Shares, crowds: np.ndarray, least: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the shares whose crowds are not to be listed, and each account's number of comparisons.

    A pair with `least` things in common still meets if each account leaves out its `least - 1` most crowded things.
    This is the prefix filter of Chaudhuri, Ganti and Kaushik (2006).
    """
    held, holding = np.unique(shares.accounts * len(shares.kinds) + shares.things, return_inverse=True)
    owners = held // max(len(shares.kinds), 1)
    ranks = np.empty(len(held), np.int64)
    ranks[np.lexsort((-np.bincount(holding, crowds), owners))] = np.arange(len(held)) - np.searchsorted(owners, owners)
    crowded = ranks[holding] < least - 1
    in_full = shares.by_account(crowds)
    filtered = shares.by_account(np.where(crowded, 0, crowds)) * (1 + shares.by_account(crowded))
    return crowded & (filtered < in_full)[shares.accounts], np.minimum(filtered, in_full)


def _ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return every number in the ranges, after the place of the range that it is in."""
    sizes = stops - starts
    which = np.repeat(np.arange(len(sizes)), sizes)
    return which, np.arange(len(which)) + (stops - np.cumsum(sizes))[which]


def _counted(shares: Shares, mine: np.ndarray, partners: np.ndarray, window: int, least: int) -> np.ndarray:
    """Return the columns of `Pairs`, given that account `partners[i]` came within the window of share `mine[i]`."""
    pairs = shares.accounts[mine] * len(shares.names) + partners
    known, counts = np.unique(pairs, return_counts=True)
    known = known[counts >= least]
    kept = np.isin(pairs, known)
    places, mine = np.searchsorted(known, pairs[kept]), mine[kept]
    order = np.lexsort((mine, places))
    places, mine, tallies = places[order], mine[order], []
    for unit in (shares.things, shares.rows, shares.seconds // max(2 * window, MINUTE)):
        order = np.lexsort((unit[mine], places))
        order = order[run_starts(places[order], unit[mine[order]])]
        places, mine = places[order], mine[order]
        tallies.append(np.bincount(places, minlength=len(known)))
    return np.array([*np.divmod(known, len(shares.names)), *tallies], np.int32)[:, tallies[1] >= least]


def _too_many(reason: str) -> InputError:
    return InputError(
        f"So many accounts share the same things at the same time that {reason}. Raise --min-shares or shorten "
        "--window. Or leave out --min-shares, to get only the pairs that chance does not explain."
    )
