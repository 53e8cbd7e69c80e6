"""The values of `cleanse --method`. They import their models only when they run."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from infodemic.detect.methods.finetune.plain import require_training, start_training
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.interface import Task
from infodemic.quality.cleansing.settings import FrozenTurnoverSettings
from infodemic.settings import EncoderSettings

if TYPE_CHECKING:
    from infodemic.quality.cleansing.comparison import Comparison


@dataclass(frozen=True)
class Estimator:
    name: str
    settings: type[EncoderSettings]
    influences: Callable[["Comparison", Path | None], np.ndarray]
    """The path is a folder for checkpoints."""


def _fast(comparison: "Comparison", workspace: Path | None) -> np.ndarray:
    return comparison.influences()


def _turnover(comparison: "Comparison", workspace: Path | None) -> np.ndarray:
    trainer = start_training(Task([], workspace=workspace), "light", cast(TrainingSettings, comparison.settings))
    from infodemic.quality.cleansing.turnover import (  # after torch is known to be installed
        influences_on,
        train_with_masks,
    )

    return influences_on(trainer, train_with_masks(trainer, comparison.posts, comparison.trusted), comparison.trusted)


def _frozen_turnover(comparison: "Comparison", workspace: Path | None) -> np.ndarray:
    require_training()
    from infodemic.quality.cleansing.frozen_turnover import influences
    from infodemic.quality.cleansing.turnover import ids_of

    posts, settings = comparison.posts, cast(FrozenTurnoverSettings, comparison.settings)
    own, trusted = comparison.features()
    return influences(own.dense, posts.labels, ids_of(posts), trusted.dense, comparison.trusted.labels, settings)


ESTIMATORS = {
    "fast": Estimator("fast", EncoderSettings, _fast),
    "frozen-turnover": Estimator("frozen-turnover", FrozenTurnoverSettings, _frozen_turnover),
    "turnover": Estimator("turnover", TrainingSettings, _turnover),
}


def most_harmful(influences: np.ndarray, share: float) -> np.ndarray:
    """Return the rows of the lowest influence, worst first."""
    return np.argsort(influences, kind="stable")[: round(share * len(influences))]
