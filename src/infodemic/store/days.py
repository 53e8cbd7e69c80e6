"""The record of a day: one set of target posts, with what is needed to measure it later."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import numpy as np

from infodemic.detect.evaluation.held_out import HeldOut
from infodemic.records.labelled import Labelled, content_checksum
from infodemic.records.posts import Posts
from infodemic.sources.several import name_of
from infodemic.store.pool import Pool
from infodemic.store.posts import Day
from infodemic.text.repeats import post_key

MIGRATED_DAY = "earlier posts"
"""The name of a version 1 folder's posts. They come first, since their date is only that of a file."""


def day_of(posts: Posts, pool: Pool, days: Sequence[Day]) -> Day:
    """Return the earlier day that had these posts, or a new one. Its date is that of its last post, or else today's."""
    texts = sorted(filter(None, posts.texts))
    checksum = content_checksum(texts)
    same = next((day for day in days if day.checksum == checksum), None)
    today = np.datetime64(datetime.now(UTC).date())
    dates = np.array([] if posts.dates is None else posts.dates, dtype="datetime64[D]")
    dates = dates[
        dates <= today + np.timedelta64(1, "D")
    ]  # a time zone may be a day ahead, and anything later is a slip
    date = str(dates.max()) if len(dates) else same.date if same else str(today)
    blind = same.blind_scores if same and same.target == pool.target else np.full(len(pool.texts), np.nan)
    number = same.id if same else len(days) + 1
    return Day(number, checksum, pool.target, date, name_of(posts), len(texts), 0, False, pool.drawn_keys, blind)


def days_before(day: Day, days: Sequence[Day]) -> list[Day]:
    """By date, oldest first, since a desk may add last week's posts after today's."""

    def place(one: Day) -> tuple[str, int]:
        return "" if one.name == MIGRATED_DAY else one.date, one.id

    return sorted((other for other in days if other.id != day.id and place(other) < place(day)), key=place)


def blind_scores(pool: Pool, scores: Mapping[str, float], labels: Labelled, held_out: HeldOut | None) -> np.ndarray:
    """Return the pool's scores in the order of the draw, with out-of-fold ones for the random labels' posts.

    A score that learned from its own label would make the share look surer than it is.
    """
    sample = labels.take(np.flatnonzero(labels.sampled))
    unseen: dict[str, float] = {}
    if len(sample):
        if held_out is None or not np.array_equal(held_out.labels, sample.labels):
            return np.full(len(pool.texts), np.nan)
        unseen = dict(zip(map(post_key, sample.texts), held_out.scores.tolist(), strict=True))
    return np.array([unseen.get(pool.keys[row], scores[pool.texts[row]]) for row in pool.order], dtype=np.float32)
