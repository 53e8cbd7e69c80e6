"""What a saved detector says about itself."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from infodemic.data.cleaning import Style
from infodemic.evaluation.intervals import Estimate, share_estimate
from infodemic.shift.calibration import Calibration

FORMAT_VERSION = 1
_LEAST_TO_MEASURE = 10


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Trust(Record):
    """What a random sample of labels measured. Without one, nothing is measured."""

    random_labels: int = 0
    balanced_accuracy: Estimate | None = None
    prevalence: Estimate | None = None
    calibrated: bool = False

    @classmethod
    def of_sample(cls, labels: np.ndarray) -> "Trust":
        """What the labels of a random sample say before any model is involved."""
        enough = len(labels) >= _LEAST_TO_MEASURE
        return cls(
            random_labels=len(labels), prevalence=share_estimate(int(labels.sum()), len(labels)) if enough else None
        )


class Card(Record):
    """How a detector was made. It holds no post text and no local paths."""

    method: str
    encoder: str | None
    seed: int
    settings: dict[str, Any]
    label_budget: int
    """Every label on the detector's own topic that was used for anything."""
    source_posts: int
    target_posts: int
    input_checksums: dict[str, str]
    trust: Trust = Trust()
    details: dict[str, Any] = {}
    """What the method chose along the way."""


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    infodemic_version: str
    kind: Literal["classifier", "probe", "words"]
    model: dict[str, Any]
    cleaning: Style
    calibration: Calibration
    threshold: float = Field(ge=0, le=1)
    card: Card
    files: dict[str, str]
    """The SHA-256 of every other file in the folder."""
