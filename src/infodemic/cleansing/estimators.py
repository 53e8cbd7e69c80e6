"""The two values of `cleanse --method`. They import torch only when they run."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.methods.fast.settings import FastSettings
from infodemic.methods.finetune.plain import start_training
from infodemic.methods.finetune.training.settings import TrainingSettings
from infodemic.methods.interface import Task
from infodemic.settings import EncoderSettings
from infodemic.text.cleaning import clean
from infodemic.text.labelled import Labelled


@dataclass(frozen=True)
class Estimator:
    name: str
    settings: type[EncoderSettings]
    influences: Callable[[Labelled, Labelled, Any, Path | None], np.ndarray]
    """From the training posts, the trusted posts, the settings and a checkpoint folder."""


def _fast(posts: Labelled, trusted: Labelled, settings: EncoderSettings, workspace: Path | None) -> np.ndarray:
    from infodemic.cleansing.influence import influences
    from infodemic.methods.fast.topic import Topic

    topic = Topic.of(posts.texts, trusted, FastSettings(**settings.model_dump()))
    training, checks = (topic.features([clean(text, "light") for text in part.texts]) for part in (posts, trusted))
    return influences(training, posts.labels, checks, trusted.labels)


def _turnover(posts: Labelled, trusted: Labelled, settings: TrainingSettings, workspace: Path | None) -> np.ndarray:
    from infodemic.cleansing.turnover import influences_on, train_with_masks

    trainer = start_training(Task([], workspace=workspace), "light", settings)
    return influences_on(trainer, train_with_masks(trainer, posts, trusted), trusted)


ESTIMATORS = {
    "fast": Estimator("fast", EncoderSettings, _fast),
    "turnover": Estimator("turnover", TrainingSettings, _turnover),
}


def most_harmful(influences: np.ndarray, share: float) -> np.ndarray:
    """Return the rows of the lowest influence, worst first."""
    return np.argsort(influences, kind="stable")[: round(share * len(influences))]
