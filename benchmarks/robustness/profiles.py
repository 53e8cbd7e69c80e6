"""The size of the grid: the paper's, or one for two cores."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from benchmarks.context import Context
from infodemic.detect.methods.finetune.plain import PAPER_ENCODER
from infodemic.encoders.defaults import ENGLISH_ENCODER

LOSSES = ("ce", "sce", "gce", "cl")
FLIPPED_SHARE = 0.2
BLENDED_RATE, BLENDED_EPOCHS = 3e-5, 2
"""From the usual range for a base-sized encoder (Devlin et al. 2019), and not tuned."""
SEEDS = 3
"""Of all that is trained by gradient descent, but for the retraining after cleansing."""


class Retraining(NamedTuple):
    drop: float
    epochs: int
    """At most: a run stops after three that bring no gain."""
    seeds: int


@dataclass(frozen=True)
class Profile:
    encoders: tuple[str, ...]
    rates: tuple[float, ...]
    epochs: tuple[int, ...]
    cleansing_encoder: str
    cleansing_rate: float
    retraining: tuple[Retraining, ...]
    """The first drops nothing. Its epochs are also those of the models that find what to drop, or that adapt."""
    noisy_posts: int | None
    noisy_epochs: int
    """The size of the runs on flipped labels, which must be long enough to learn them by heart. None is every post."""
    decay: bool
    validation_posts: int | None
    """How many of Constraint's validation posts choose a checkpoint; None is all."""
    frozen_encoder: str = ENGLISH_ENCODER
    blended_encoder: str = PAPER_ENCODER


_SMALL = "sentence-transformers/paraphrase-MiniLM-L3-v2"
_PROFILES = {
    "paper": Profile(
        encoders=(
            "albert/albert-base-v2",
            "google-bert/bert-base-uncased",
            "google-bert/bert-large-uncased",
            "FacebookAI/roberta-base",
            "FacebookAI/roberta-large",
        ),
        rates=(1e-6, 3e-6, 5e-6),
        epochs=(1, 3, 5, 10),
        cleansing_encoder="FacebookAI/roberta-large",
        cleansing_rate=3e-6,
        retraining=tuple(Retraining(drop, 15, 5) for drop in (0.0, 0.01, 0.25, 0.5, 0.75, 0.99)),
        noisy_posts=None,
        noisy_epochs=15,
        decay=False,
        validation_posts=None,
    ),
    "cpu": Profile(
        encoders=(_SMALL,),
        rates=(2e-4,),
        epochs=(1,),
        cleansing_encoder=_SMALL,
        cleansing_rate=2e-4,
        retraining=(*(Retraining(drop, 1, 3) for drop in (0.0, 0.01, 0.25, 0.5, 0.75)), Retraining(0.99, 10, 5)),
        noisy_posts=1500,
        noisy_epochs=10,
        decay=True,
        validation_posts=500,
    ),
}


def profile_of(context: Context) -> Profile:
    profile, encoder = _PROFILES[context.profile], context.encoder
    if encoder is None:
        return profile
    return replace(
        profile, encoders=(encoder,), cleansing_encoder=encoder, frozen_encoder=encoder, blended_encoder=encoder
    )
