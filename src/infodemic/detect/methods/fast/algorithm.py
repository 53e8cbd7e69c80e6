"""The default method, from embeddings to a detector. Every score here is linear, so any blend of them is too.

`topic.py` embeds the posts, standardises them within the topic (`space`), and calls these steps:

1. `first_score` needs no labels. It adds what the posts' style says to what their content says.
2. `hints.with_hints` learns from a model's guesses, if there are any.
3. `learn` fits the labels by ridge regression from that score (`ridge.py`), checks itself against baselines, and places
   the cut.

`spread(score, reach)` smooths a score over each post's neighbours, from not at all at a reach of 0 to everywhere at 1.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from infodemic.detect.methods.fast import cuts, selection
from infodemic.detect.methods.fast.built_in import BuiltIn, chances
from infodemic.detect.methods.fast.constants import CONTENT_REACH, STYLE_REACH
from infodemic.detect.methods.fast.graph import Spreader
from infodemic.detect.methods.fast.learning import Evidence, Outcome, heeding_repeats, with_stand_ins
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.sources import Source, weigh_sources
from infodemic.detect.methods.fast.space import Features, Linear, Space
from infodemic.detect.shift.thresholds import has_both_classes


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
        score = with_stand_ins(posts, prior, evidence, seed) if len(labels) else prior.score_given(features, labels)
        chosen = selection.ADAPTED if len(labels) else selection.NO_LABELS
        return cuts.without_labels(score, chosen, posts, rows, prior, evidence, prevalence)

    placing = cuts.placing_labels(posts.take(rows > 0), prior, evidence)
    folds = selection.stratified_folds(labels, seed)
    trials = {
        name: selection.cross_validate(learner, features, labels, folds, placing)
        for name, learner in selection.candidates(prior).items()
    }
    chosen = selection.choose(trials, labels)
    score = heeding_repeats(trials[chosen], evidence)
    if placing.any():
        outcome = cuts.from_labels(score, chosen, trials[chosen], evidence, placing, prevalence)
    else:
        outcome = cuts.without_labels(score, chosen, posts, rows, prior, evidence, prevalence)
    return replace(outcome, cross_validation={name: trial.balanced_accuracy for name, trial in trials.items()})
