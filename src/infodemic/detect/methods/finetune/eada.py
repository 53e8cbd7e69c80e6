"""EADA (Zou et al. 2021): move the target's features to where an autoencoder of the source reconstructs them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import Field

from infodemic.detect.methods.finetune.source_only import check_adaptation
from infodemic.detect.methods.finetune.training.settings import AdaptationSettings
from infodemic.detect.methods.interface import Fit, Method, Task

if TYPE_CHECKING:
    from torch import Tensor

    from infodemic.detect.methods.finetune.training.network import Helpers

# Set by eye, so that the autoencoder's first fit takes a second or two.
_SAMPLE, _RECONSTRUCTION_STEPS, _RECONSTRUCTION_BATCH = 2000, 500, 64


class EadaSettings(AdaptationSettings):
    # The power and the widths are our reading of Zou et al., unconfirmed and not tuned. The margin was chosen on
    # planted shifts, where at 4 the target was drawn to one class on some seeds. On CoAID's labels, 4 gained more.
    energy_margin: float = Field(
        64.0, ge=0, description="m: the autoencoder keeps the target's energy above this many times the source's first."
    )
    # On the labelled posts of three targets, 0.1 ranks better than 0.01 and 0.
    energy_weight: float = Field(0.1, ge=0, description="γ: the weight of the target's energy in the encoder's loss.")
    energy_power: float = Field(2.0, ge=1, description="The energy is the reconstruction's distance to this power.")
    hidden_width: int | None = Field(None, ge=1, description="Of the autoencoder. Default: half the encoder's.")
    code_width: int | None = Field(None, ge=1, description="Of its middle layer. Default: an eighth of the encoder's.")


def fit(task: Task, settings: EadaSettings) -> Fit:
    from infodemic.detect.losses import energy, energy_margin_loss
    from infodemic.detect.methods.finetune.training.adaptation import Adaptation
    from infodemic.detect.methods.finetune.training.loop import Batch
    from infodemic.detect.methods.finetune.training.network import perceptron

    run = Adaptation(task, settings)
    width = run.trainer.model.encoder.width
    hidden, code = settings.hidden_width or width // 2, settings.code_width or width // 8
    helpers = perceptron([width, hidden, code, hidden, width], settings.seed)
    autoencoder = helpers.module
    # An untrained autoencoder gives one point for every post, and would draw the whole target to it.
    sample = run.trainer.features_with_dropout(run.source.tokens[:: 1 + len(run.source.tokens) // _SAMPLE])
    unseen, fitted = sample.tensor_split([1 + len(sample) // 10])
    _learn_to_reconstruct(helpers, fitted)
    # In this unit one margin suits any encoder. It stays fixed, or raising every error would meet the margin.
    unit = max(energy(unseen, autoencoder(unseen), settings.energy_power).mean().item(), 1e-12)

    def energies(features: "Tensor") -> tuple["Tensor", "Tensor"]:
        of_source, of_target = (energy(features, autoencoder(features), settings.energy_power) / unit).chunk(2)
        return of_source, of_target

    def losses(batch: Batch) -> Iterator["Tensor"]:
        """The autoencoder takes its step, and then the encoder takes one against it."""
        source_rows, target_rows = batch
        logits, features = run.forward(source_rows, target_rows)
        autoencoder.requires_grad_(True)
        yield energy_margin_loss(*energies(features.detach()), settings.energy_margin)
        autoencoder.requires_grad_(False)
        classification = run.trainer.loss(logits[: len(source_rows)], run.source.labels[source_rows].tolist())
        yield classification + settings.energy_weight * energies(features)[1].mean()

    run.adapt(run.paired_batches, losses, helpers)
    return run.finish(settings.prevalence)


def _learn_to_reconstruct(autoencoder: "Helpers", features: "Tensor") -> None:
    """Fit an autoencoder to fixed features (n, width)."""
    import torch

    optimizer = torch.optim.Adam(autoencoder.module.parameters(), autoencoder.rate)
    for _ in range(_RECONSTRUCTION_STEPS):
        batch = features[torch.randint(len(features), (_RECONSTRUCTION_BATCH,))]
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(autoencoder.module(batch), batch).backward()
        optimizer.step()


METHOD = Method("eada", ("adapt",), EadaSettings, fit, check_adaptation, takes_start=True)
