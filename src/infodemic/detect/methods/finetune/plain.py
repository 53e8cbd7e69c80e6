"""Fine-tune an encoder on labelled posts."""

from typing import TYPE_CHECKING

from infodemic.detect.bundle import read_manifest
from infodemic.detect.evaluation.metrics import HeldOut
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.interface import Fit, Method, Task, require_both_classes
from infodemic.encoders.defaults import choose_encoder
from infodemic.encoders.hub import public_name
from infodemic.extras import require_extra
from infodemic.text.cleaning import Style
from infodemic.text.language import is_mixed
from infodemic.text.repeats import distinct_texts

if TYPE_CHECKING:
    from infodemic.detect.methods.finetune.training.loop import Trainer

PAPER_ENCODER = "FacebookAI/roberta-base"
LEAST_PER_CLASS = 2  # one to train on, and one to hold out


def require_training() -> None:
    for module in ("torch", "transformers", "accelerate"):
        require_extra(module, "train", "Fine-tuning")


def with_encoder(task: Task, settings: TrainingSettings, *files: list[str]) -> TrainingSettings:
    """Name the encoder, if the user gave none and no `--from`: the paper's, unless one of the `files` needs another."""
    if task.start or settings.encoder:
        return settings
    # Each is judged alone, or a large English source would hide the languages of a small target.
    posts = next(filter(is_mixed, map(distinct_texts, files)), [])
    return settings.model_copy(update={"encoder": choose_encoder(posts, None, english=PAPER_ENCODER)})


def encoder_name(task: Task, settings: TrainingSettings) -> str | None:
    return read_manifest(task.start).card.encoder if task.start else public_name(settings.encoder or PAPER_ENCODER)


def start_training(task: Task, cleaning: Style, settings: TrainingSettings) -> "Trainer":
    require_training()
    from infodemic.detect.methods.finetune.training.supervised import new_trainer

    cleaning = read_manifest(task.start).cleaning if task.start else cleaning
    return new_trainer(task.start or settings.encoder or PAPER_ENCODER, cleaning, settings, task.workspace)


def fit_supervised(task: Task, settings: TrainingSettings, across_topics: bool) -> Fit:
    """Train on the source if `across_topics`, and else on the labels of the detector's own topic."""
    from infodemic.detect.methods.finetune.training import supervised

    posts = task.source if across_topics else task.labels
    settings = with_encoder(task, settings, posts.texts)
    trainer = start_training(task, "spaced" if across_topics else "light", settings)
    training, held = supervised.hold_out(trainer, posts, task.validation)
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
