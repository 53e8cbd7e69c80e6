"""Checkpoints: the saved progress from which the same command resumes, and which epoch's is kept."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch

from infodemic.files import remove_drafts, whole_file

log = logging.getLogger(__name__)


class Checkpoint:
    """The state of one stage. With no folder, nothing is kept."""

    def __init__(self, folder: Path | None, name: str) -> None:
        self._path = folder / f"{name}.pt" if folder else None

    def read(self) -> dict[str, Any] | None:
        if self._path is None or not self._path.exists():
            return None
        remove_drafts(self._path.parent)
        try:
            return torch.load(self._path, map_location="cpu", weights_only=True)
        except Exception:  # whatever the damage, training again repairs it
            log.warning("The checkpoint %s is damaged, so its stage starts again.", self._path)
            return None

    def write(self, state: dict[str, Any]) -> None:
        if self._path:
            with whole_file(self._path) as draft, draft.open("wb") as stream:
                try:
                    torch.save(state, stream)
                except RuntimeError as error:  # how torch reports a full disk
                    raise OSError(f"Could not write the checkpoint {self._path}") from error


class Score(NamedTuple):
    """How a model does on the posts that choose the checkpoint."""

    balanced_accuracy: float
    auroc: float


def best_epoch(scores: Sequence[Score], bar: Score | None = None) -> int:
    """Return the epoch of the highest balanced accuracy, counted from 1. Of equals it is the last.

    An epoch that is below `bar` in either measure is passed over, and if all are, the answer is 0.
    """
    least = bar or Score(0, 0)
    fit = [
        (score.balanced_accuracy, epoch)
        for epoch, score in enumerate(scores, 1)
        if score.balanced_accuracy >= least.balanced_accuracy and score.auroc >= least.auroc
    ]
    return max(fit, default=(0, 0))[1]
