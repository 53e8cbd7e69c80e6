"""What kind of post each one is, whatever its topic."""

from dataclasses import dataclass

import numpy as np

from infodemic.detect.methods.fast.built_in import built_in_for, chances
from infodemic.encoders.embedding import Embedder


@dataclass(frozen=True)
class Traits:
    chatter: np.ndarray
    """The chance that a post makes no claim that could be checked: an opinion, a joke, a question or small talk."""
    denial: np.ndarray
    """The chance that it disputes or debunks something."""


def traits_of(embedder: Embedder, embeddings: np.ndarray) -> Traits:
    built_in = built_in_for(embedder)
    return Traits(chances(built_in.chatter, embeddings), chances(built_in.denial, embeddings))
