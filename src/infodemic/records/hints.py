"""A model's or a rule's guesses. They teach, and never measure."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Stance = Literal["repeats", "disputes", "unclear"]


@dataclass(frozen=True)
class Hint:
    """What was said of one post. With nothing in it, the post was asked about in vain."""

    chance: float | None = None
    """Of misinformation, from 0 to 1."""
    claim: str | None = None
    """The claim at issue, as one neutral sentence. Empty for chatter, and None if nothing was said of it."""
    stance: Stance | None = None
    """The post's, toward that claim."""


Hints = Mapping[str, Hint]
"""By the post's text."""
