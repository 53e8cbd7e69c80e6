"""A linear model on frozen embeddings and n-grams: what the `fast` method makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy

from infodemic.models.embedding import Embedder
from infodemic.models.words import Words

if TYPE_CHECKING:
    from infodemic.models.encoder import Encoder


@dataclass
class Probe:
    embedder: Embedder["Encoder"]
    weights: np.ndarray
    words: Words
    kind: str = "probe"

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        return self.embedder.weighted(texts, self.weights) + self.words.margins(texts)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return self.embedder(texts)

    def save(self, folder: Path) -> dict[str, Any]:
        self.embedder.encoder.save(folder / "encoder")
        (folder / "head.safetensors").write_bytes(safetensors.numpy.save({"weights": self.weights}))
        return {"prefix": self.embedder.prefix} | self.words.save(folder)

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Probe":
        from infodemic.models.encoder import Encoder
        from infodemic.models.hardware import choose_device

        embedder = Embedder(Encoder.load(folder / "encoder").to(choose_device(device)), config["prefix"])
        weights = safetensors.numpy.load_file(folder / "head.safetensors")["weights"]
        return cls(embedder, weights, Words.load(folder, config, device))
