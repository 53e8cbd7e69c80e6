"""How the methods that fine-tune on both topics begin and end."""

from typing import TYPE_CHECKING

from infodemic.detect.bundle import read_manifest
from infodemic.detect.methods.finetune.plain import encoder_name, start_training
from infodemic.detect.methods.finetune.source_only import require_source
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.interface import Fit, Task, require_both_classes, require_variety
from infodemic.settings import AdaptingSettings

if TYPE_CHECKING:
    from infodemic.detect.methods.finetune.training.adaptation import Adaptation


class AdaptationSettings(TrainingSettings, AdaptingSettings):
    pass


def check(task: Task) -> None:
    require_source(task)
    require_variety(task.target)
    if len(task.labels):
        require_both_classes(task.labels, "--labels, which choose the checkpoint and calibrate")


def begin(task: Task, settings: AdaptationSettings) -> "Adaptation":
    """The model has been fine-tuned on the source: now, or as `--from`."""
    from infodemic.detect.methods.finetune.training.adaptation import Adaptation

    seed = read_manifest(task.start).card.seed if task.start else settings.seed
    run = Adaptation(start_training(task, "spaced", settings), task.source, task.target, task.labels, seed)
    if not task.start:
        run.train_on_source()
    return run


def finish(run: "Adaptation", task: Task, settings: AdaptationSettings, estimate_prevalence: bool = False) -> Fit:
    calibration, prevalence = run.calibrated(settings.prevalence, estimate_prevalence)
    details = run.details | {"assumed_prevalence": prevalence}
    model, cleaning = run.trainer.model.frozen(), run.trainer.cleaning
    return Fit(model, encoder_name(task, settings), cleaning, calibration, prevalence, details=details)
