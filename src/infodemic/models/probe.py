"""A linear model on frozen embeddings and n-grams: what the `fast` method makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.models.embedding import Embedder
from infodemic.models.encoder import Encoder
from infodemic.models.hardware import choose_device
from infodemic.models.words import Words

_POSTS_AT_ONCE = 20_000


@dataclass
class Probe:
    embedder: Embedder
    weights: np.ndarray
    words: Words
    kind: str = "probe"

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        chunks = (texts[start : start + _POSTS_AT_ONCE] for start in range(0, len(texts), _POSTS_AT_ONCE))
        return np.concatenate([self.embedder(chunk) @ self.weights + self.words.margins(chunk) for chunk in chunks])

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return self.embedder(texts)

    def save(self, folder: Path) -> dict[str, Any]:
        self.embedder.encoder.save(folder / "encoder")
        (folder / "head.safetensors").write_bytes(safetensors.numpy.save({"weights": self.weights}))
        return {"prefix": self.embedder.prefix} | self.words.save(folder)

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Probe":
        embedder = Embedder(Encoder.load(folder / "encoder").to(choose_device(device)), config["prefix"])
        weights = safetensors.numpy.load_file(folder / "head.safetensors")["weights"]
        return cls(embedder, weights, Words.load(folder, config, device))
