"""Checking the adapted model against simple baselines, by cross-validation on the target labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from infodemic.detect.evaluation.metrics import balanced_accuracy
from infodemic.detect.methods.fast.constants import CLEAR_GAIN
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.ridge import fit_ridge
from infodemic.detect.methods.fast.space import Features, Linear
from infodemic.detect.shift.thresholds import balanced_threshold

ADAPTED, NO_LABELS = "adapted", "no labels"

Learner = Callable[[Features, np.ndarray], Linear]


@dataclass(frozen=True)
class Trial:
    """A candidate's answers for each labelled post, from fits and thresholds that left its fold out."""

    learn: Learner
    margins: np.ndarray
    flags: np.ndarray
    balanced_accuracy: float


def candidates(prior: Prior) -> dict[str, Learner]:
    found: dict[str, Learner] = {
        ADAPTED: partial(fit_ridge, prior),
        "labels alone": partial(fit_ridge, prior.blank()),
        NO_LABELS: prior.score_given,
    }
    if prior.sources:
        found["source alone"] = lambda features, labels: sum(prior.sources[1:], prior.sources[0])
    return found


def stratified_folds(labels: np.ndarray, seed: int) -> list[np.ndarray]:
    """Return a mask for each fold. Many labels need fewer folds."""
    count = min(len(labels), 10 if len(labels) <= 2000 else 5)
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    fold = np.argsort(order) % count
    return [fold == k for k in range(count)]


def cross_validate(
    learn: Learner, features: Features, labels: np.ndarray, folds: list[np.ndarray], placing: np.ndarray
) -> Trial:
    """`placing` marks the labels that place the cut."""
    margins, flags = np.zeros(len(labels)), np.zeros(len(labels), dtype=np.int64)
    for held in folds:
        margins[held] = learn(features.take(~held), labels[~held])(features.take(held))
    for held in folds:
        rest = ~held & placing if len(set(labels[~held & placing])) == 2 else ~held
        flags[held] = margins[held] >= balanced_threshold(margins[rest], labels[rest])
    return Trial(learn, margins, flags, balanced_accuracy(labels, flags))


def choose(trials: dict[str, Trial], labels: np.ndarray) -> str:
    """Keep the adapted model unless a baseline beats it by more than chance would explain.

    With 20 labels one post is worth 0.05, so taking the highest figure would mostly follow noise.
    """
    weights = 0.5 / np.bincount(labels)[labels]

    def clearly_better(trial: Trial) -> bool:
        gains = weights * ((trial.flags == labels).astype(float) - (trials[ADAPTED].flags == labels))
        return bool(gains.sum() > CLEAR_GAIN * np.sqrt(np.square(gains).sum()))

    winners = [name for name, trial in trials.items() if clearly_better(trial)]
    return max(winners, key=lambda name: trials[name].balanced_accuracy, default=ADAPTED)
