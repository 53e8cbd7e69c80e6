"""The values of `cleanse --method`. They import their models only when they run."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
from pydantic import Field

from infodemic.detect.methods.finetune.plain import require_training, start_training
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.interface import Task
from infodemic.settings import EncoderSettings

if TYPE_CHECKING:
    from infodemic.quality.cleansing.comparison import Comparison


class FrozenTurnoverSettings(EncoderSettings):
    # Chosen on ANTiVax, CoAID and PHEME with a fifth of the labels flipped. From 3 to 30 neighbours did alike.
    epochs: int = Field(30, ge=1, description="Epochs of the masked layers.")
    hidden_width: int = Field(1024, ge=2, le=8192, description="Of each of the two masked layers.")
    neighbours: int = Field(10, ge=1, description="How many of the nearest trusted posts a post's influence covers.")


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
