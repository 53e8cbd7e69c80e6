"""The default method, from embeddings to a detector. Every score here is linear, so any blend of them is too.

`topic.py` embeds the posts, standardises them within the topic (`space`), and calls these steps:

1. `first_score` needs no labels. It adds what the posts' style says to what their content says.
2. `hints.with_hints` learns from a model's guesses, if there are any.
3. `learn` fits the labels by ridge regression from that score (`ridge.py`), checks itself against baselines, and places
   the cut.

`spread(score, reach)` smooths a score over each post's neighbours, from not at all at a reach of 0 to everywhere at 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from infodemic.detect.methods.fast import learning, selection
from infodemic.detect.methods.fast.built_in import BuiltIn, chances
from infodemic.detect.methods.fast.constants import (
    CONTENT_REACH,
    FULL_AGREEMENT,
    SAME_TOPIC_DISTANCE,
    SAME_TOPIC_WEIGHT,
    SOURCE_POSTS_FOR_HALF_WEIGHT,
    SOURCE_RIDGE,
    SOURCE_WEIGHT,
    STYLE_REACH,
)
from infodemic.detect.methods.fast.graph import Spreader
from infodemic.detect.methods.fast.learning import Evidence, Outcome
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.space import Features, LeastSquares, Linear, Space
from infodemic.detect.shift.thresholds import has_both_classes


@dataclass(frozen=True)
class Source:
    """Labelled posts on an older topic."""

    embeddings: np.ndarray
    labels: np.ndarray


def first_score(
    space: Space,
    posts: Features,
    spread: Spreader,
    built_in: BuiltIn,
    described: tuple[np.ndarray, np.ndarray] | None,
    sources: Sequence[Source],
    debunked: np.ndarray,
) -> Prior:
    """`described` is the mean embedding of the user's reliable and misinformation descriptions, if any were given.
    `debunked` (n,) is how clearly each post repeats a debunked claim, in standard deviations of the score."""

    def style_between(reliable: np.ndarray, misinfo: np.ndarray) -> Linear:
        return spread(space.on_last_layer((misinfo - reliable)[space.last_layer]), STYLE_REACH)

    # Style tells a rant from a bulletin, but puts jokes and insults first. Among posts and replies, content corrects
    # that. Headlines and articles hold no chatter, and there it is enough that a text is not sober reporting.
    style = style_between(built_in.described_reliable, built_in.described_misinfo)
    content = spread(space.restated(built_in.content), CONTENT_REACH)
    not_sober = spread(space.restated(-built_in.sober), CONTENT_REACH)
    edited = float(np.mean(chances(built_in.edited, space.embeddings_of(posts)) > 0.5))
    score = (style + (1 - edited) * content + edited * not_sober).standardised(posts)
    parts = [style, content, not_sober]

    # What the user brings counts as far as it agrees with that, so that it can help and can hardly hurt.
    if described:
        own = style_between(*described)
        weight = score.agreement(own, posts) ** 2
        score = (built_in.skill * (score + weight * own) + (1 - built_in.skill) * own).standardised(posts)
        parts.append(own)
    from_sources, weights = weigh_sources(sources, space, posts, spread, score, built_in.skill)
    score = sum((weight * part for weight, part in zip(weights, from_sources, strict=True)), score).standardised(posts)
    if debunked.any():
        parts.append(spread.imitation(debunked))
        score = (score + parts[-1]).standardised(posts)
    return Prior(score, parts, from_sources, weights)


def learn(
    posts: Features, rows: np.ndarray, prior: Prior, evidence: Evidence, prevalence: float | None, seed: int
) -> Outcome:
    """`rows` (n,) is how many of the target's rows each post stands for."""
    features, labels = evidence.features, evidence.labels
    if not has_both_classes(labels):
        score = (
            learning.with_stand_ins(posts, prior, evidence, seed)
            if len(labels)
            else prior.score_given(features, labels)
        )
        chosen = selection.ADAPTED if len(labels) else selection.NO_LABELS
        return learning.without_labels(score, chosen, posts, rows, prior, evidence, prevalence)

    placing = learning.placing_labels(posts.take(rows > 0), prior, evidence)
    folds = selection.stratified_folds(labels, seed)
    trials = {
        name: selection.cross_validate(learner, features, labels, folds, placing)
        for name, learner in selection.candidates(prior).items()
    }
    chosen = selection.choose(trials, labels)
    score = learning.heeding_repeats(trials[chosen], evidence)
    if placing.any():
        outcome = learning.from_labels(score, chosen, trials[chosen], evidence, placing, prevalence)
    else:
        outcome = learning.without_labels(score, chosen, posts, rows, prior, evidence, prevalence)
    return replace(outcome, cross_validation={name: trial.balanced_accuracy for name, trial in trials.items()})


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
