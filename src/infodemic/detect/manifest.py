"""What a saved detector says about itself."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from infodemic.detect.evaluation.intervals import Estimate, share_estimate
from infodemic.detect.shift.calibration import Calibration
from infodemic.text.cleaning import Style

Kind = Literal["classifier", "probe", "words", "int8", "student", "cascade"]

FORMAT_VERSION = 3
"""Version 2 adds `precision`, `max_windows` and `hasher` to `model`, where version 1 had one value for each.

Version 3 adds the cleaning `spaced`, and a hidden layer in a classifier's head.
"""
_LEAST_TO_MEASURE = 10
"""Random labels, before a share is given. Set by eye."""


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


class Agreement(Record):
    """How closely an export follows its original, on posts that it was not fitted to."""

    posts: int
    same_flag: float
    balanced: float | None
    """The mean of the shares with the same flag among the original's flagged and unflagged posts, if both are many."""
    correlation: float
    """Of the log-odds."""
    mean_difference: float
    largest_difference: float
    """Of the scores."""


class Export(Record):
    kind: Literal["int8", "student", "cascade"]
    agreement: Agreement


class Card(Record):
    """How a detector was made. It holds no post text and no local paths."""

    method: str
    encoder: str | None
    seed: int
    settings: dict[str, Any]
    languages: tuple[str, ...] | None = None
    """Those that it reads, as `language_of` names them. Empty if it reads any, and None if that was not recorded."""
    label_budget: int
    """The different posts on the detector's own topic whose labels were used for anything."""
    source_posts: int
    target_posts: int
    input_checksums: dict[str, str]
    trust: Trust = Trust()
    details: dict[str, Any] = {}
    """What the method chose along the way."""
    export: Export | None = None
    """If this detector imitates the one that the rest of the card describes."""


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    infodemic_version: str
    kind: Kind
    model: dict[str, Any]
    cleaning: Style
    calibration: Calibration
    threshold: float = Field(ge=0, le=1)
    card: Card
    files: dict[str, str]
    """The SHA-256 of every other file in the folder."""
