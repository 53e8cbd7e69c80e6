"""The share of misinformation on each day, from that day's own random labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from infodemic.detect.evaluation.intervals import Estimate
from infodemic.detect.evaluation.prediction_powered import Share, change_p_value, powered_share
from infodemic.store.posts import Day
from infodemic.store.tally import LABELS, Tally

Change = Literal["up", "down", "none"]

_LEAST_TO_MEASURE = 10
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class DayShare:
    date: str
    name: str
    posts: int
    random_labels: int
    share: Estimate | None = None
    change: Change | None = None
    """Against the last measured day before it. "none" is within chance."""
    p_value: float | None = None


def shares_by_day(days: Sequence[Day], tally: Tally) -> list[DayShare]:
    """Labels that were given or corrected after a day's last run count too."""
    found: list[DayShare] = []
    before: Share | None = None
    for day in days:
        labels, scores = _sample(day, tally)
        if len(labels) < _LEAST_TO_MEASURE:
            found.append(DayShare(day.date, day.name, day.posts, len(labels)))
            continue
        share = powered_share(labels, scores, float(day.blind_scores.mean()))
        change, p_value = _change(before, share) if before else (None, None)
        found.append(DayShare(day.date, day.name, day.posts, len(labels), share.estimate(), change, p_value))
        before = share
    return found


def _sample(day: Day, tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    keys, places = day.drawn_keys, tally.drawn(day.target, day.drawn_keys)
    rows = [(tally.verdict(keys[place]), day.blind_scores[place]) for place in places]
    if in_files := tally.sampled_in_files(day.target, {keys[place] for place in places}):
        by_key = dict(zip(keys, day.blind_scores, strict=True))
        rows += [(answer.verdict, by_key.get(answer.key, np.nan)) for answer in in_files]
    sure = np.array([(LABELS[verdict], score) for verdict, score in rows if verdict and verdict in LABELS], float)
    labels, scores = sure.reshape(-1, 2).T
    return labels, scores


def _change(before: Share, after: Share) -> tuple[Change, float]:
    p_value = change_p_value(before, after)
    if p_value >= _SIGNIFICANCE:
        return "none", p_value
    return ("up" if after.value > before.value else "down"), p_value
