"""The settings that every fine-tuning method shares."""

from typing import Literal

from pydantic import Field

from infodemic.settings import MethodSettings

PAPER_RATE, PAPER_EPOCHS, PAPER_WIDTH = 1e-5, 5, 768
_NARROW_STEPS = 750


class TrainingSettings(MethodSettings):
    learning_rate: float | None = Field(
        None,
        gt=0,
        description="AdamW's rate. Default: 1e-5, and higher for a narrower encoder than roberta-base.",
    )
    epochs: int | None = Field(
        None,
        ge=1,
        description="Most epochs in a stage. Default: 5, and fewer for a narrow encoder on much data.",
    )
    batch_size: int = Field(24, ge=1, description="Posts in a training step, from each topic.")
    max_tokens: int = Field(512, ge=8, description="Tokens read from each post.")
    precision: Literal["auto", "bf16", "fp32"] = Field(
        "auto", description="Precision of training: auto (bf16 where the hardware has it), bf16 or fp32."
    )

    def rate_for(self, width: int) -> float:
        """A narrow encoder barely moves at the paper's rate. This gives 4e-5 at a width of 384."""
        return self.learning_rate or min(1e-3, PAPER_RATE * max(1, PAPER_WIDTH / width) ** 2)

    def epochs_for(self, width: int, posts: int) -> int:
        """At its higher rate, a narrow encoder is done after some hundreds of steps."""
        if self.epochs or width >= PAPER_WIDTH:
            return self.epochs or PAPER_EPOCHS
        return min(PAPER_EPOCHS, max(2, round(_NARROW_STEPS * self.batch_size / posts)))
