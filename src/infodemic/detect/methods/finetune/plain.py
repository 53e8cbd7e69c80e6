"""Fine-tune an encoder on labelled posts."""

from pathlib import Path
from typing import TYPE_CHECKING

from infodemic.detect.bundle import read_manifest
from infodemic.detect.evaluation.held_out import HeldOut
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.interface import Fit, Method, Task, require_both_classes
from infodemic.encoders.hub import public_name
from infodemic.extras import require_extra
from infodemic.text.cleaning import Style

if TYPE_CHECKING:
    from infodemic.detect.methods.finetune.training.loop import Trainer

PAPER_ENCODER = "FacebookAI/roberta-base"
LEAST_PER_CLASS = 2  # one to train on, and one to hold out


def require_training() -> None:
    for module in ("torch", "transformers", "accelerate"):
        require_extra(module, "train", "Fine-tuning")


def _starting_point(task: Task, settings: TrainingSettings) -> Path | str:
    """The folder of `--from`, or else the pretrained encoder's name."""
    return task.start or settings.encoder or PAPER_ENCODER


def encoder_name(task: Task, settings: TrainingSettings) -> str | None:
    start = _starting_point(task, settings)
    return read_manifest(start).card.encoder if isinstance(start, Path) else public_name(start)


def start_training(task: Task, cleaning: Style, settings: TrainingSettings) -> "Trainer":
    require_training()
    from infodemic.detect.methods.finetune.training.supervised import new_trainer

    cleaning = read_manifest(task.start).cleaning if task.start else cleaning
    return new_trainer(_starting_point(task, settings), cleaning, settings, task.workspace)


def fit_supervised(task: Task, settings: TrainingSettings, across_topics: bool) -> Fit:
    """Train on the source if `across_topics`, and else on the labels of the detector's own topic."""
    from infodemic.detect.methods.finetune.training import supervised

    trainer = start_training(task, "spaced" if across_topics else "light", settings)
    training, held = supervised.hold_out(trainer, task.source if across_topics else task.labels, task.validation)
    scores = supervised.fine_tune(trainer, training, held, across_topics)
    calibration, probabilities = supervised.calibrated_on(trainer, held)
    return Fit(
        trainer.model.frozen(),
        encoder_name(task, settings),
        trainer.cleaning,
        calibration,
        float(held.labels.mean()),
        details={"learning_rate": trainer.rate, f"{'source' if across_topics else 'training'}_validation": scores},
        held_out=None if across_topics else HeldOut(probabilities, held.labels),
    )


def check(task: Task) -> None:
    require_training()
    require_both_classes(task.labels, "The training file", LEAST_PER_CLASS)


METHOD = Method(
    "finetune",
    ("train",),
    TrainingSettings,
    fit=lambda task, settings: fit_supervised(task, settings, across_topics=False),
    check=check,
    takes_validation=True,
)
