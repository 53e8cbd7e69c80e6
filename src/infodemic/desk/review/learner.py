"""The model behind the page: prepared once, and refitted after each answer."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from infodemic.desk.pool import Pool
from infodemic.desk.review.choosing import most_informative
from infodemic.methods.fast.learning import Outcome
from infodemic.methods.fast.space import Features
from infodemic.methods.fast.topic import Topic
from infodemic.text.cleaning import clean
from infodemic.text.labelled import Labelled

_QUESTIONS = 50
_NEAREST = 3
_EXPLAINED_WORDS, _SHOWN_WORDS = 40, 5


@dataclass(frozen=True)
class CurrentFit:
    """What the labels so far say."""

    labels: Labelled
    labelled: Features
    outcome: Outcome
    scores: np.ndarray
    """Of each group."""
    questions: list[int]
    """The groups to ask about, best first."""


class Learner:
    def __init__(self, topic: Topic, pool: Pool, sources: list[Labelled], given: Labelled) -> None:
        self._topic, self._sizes = topic, pool.sizes
        self._prior = topic.prior(sources, given)
        self._groups = self._features([pool.texts[row] for row in pool.leaders])

    def refit(self, labels: Labelled, judged_groups: Iterable[int]) -> CurrentFit:
        labelled = self._features(labels.texts)
        outcome = self._topic.learn(self._prior, labels)
        margins = outcome.score(self._groups)
        distances = margins - outcome.calibration.margin_of(outcome.threshold)
        free = np.setdiff1d(np.arange(len(self._groups)), np.array(sorted(judged_groups), dtype=np.int64))
        rng = np.random.default_rng([self._topic.settings.seed, len(labels)])
        questions = most_informative(self._groups, distances, self._sizes, free, labelled, _QUESTIONS, rng)
        return CurrentFit(labels, labelled, outcome, outcome.calibration(margins), questions.tolist())

    def nearest_labelled(self, fit: CurrentFit, group: int) -> list[int]:
        """Return rows of `fit.labels`, most alike first, each text once."""
        dense = fit.labelled.dense
        order = np.argsort(-dense @ self._groups.dense[group] / np.linalg.norm(dense, axis=1).clip(1e-12))
        return list({fit.labels.texts[i]: int(i) for i in order[: 10 * _NEAREST]}.values())[:_NEAREST]

    def weightiest_words(self, fit: CurrentFit, text: str) -> list[tuple[str, float]]:
        """Return the words, of the first 40, whose removal moves the score most. Positive raises it."""
        words = clean(text, "light").split()[:_EXPLAINED_WORDS]
        distinct = [word for word in dict.fromkeys(words) if any(map(str.isalnum, word))]
        variants = [" ".join(word for word in words if word != left_out) for left_out in [None, *distinct]]
        margins = fit.outcome.score(self._topic.features(variants, remember=False))
        effects = fit.outcome.calibration.slope * (margins[0] - margins[1:])
        return [
            (distinct[i].strip(".,:;!?\"'()"), float(effects[i])) for i in np.argsort(-np.abs(effects))[:_SHOWN_WORDS]
        ]

    def _features(self, texts: list[str]) -> Features:
        return self._topic.features([clean(text, "light") for text in texts])
