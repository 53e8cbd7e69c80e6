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
from infodemic.models.ngrams import Ngrams

_POSTS_AT_ONCE = 20_000


@dataclass
class Probe:
    embedder: Embedder
    ngrams: Ngrams
    embedding_weights: np.ndarray
    ngram_weights: np.ndarray
    bias: float
    kind: str = "probe"

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        chunks = (texts[start : start + _POSTS_AT_ONCE] for start in range(0, len(texts), _POSTS_AT_ONCE))
        parts = [self.embedder(c) @ self.embedding_weights + self.ngrams(c) @ self.ngram_weights for c in chunks]
        return np.concatenate(parts) + self.bias

    def save(self, folder: Path) -> dict[str, Any]:
        self.embedder.encoder.save(folder / "encoder")
        arrays = {
            "embedding_weights": self.embedding_weights,
            "ngram_weights": self.ngram_weights,
            "ngram_buckets": self.ngrams.buckets,
            "ngram_idf": self.ngrams.idf,
        }
        (folder / "head.safetensors").write_bytes(safetensors.numpy.save(arrays))
        return {"prefix": self.embedder.prefix, "bias": self.bias}

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Probe":
        embedder = Embedder(Encoder.load(folder / "encoder").to(choose_device(device)), config["prefix"])
        arrays = safetensors.numpy.load_file(folder / "head.safetensors")
        ngrams = Ngrams(arrays["ngram_buckets"], arrays["ngram_idf"])
        return cls(embedder, ngrams, arrays["embedding_weights"], arrays["ngram_weights"], config["bias"])
