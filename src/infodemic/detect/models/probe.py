"""A linear model on frozen embeddings and n-grams: what the `fast` method makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.detect.models.words import Words
from infodemic.encoders.embedding import FORMAT_1_WINDOWS, Embedder
from infodemic.encoders.frozen import FrozenEncoder, save_encoder, saved_encoder


@dataclass
class Probe:
    embedder: Embedder[FrozenEncoder]
    weights: np.ndarray
    words: Words
    kind: str = "probe"

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        return self.embedder.weighted(texts, self.weights) + self.words.margins(texts)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return self.embedder(texts)

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / "head.safetensors").write_bytes(safetensors.numpy.save({"weights": self.weights}))
        reading = {"prefix": self.embedder.prefix, "max_windows": self.embedder.max_windows}
        return save_encoder(self.embedder.encoder, folder) | reading | self.words.save(folder)

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Probe":
        windows = config.get("max_windows", FORMAT_1_WINDOWS)
        embedder = Embedder(saved_encoder(folder, config, device), config["prefix"], max_windows=windows)
        weights = safetensors.numpy.load_file(folder / "head.safetensors")["weights"]
        return cls(embedder, weights, Words.load(folder, config, device))
