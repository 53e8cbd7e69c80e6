"""The settings that every fine-tuning method shares."""

import math
from typing import Literal

from pydantic import Field

from infodemic.settings import AdaptingSettings, EncoderSettings

PAPER_RATE, PAPER_EPOCHS, PAPER_WIDTH = 1e-5, 5, 768  # roberta-base, as Yue et al. train it
_NARROW_RATE_POWER, _MOST_RATE = 1.5, 1e-3  # set by eye, to give about 3e-5 at a width of 384
_NARROW_STEPS = 500  # longer training on the source carried over worse, on held-out target labels


class TrainingSettings(EncoderSettings):
    learning_rate: float | None = Field(
        None,
        gt=0,
        description="AdamW's rate. Default: 1e-5, and higher for a narrower encoder than roberta-base.",
    )
    epochs: int | None = Field(
        None,
        ge=1,
        description="Most epochs in a stage. Default: 5, or fewer when a narrow encoder adapts.",
    )
    decay: bool = Field(False, description="Lower the rate to 0 in a straight line over each stage.")
    patience: int | None = Field(None, ge=1, description="Stop after this many epochs with no better validation score.")
    loss: Literal["ce", "sce", "gce", "cl"] = Field(
        "ce",
        description="ce (cross-entropy), or for noisy labels sce (symmetric), gce (generalised) or cl (curriculum).",
    )
    # Not tuned. The q is Zhang and Sabuncu's, and the batch size is that of Yue et al.
    sce_alpha: float = Field(1.0, ge=0, description="α: the weight of cross-entropy in sce.")
    sce_beta: float = Field(1.0, gt=0, description="β: the weight of reverse cross-entropy in sce.")
    sce_log_zero: float = Field(round(math.log(1e-4), 5), lt=0, description="A: what stands for ln 0 in sce.")
    gce_q: float = Field(0.7, gt=0, le=1, description="q in gce: near 0 it is cross-entropy, and at 1 absolute error.")
    cl_noise_rate: float = Field(0.0, ge=0, lt=1, description="ε in cl: the share of labels thought to be wrong.")
    batch_size: int = Field(24, ge=1, description="Posts in a training step, from each topic.")
    max_tokens: int = Field(512, ge=8, description="Tokens read from each post.")
    precision: Literal["auto", "bf16", "fp16", "fp32"] = Field(
        "auto", description="Precision of training: auto (the fastest that the hardware has), bf16, fp16 or fp32."
    )

    def rate_for(self, width: int) -> float:
        """A narrow encoder barely moves at the paper's rate."""
        return self.learning_rate or min(_MOST_RATE, PAPER_RATE * max(1, PAPER_WIDTH / width) ** _NARROW_RATE_POWER)

    def epochs_for(self, width: int, posts: int, across_topics: bool) -> int:
        """At its higher rate, a narrow encoder soon learns the source by heart, and then carries over worse."""
        if self.epochs or width >= PAPER_WIDTH or not across_topics:
            return self.epochs or PAPER_EPOCHS
        return min(PAPER_EPOCHS, max(1, round(_NARROW_STEPS * self.batch_size / posts)))


class AdaptationSettings(TrainingSettings, AdaptingSettings):
    """For a method that fine-tunes on both topics."""
