"""Labelled posts on older topics, and how far each set counts on this one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from infodemic.detect.methods.fast.constants import (
    CONTENT_REACH,
    FULL_AGREEMENT,
    SAME_TOPIC_DISTANCE,
    SAME_TOPIC_WEIGHT,
    SOURCE_POSTS_FOR_HALF_WEIGHT,
    SOURCE_RIDGE,
    SOURCE_WEIGHT,
)
from infodemic.detect.methods.fast.graph import Spreader
from infodemic.detect.methods.fast.space import Features, LeastSquares, Linear, Space


@dataclass(frozen=True)
class Source:
    embeddings: np.ndarray
    labels: np.ndarray


def weigh_sources(
    sources: Sequence[Source], space: Space, posts: Features, spread: Spreader, score: Linear, skill: float
) -> tuple[list[Linear], list[float]]:
    """Return each source's score on the target, and its weight beside `score`, which can judge it as far as `skill`.

    Sources on other topics share one small vote, so that ten of them cannot outvote what is known of this topic.
    """
    scores, weights = [], []
    for source in sources:
        own = Space.fit(source.embeddings)
        plain = Linear(LeastSquares(own(source.embeddings), SOURCE_RIDGE)(source.labels - source.labels.mean()))
        distance = 2 * float(np.square(own.mean - space.mean).sum()) / (own.spread + space.spread)
        nearness = float(np.exp(-((distance / SAME_TOPIC_DISTANCE) ** 2)))
        # On its own topic a source is sharp, and spreading would only blur it.
        blend = nearness * plain.standardised(posts) + (1 - nearness) * spread(plain, CONTENT_REACH)
        scores.append(blend.standardised(posts))
        agreement, rarest = score.agreement(scores[-1], posts), int(np.bincount(source.labels).min())
        soundness = min(1, agreement / FULL_AGREEMENT) * rarest / (rarest + SOURCE_POSTS_FOR_HALF_WEIGHT)
        same_topic = SAME_TOPIC_WEIGHT * nearness * (skill * soundness + 1 - skill)
        weights.append(SOURCE_WEIGHT * agreement**2 / len(sources) + same_topic)
    return scores, weights
