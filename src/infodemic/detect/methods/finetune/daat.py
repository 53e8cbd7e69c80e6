"""DAAT (Du et al. 2020): post-train the encoder on the target, then train it against a topic discriminator."""

import logging
from collections.abc import Iterator

from pydantic import Field

from infodemic.detect.methods.finetune.source_only import check_adaptation
from infodemic.detect.methods.finetune.training.settings import AdaptationSettings
from infodemic.detect.methods.interface import Fit, Method, Task

log = logging.getLogger(__name__)


class DaatSettings(AdaptationSettings):
    post_training_epochs: int | None = Field(
        None, ge=0, description="Epochs of masked words and pairs of posts. Default: as for the other stages."
    )
    # BERT's share (Devlin et al. 2019).
    masked_share: float = Field(0.15, gt=0, lt=1, description="The share of the target's tokens to predict.")
    # Not tuned. The growth is Ganin et al.'s. At their weight of 1, a small encoder with an untrained head collapsed.
    reversal_weight: float = Field(0.1, ge=0, description="The most that the reversed gradient is multiplied by.")
    reversal_growth: float = Field(10.0, gt=0, description="k in the reversal's strength, 2 / (1 + exp(-k t)) - 1.")


def fit(task: Task, settings: DaatSettings) -> Fit:
    import torch

    from infodemic.detect.losses import reversal_strength, reverse_gradient
    from infodemic.detect.methods.finetune.training.adaptation import Adaptation
    from infodemic.detect.methods.finetune.training.loop import Batch
    from infodemic.detect.methods.finetune.training.network import perceptron
    from infodemic.detect.methods.finetune.training.post_training import post_train, pretrained_word_head

    run = Adaptation(task, settings)
    trainer, epochs = run.trainer, settings.post_training_epochs
    if epochs is None:
        epochs = trainer.epochs(len(run.target), across_topics=True)
    width = trainer.model.encoder.width
    discriminator = perceptron([width, width, 2], settings.seed)
    run.details["post_trained"] = False

    def prepare() -> None:
        if not epochs:
            return
        if word_head := pretrained_word_head(trainer.model.encoder, settings.encoder or run.encoder_name):
            post_train(trainer, word_head, run.source.tokens, run.target, epochs, settings.masked_share)
            run.details["post_trained"] = True
        else:
            log.warning(
                "Leaving out DAAT's post-training, since no masked-word head was found for this encoder. Train on the "
                "source with one that has it, such as distilbert/distilroberta-base. If --from was made from a folder "
                "that has one, give that folder as --encoder."
            )

    def losses(batch: Batch) -> Iterator[torch.Tensor]:
        source_rows, target_rows = batch
        logits, features = run.forward(source_rows, target_rows)
        strength = settings.reversal_weight * reversal_strength(trainer.progress, settings.reversal_growth)
        topics = torch.arange(2, device=logits.device).repeat_interleave(len(source_rows))
        confusion = torch.nn.functional.cross_entropy(
            discriminator.module(reverse_gradient(features, strength)), topics
        )
        yield trainer.loss(logits[: len(source_rows)], run.source.labels[source_rows].tolist()) + confusion

    run.adapt(run.paired_batches, losses, discriminator, prepare)
    return run.finish(settings.prevalence)


METHOD = Method("daat", ("adapt",), DaatSettings, fit, check_adaptation, takes_start=True)
