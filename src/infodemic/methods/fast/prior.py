"""The score that needs no target labels: descriptions and sources, adapted to the target's own structure."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from infodemic.methods.fast.graph import neighbour_graph, propagate
from infodemic.methods.fast.space import Features, Linear, Space

_SOURCE_RIDGE = 0.01
_DISTILLING_RIDGE = 0.001
_WIDE_REACH, _SHORT_REACH = 0.95, 0.8
_UNADAPTED_WEIGHT = 0.2
_SAME_TOPIC_DISTANCE = 0.1
_SAME_TOPIC_WEIGHT = 3.0
_POSTS_FOR_HALF_TRUST = 50


@dataclass(frozen=True)
class Prior:
    score: Linear
    """Standardised over the target."""
    descriptions: Linear
    sources: list[Linear]
    source_weights: list[float]
    """Each source's say, where the descriptions have 1."""


class _Smoother:
    """Spreads scores over the graph, and refits a linear model to them so that it can score new posts."""

    def __init__(self, target: Features) -> None:
        self._target = target
        self._graph = neighbour_graph(target.dense)
        self._factor = _ridge_factor(target.dense, _DISTILLING_RIDGE)

    def __call__(self, scores: np.ndarray, reach: float) -> Linear:
        spread = propagate(self._graph, scores, reach).astype(np.float32)
        return Linear(cho_solve(self._factor, spread @ self._target.dense / len(spread))).standardised(self._target)


def fit_prior(
    space: Space,
    target: Features,
    described: tuple[np.ndarray, np.ndarray],
    sources: Sequence[tuple[np.ndarray, np.ndarray]],
) -> Prior:
    """`described` embeds the reliable and the misinformation descriptions. A source is embeddings and labels."""
    smooth = _Smoother(target)
    reliable, misinfo = (embeddings[:, space.last_layer].mean(0) for embeddings in described)
    descriptions = space.on_last_layer(misinfo - reliable).standardised(target)
    expected = smooth(descriptions(target), _WIDE_REACH)(target)

    start, same_topic, scores, weights = descriptions, 0.0 * descriptions, [], []
    for embeddings, labels in sources:
        own = Space.fit(embeddings)
        score = _discriminant(own(embeddings), labels).standardised(target)
        # A source counts as far as it agrees with the descriptions here, or is on this very topic.
        agreement = max(0.0, float(np.mean(score(target) * expected)))
        distance = 2 * float(np.square(own.mean - space.mean).sum()) / (own.spread + space.spread)
        nearness = _SAME_TOPIC_WEIGHT * float(np.exp(-((distance / _SAME_TOPIC_DISTANCE) ** 2)))
        start, same_topic = start + (agreement + nearness) * score, same_topic + nearness * score
        scores.append(score)
        weights.append(agreement + nearness)
    start = start.standardised(target)

    # Spread the scores, turn them into soft pseudo-labels, and spread those. Neither step assumes a prevalence.
    first = smooth(start(target), _WIDE_REACH)
    second = smooth(np.tanh(2 * first(target)), _SHORT_REACH)
    trust = len(target) / (len(target) + _POSTS_FOR_HALF_TRUST)
    adapted = (trust * (first + second) + (_UNADAPTED_WEIGHT + 2 * (1 - trust)) * start).standardised(target)
    return Prior((adapted + same_topic).standardised(target), descriptions, scores, weights)


def _discriminant(points: np.ndarray, labels: np.ndarray) -> Linear:
    gap = points[labels == 1].mean(0) - points[labels == 0].mean(0)
    return Linear(cho_solve(_ridge_factor(points, _SOURCE_RIDGE), gap))


def _ridge_factor(points: np.ndarray, ridge: float) -> tuple[np.ndarray, bool]:
    return cho_factor((points.T @ points).astype(np.float64) / len(points) + ridge * np.eye(points.shape[1]))
