"""The record of a day: one set of target posts, with what is needed to measure it later."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import numpy as np

from infodemic.desk.pool import Pool
from infodemic.desk.posts import Day
from infodemic.evaluation.held_out import HeldOut
from infodemic.io.posts import Posts
from infodemic.io.several import name_of
from infodemic.text.labelled import Labelled, content_checksum
from infodemic.text.repeats import post_key


def day_of(posts: Posts, pool: Pool, days: Sequence[Day]) -> Day:
    """Return the earlier day that had these posts, or a new one. Its date is that of its last post, or else today's."""
    texts = sorted(filter(None, posts.texts))
    checksum = content_checksum(texts)
    same = next((day for day in days if day.checksum == checksum), None)
    dates = [] if posts.dates is None else posts.dates[~np.isnat(posts.dates)].astype("datetime64[D]")
    date = str(np.max(dates)) if len(dates) else same.date if same else datetime.now(UTC).date().isoformat()
    blind = same.blind_scores if same and same.target == pool.target else np.full(len(pool.texts), np.nan)
    number = same.id if same else len(days) + 1
    return Day(number, checksum, pool.target, date, name_of(posts), len(texts), 0, False, pool.drawn_keys, blind)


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
