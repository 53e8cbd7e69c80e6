"""The share of misinformation among each target's posts, from the random labels that were drawn from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from infodemic.detect.evaluation.intervals import Estimate, Share, change_p_value, powered_share
from infodemic.records.judgements import LABELS
from infodemic.store.posts import Day, Target
from infodemic.store.tally import Tally

Change = Literal["up", "down", "none"]

SAME_POSTS = 0.9
"""Two sets of posts count as one if they share this much. The rest can move a share by at most a tenth."""
_LEAST_TO_MEASURE = 10
"""With fewer labels, the interval covers most of the scale."""
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Measured:
    first_date: str
    date: str
    name: str
    posts: int
    random_labels: int
    share: Estimate | None = None
    change: Change | None = None
    """Against the last one before it that was measured. "none" is within chance."""
    p_value: float | None = None


def shares_of(targets: Sequence[Target], tally: Tally) -> list[Measured]:
    """Labels that were given or corrected after a target's last run count too."""
    found: list[Measured] = []
    before: Share | None = None
    for target in targets:
        labels, scores = _sample(target, tally)
        measured = Measured(target.first_date, target.date, target.name, target.posts, len(labels))
        if len(labels) >= _LEAST_TO_MEASURE:
            share = powered_share(labels, scores, float(target.blind_scores.mean()))
            change, p_value = _change(before, share) if before else (None, None)
            measured, before = replace(measured, share=share.estimate(), change=change, p_value=p_value), share
        found.append(measured)
    return found


def by_day(days: Sequence[Day], targets: Sequence[Target], shares: Sequence[Measured]) -> list[Measured]:
    """A day has a share only if a sample was drawn from its posts, and not from part of them or from a week's."""
    found = {day.id: Measured(day.date, day.date, day.name, day.posts, 0) for day in days}
    for target, share in zip(targets, shares, strict=True):
        own = found.get(target.day or 0)
        if target.day and own and target.posts >= SAME_POSTS * own.posts and share.random_labels >= own.random_labels:
            found[target.day] = replace(share, first_date=own.date, date=own.date, name=own.name, posts=own.posts)
    return list(found.values())


def _sample(target: Target, tally: Tally) -> tuple[np.ndarray, np.ndarray]:
    keys, places = target.drawn_keys, tally.drawn(target.pool, target.drawn_keys)
    rows = [(tally.verdicts[keys[place]], target.blind_scores[place]) for place in places]
    if in_files := tally.sampled_in_files(target.pool, {keys[place] for place in places}):
        by_key = dict(zip(keys, target.blind_scores, strict=True))
        rows += [(answer.verdict, by_key.get(answer.key, np.nan)) for answer in in_files]
    sure = np.array([(LABELS[verdict], score) for verdict, score in rows if verdict in LABELS], float)
    labels, scores = sure.reshape(-1, 2).T
    return labels, scores


def _change(before: Share, after: Share) -> tuple[Change, float]:
    p_value = change_p_value(before, after)
    if p_value >= _SIGNIFICANCE:
        return "none", p_value
    return ("up" if after.value > before.value else "down"), p_value
