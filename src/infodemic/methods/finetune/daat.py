"""DAAT (Du et al. 2020): post-train the encoder on the target, then learn the source against a topic discriminator."""

from collections.abc import Iterator

from pydantic import Field

from infodemic.methods.finetune.adapting import AdaptationSettings, begin, check, finish
from infodemic.methods.interface import Fit, Method, Task


class DaatSettings(AdaptationSettings):
    post_training_epochs: int | None = Field(
        None, ge=0, description="Epochs of masked words and pairs of posts. Default: as for the other stages."
    )
    masked_share: float = Field(0.15, gt=0, lt=1, description="The share of the target's tokens to predict.")
    reversal_weight: float = Field(1.0, ge=0, description="The most that the reversed gradient is multiplied by.")
    reversal_growth: float = Field(10.0, gt=0, description="k in the reversal's strength, 2 / (1 + exp(-k t)) - 1.")


def fit(task: Task, settings: DaatSettings) -> Fit:
    import torch

    from infodemic.losses.adversarial import reversal_strength, reverse_gradient
    from infodemic.methods.finetune.training.helpers import perceptron
    from infodemic.methods.finetune.training.loop import Batch
    from infodemic.methods.finetune.training.post_training import post_train

    run = begin(task, settings, on_source=False)
    trainer, epochs = run.trainer, settings.post_training_epochs
    if epochs is None:
        epochs = trainer.epochs(len(run.target), across_topics=True)
    if epochs:
        post_train(trainer, run.source.tokens, run.target, epochs, settings.masked_share)
    width = trainer.model.encoder.width
    discriminator = perceptron([width, width, 2], settings.seed)

    def losses(batch: Batch) -> Iterator[torch.Tensor]:
        source_rows, target_rows = batch
        logits, features = run.forward(source_rows, target_rows)
        strength = settings.reversal_weight * reversal_strength(trainer.progress, settings.reversal_growth)
        topics = torch.arange(2, device=logits.device).repeat_interleave(len(source_rows))
        confusion = torch.nn.functional.cross_entropy(
            discriminator.module(reverse_gradient(features, strength)), topics
        )
        yield trainer.loss(logits[: len(source_rows)], run.source.labels[source_rows].tolist()) + confusion

    run.adapt(len(run.source.tokens), run.paired_batches, losses, discriminator)
    return finish(run, task, settings)


METHOD = Method("daat", ("adapt",), DaatSettings, fit, check, takes_start=True)
