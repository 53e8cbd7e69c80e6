"""The settings of `cleanse --method frozen-turnover`, apart from its code, which needs torch."""

from pydantic import Field

from infodemic.settings import EncoderSettings


class FrozenTurnoverSettings(EncoderSettings):
    # Chosen on ANTiVax, CoAID and PHEME with a fifth of the labels flipped. From 3 to 30 neighbours did alike.
    epochs: int = Field(30, ge=1, description="Epochs of the masked layers.")
    hidden_width: int = Field(1024, ge=2, le=8192, description="Of each of the two masked layers.")
    neighbours: int = Field(10, ge=1, description="How many of the nearest trusted posts a post's influence covers.")
