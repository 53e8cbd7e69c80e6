"""Plain fine-tuning on labelled posts, which is also the first stage of adaptation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from infodemic.detect.evaluation.metrics import auroc, balanced_accuracy
from infodemic.detect.methods.finetune.training.checkpoints import Score
from infodemic.detect.methods.finetune.training.loop import Batch, Stage, Trainer
from infodemic.detect.methods.finetune.training.network import TrainableClassifier
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.models.classifier import margins_of
from infodemic.detect.shift.calibration import Calibration, calibrate_for_cut
from infodemic.encoders.encoder import Encoder
from infodemic.encoders.tokens import Tokens, chunks
from infodemic.errors import CollapseError
from infodemic.records.labelled import Labelled, stratified_split
from infodemic.text.cleaning import LINK_TOKEN, Style, clean

HELD_OUT_SHARE = 0.1  # set by eye
_CHECKED_PER_CLASS = 200  # set by eye, to keep the check quick
_LEAST_AUROC = 0.58  # set by eye: nearly three standard errors above chance, on that many posts

Head = Callable[[Tensor, list[int]], Tensor]
"""From a batch's features and row numbers to its logits, in place of the model's own last layer."""


@dataclass(frozen=True)
class Examples:
    tokens: list[Tokens]
    labels: np.ndarray


def new_trainer(start: Path | str, cleaning: Style, settings: TrainingSettings, folder: Path | None) -> Trainer:
    """Begin from a pretrained encoder's name, or from a fine-tuned detector's folder."""
    if isinstance(start, Path):
        model = TrainableClassifier.of_detector(start, settings.max_tokens)
    else:
        encoder = Encoder.load(start)
        torch.manual_seed(settings.seed)
        if cleaning == "spaced":
            encoder.add_token(LINK_TOKEN)
        model = TrainableClassifier(encoder, settings.max_tokens)
    return Trainer(model, cleaning, settings, folder)


def tokens_of(trainer: Trainer, texts: list[str]) -> list[Tokens]:
    return trainer.model.tokenize([clean(text, trainer.cleaning) for text in texts])


def examples_of(trainer: Trainer, posts: Labelled) -> Examples:
    return Examples(tokens_of(trainer, posts.texts), posts.labels)


def hold_out(
    trainer: Trainer, posts: Labelled, validation: Labelled | None = None, seed: int | None = None
) -> tuple[Examples, Examples]:
    """Split off a tenth, with each class in it, to choose the checkpoint and to calibrate, unless some are given."""
    if validation:
        return examples_of(trainer, posts), examples_of(trainer, validation)
    share = max(HELD_OUT_SHARE, 1 / posts.rarest)
    training, held = stratified_split(posts.labels, [1 - share, share], trainer.settings.seed if seed is None else seed)
    return examples_of(trainer, posts.take(training)), examples_of(trainer, posts.take(held))


def calibrated_on(trainer: Trainer, held: Examples) -> tuple[Calibration, np.ndarray]:
    """Return the calibration that fits the held-out posts, and their probabilities under it."""
    margins = margins_of(trainer.logits(held.tokens))
    calibration = calibrate_for_cut(margins, held.labels)
    return calibration, calibration(margins)


def validation_score(trainer: Trainer, held: Examples) -> Score:
    """As the finished detector would have it: calibrated, and flagging above the prevalence."""
    scores = calibrated_on(trainer, held)[1]
    return Score(float(balanced_accuracy(held.labels, scores >= held.labels.mean())), float(auroc(held.labels, scores)))


def fine_tune(
    trainer: Trainer, training: Examples, held: Examples, across_topics: bool, head: Head | None = None
) -> list[float]:
    """Return each epoch's balanced accuracy on `held`."""
    scores = trainer.run(supervised_stage(trainer, training, held, across_topics, head))
    check_learned(trainer, training)
    return [score.balanced_accuracy for score in scores]


def random_batches(count: int, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Cover every row once. Batches of similar length would be skewed, since length often tells the class."""
    return chunks(rng.permutation(count), size)


def supervised_stage(
    trainer: Trainer, training: Examples, held: Examples, across_topics: bool, head: Head | None = None
) -> Stage:
    count = len(training.tokens)

    def batches(rng: np.random.Generator) -> list[Batch]:
        return [[rows.tolist()] for rows in random_batches(count, trainer.settings.batch_size, rng)]

    def losses(batch: Batch) -> Iterator[Tensor]:
        (rows,) = batch
        logits, features = trainer.forward([training.tokens[i] for i in rows])
        yield trainer.loss(head(features, rows) if head else logits, training.labels[rows].tolist())

    name, epochs = "source" if across_topics else "training", trainer.epochs(count, across_topics)
    return Stage(name, epochs, batches, losses, lambda: validation_score(trainer, held))


def check_learned(trainer: Trainer, training: Examples) -> None:
    """Refuse a model that answers one class and cannot even rank its training posts. Calibration would hide that."""
    rows = np.concatenate([np.flatnonzero(training.labels == k)[:_CHECKED_PER_CLASS] for k in (0, 1)])
    margins = margins_of(trainer.logits([training.tokens[i] for i in rows]))
    if len(set(margins > 0)) == 1 and auroc(training.labels[rows], margins) < _LEAST_AUROC:
        raise CollapseError(
            "The model collapsed: it gives every training post the same class, so it was not saved. Check the labels, "
            "and try more labelled posts, more --epochs or another --learning-rate."
        )
