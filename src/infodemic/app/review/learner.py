"""The model behind the page: prepared once for a run, and refitted after each answer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from infodemic.app.review.choosing import most_informative
from infodemic.app.review.phrases import phrases_of
from infodemic.detect.methods.fast.learning import Outcome
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.space import Features
from infodemic.detect.methods.fast.topic import Topic
from infodemic.records.labelled import Labelled
from infodemic.store.pool import Pool
from infodemic.text.cleaning import clean
from infodemic.text.repeats import post_key

_QUESTIONS = 50
_NEAREST, _LEAST_LIKENESS = 3, 0.15
"""The cosine of standardised embeddings, which is about 0 for two posts that share only their topic."""
_EXPLAINED_CHARACTERS, _EXPLAINED_PHRASES = 1000, 16
_LEAST_EFFECT = 0.1
"""In log-odds. Less would not show on the card's scale."""


@dataclass(frozen=True)
class CurrentFit:
    """What the labels so far say."""

    labels: Labelled
    labelled: Features
    outcome: Outcome
    scores: dict[str, float]
    """Of the pool's posts by their keys, highest first."""
    questions: list[str]
    """The keys of the posts to ask about, best first."""


class Learner:
    def __init__(self, topic: Topic, prior: Prior, pool: Pool) -> None:
        self._topic, self._prior, self._pool = topic, prior, pool
        self._keys = [pool.keys[row] for row in pool.leaders]
        self._groups = self._features([pool.texts[row] for row in pool.leaders])

    def refit(self, labels: Labelled, judged: Iterable[str]) -> CurrentFit:
        """`judged` is the keys of the posts that need no asking, unsure ones included."""
        labelled = self._features(labels.texts)
        outcome = self._topic.learn(self._prior, labels)
        margins = outcome.score(self._groups)
        distances = margins - outcome.calibration.margin_of(outcome.threshold)
        free = np.setdiff1d(np.arange(len(self._keys)), np.array(list(self._pool.judged(judged)), dtype=np.int64))
        rng = np.random.default_rng([self._topic.settings.seed, len(labels)])
        questions = most_informative(self._groups, distances, self._pool.sizes, free, labelled, _QUESTIONS, rng)
        scores = outcome.calibration(margins).tolist()
        ranked = {self._keys[group]: scores[group] for group in np.argsort(-margins, kind="stable")}
        return CurrentFit(labels, labelled, outcome, ranked, [self._keys[group] for group in questions])

    def nearest_labelled(self, fit: CurrentFit, text: str) -> list[int]:
        """Return rows of `fit.labels` that are like the post, most alike first, without its copies or each other's."""
        own, dense = self._features([text]).dense[0], fit.labelled.dense
        likeness = dense @ own / (np.linalg.norm(dense, axis=1) * np.linalg.norm(own)).clip(1e-12)
        rows: dict[str, int] = {}
        for row in np.argsort(-likeness).tolist():
            if len(rows) == _NEAREST or likeness[row] < _LEAST_LIKENESS:
                break
            if (key := post_key(fit.labels.texts[row])) != post_key(text):
                rows.setdefault(key, row)
        return list(rows.values())

    def weighed_phrases(self, fit: CurrentFit, text: str) -> list[tuple[str, float]]:
        """Return the phrases whose removal moves the score, weightiest first. A positive weight raises it."""
        start = text[:_EXPLAINED_CHARACTERS]
        phrases, whole = phrases_of(start)[:_EXPLAINED_PHRASES], " ".join(start.split())
        if len(phrases) < 2:
            return []
        variants = [clean(variant, "light") for variant in [whole, *(whole.replace(p, " ") for p in phrases)]]
        margins = fit.outcome.score(self._topic.features(variants, remember=False))
        effects = (fit.outcome.calibration.slope * (margins[0] - margins[1:])).tolist()
        weighed = [pair for pair in zip(phrases, effects, strict=True) if abs(pair[1]) >= _LEAST_EFFECT]
        return sorted(weighed, key=lambda pair: -abs(pair[1]))

    def _features(self, texts: list[str]) -> Features:
        return self._topic.features([clean(text, "light") for text in texts])
