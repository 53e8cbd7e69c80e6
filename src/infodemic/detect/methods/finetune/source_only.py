"""The baseline: fine-tune on the source, and take nothing from the target, not even a threshold.

The methods that adapt begin with the same stage, and so with the same checks.
"""

from typing import cast

from infodemic.detect.detector import Detector, EmbeddingModel
from infodemic.detect.methods.finetune.plain import LEAST_PER_CLASS, fit_supervised, require_training
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.interface import Fit, Method, Task, require_both_classes, require_variety
from infodemic.errors import InputError


def require_source(task: Task) -> None:
    require_training()
    if not len(task.source):
        even = ", even with --from" if task.start else ""
        raise InputError(f"This method learns from labelled posts on an older topic{even}. Give them with --source.")
    require_both_classes(task.source, "--source", LEAST_PER_CLASS)


def check_adaptation(task: Task) -> None:
    require_source(task)
    require_variety(task.target)
    if len(task.labels):
        require_both_classes(task.labels, "--labels, which choose the checkpoint and calibrate")


def fit(task: Task, settings: TrainingSettings) -> Fit:
    if task.start:
        start = Detector.load(task.start, settings.device)
        return Fit(
            cast(EmbeddingModel, start.model), start.card.encoder, start.cleaning, start.calibration, start.threshold
        )
    return fit_supervised(task, settings, across_topics=True)


METHOD = Method(
    "source-only",
    ("adapt",),
    TrainingSettings,
    fit,
    check=lambda task: None if task.start else require_source(task),
    takes_start=True,
    learns_from_target=False,
)
