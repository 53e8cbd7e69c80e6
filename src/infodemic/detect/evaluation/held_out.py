"""Labelled posts that stand for the whole, with scores from a model that did not train on them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class HeldOut:
    scores: np.ndarray
    labels: np.ndarray
