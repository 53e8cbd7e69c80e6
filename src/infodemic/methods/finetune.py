"""Fine-tune an encoder on labelled posts."""

from typing import TYPE_CHECKING

from infodemic.data.cleaning import Style
from infodemic.data.posts import Labelled
from infodemic.evaluation.held_out import HeldOut
from infodemic.methods.interface import Fit, Method, Task, require_both_classes
from infodemic.models.bundle import read_manifest
from infodemic.training.settings import TrainingSettings

if TYPE_CHECKING:
    from infodemic.training.loop import Trainer

PAPER_ENCODER = "FacebookAI/roberta-base"
LEAST_PER_CLASS = 2  # one to train on, and one to hold out


def start_training(task: Task, cleaning: Style, settings: TrainingSettings) -> tuple["Trainer", str | None]:
    """Return a trainer on `--from` or else on the pretrained encoder, and the encoder's name."""
    from infodemic.models.encoder import public_name
    from infodemic.training.supervised import new_trainer

    if task.start:
        manifest = read_manifest(task.start)
        return new_trainer(task.start, manifest.cleaning, settings, task.workspace), manifest.card.encoder
    name = settings.encoder or PAPER_ENCODER
    return new_trainer(name, cleaning, settings, task.workspace), public_name(name)


def fit_supervised(task: Task, settings: TrainingSettings, posts: Labelled, cleaning: Style, stage: str) -> Fit:
    from infodemic.training import supervised

    trainer, encoder = start_training(task, cleaning, settings)
    training, held = supervised.hold_out(trainer, posts, task.validation)
    scores = supervised.fine_tune(trainer, training, held, stage)
    calibration, probabilities = supervised.calibrated_on(trainer, held)
    details = {"learning_rate": settings.rate_for(trainer.model.encoder.width), f"{stage}_validation": scores}
    held_out = None if task.target else HeldOut(probabilities, held.labels)
    return Fit(
        trainer.model, encoder, cleaning, calibration, float(held.labels.mean()), details=details, held_out=held_out
    )


METHOD = Method(
    "finetune",
    ("train",),
    TrainingSettings,
    fit=lambda task, settings: fit_supervised(task, settings, task.labels, "light", "training"),
    check=lambda task: require_both_classes(task.labels, "The training file", LEAST_PER_CLASS),
    takes_validation=True,
)
