"""Whether a claim's share of the posts has changed by more than chance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

Trend = Literal["new", "growing", "fading", "gone", "steady", ""]
"""Empty where there are too few posts to tell, or where the share and the number of posts tell different stories."""

FALSE_DISCOVERIES = 0.05
# These say what the words mean to an editor, and are not tuned.
_LEAST_RATIO = 1.5
_NEW_RATIO, _MOST_BEFORE_NEW = 10, 2
_LEAST_MISSED = 3
"""The posts that a claim had, and would have had now at its old share. Chance gives none of 3 once in 20 times."""


@dataclass(frozen=True)
class Change:
    """A claim's share of the earlier posts, and of the present ones, and its posts among each."""

    before: float
    now: float
    posts_before: int
    posts_now: int
    trend: Trend
    is_missed: bool
    """It has no post now, where a few were to be expected. Only `gone` says that this is past chance."""


def changes(before: np.ndarray, now: np.ndarray, total_before: int, total_now: int) -> list[Change]:
    """Compare each claim's counts by Fisher's exact test, holding false discoveries to 5% (Benjamini and Hochberg).

    Claims too small ever to pass are not counted as tests (Tarone 1990). A word is used only if the number of posts
    agrees with the share, which also moves when other posts come and go.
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
        if testable[i] and _is_near(old, new):
            trend = "steady" if _is_near(before[i], now[i]) else ""
        elif past_chance[i] and new > old and now[i] > before[i]:
            trend = "new" if before[i] <= _MOST_BEFORE_NEW and new >= _NEW_RATIO * old else "growing"
        elif past_chance[i] and new < old and now[i] < before[i]:
            trend = "fading" if now[i] else "gone"
        is_missed = not now[i] and min(before[i], old * total_now) >= _LEAST_MISSED
        found.append(Change(float(old), float(new), int(before[i]), int(now[i]), trend, bool(is_missed)))
    return found


def _is_near(one: float, other: float) -> bool:
    return max(one, other) < _LEAST_RATIO * min(one, other)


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
