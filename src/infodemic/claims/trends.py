"""Whether a claim's share of the posts has changed by more than chance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

Trend = Literal["new", "growing", "fading", "steady", ""]
"""Empty where there is nothing to compare with, or too few posts to tell whether the share has changed."""

FALSE_DISCOVERIES = 0.05
_LEAST_RATIO = 1.5
_NEW_RATIO, _MOST_BEFORE_NEW = 10, 2


@dataclass(frozen=True)
class Change:
    """A claim's share of the earlier posts, and of the present ones."""

    before: float
    now: float
    trend: Trend


def changes(before: np.ndarray, now: np.ndarray, total_before: int, total_now: int) -> list[Change]:
    """Compare each claim's counts by Fisher's exact test, holding false discoveries to 5% (Benjamini and Hochberg).

    The claims must have been found in both sets of posts together: a group that was picked for being large in one
    would seem to have grown there. Claims too small ever to pass are not counted as tests (Tarone 1990).
    """
    tests = [_fisher(int(a), int(b), total_before, total_now) for a, b in zip(before, now, strict=True)]
    p_values, least_possible = np.array(tests).reshape(-1, 2).T
    testable = least_possible <= FALSE_DISCOVERIES
    ordered = np.sort(p_values[testable])
    passing = ordered[ordered <= FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1) / max(1, len(ordered))]
    past_chance = p_values <= passing.max(initial=-1)

    found = []
    for i, (old, new) in enumerate(zip(before / total_before, now / total_now, strict=True)):
        trend: Trend = ""
        if testable[i] and max(old, new) < _LEAST_RATIO * min(old, new):
            trend = "steady"
        elif past_chance[i] and new > old:
            trend = "new" if before[i] <= _MOST_BEFORE_NEW and new >= _NEW_RATIO * old else "growing"
        elif past_chance[i]:
            trend = "fading"
        found.append(Change(float(old), float(new), trend))
    return found


def _fisher(before: int, now: int, total_before: int, total_now: int) -> tuple[float, float]:
    """Return the two-sided p-value (twice the smaller tail), and the least that this many posts could give."""
    both = before + now
    splits = np.arange(max(0, both - total_before), min(both, total_now) + 1)
    logs = _log_choose(total_now, splits) + _log_choose(total_before, both - splits)
    chances = np.exp(logs - _log_choose(total_before + total_now, np.array(both)))
    tail = min(chances[splits <= now].sum(), chances[splits >= now].sum())
    return min(1.0, 2 * tail), 2 * min(chances[0], chances[-1])


def _log_choose(n: int, k: np.ndarray) -> np.ndarray:
    return scipy.special.gammaln(n + 1) - scipy.special.gammaln(k + 1) - scipy.special.gammaln(n - k + 1)
