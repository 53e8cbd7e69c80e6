"""A linear model on hashed word n-grams. It needs no encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.detect.models.tfidf import Tfidf

_FILE = "words.safetensors"


@dataclass
class Words:
    ngrams: Tfidf
    weights: np.ndarray
    bias: float
    kind: str = "words"

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        return self.ngrams.weighted(texts, self.weights) + self.bias

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        features = self.ngrams(texts)
        return features[:, np.unique(features.indices)].toarray()

    def save(self, folder: Path) -> dict[str, Any]:
        arrays = {"weights": self.weights, "buckets": self.ngrams.buckets, "idf": self.ngrams.idf}
        (folder / _FILE).write_bytes(safetensors.numpy.save(arrays))
        return {"bias": self.bias, "hasher": self.ngrams.hasher}

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Words":
        arrays = safetensors.numpy.load_file(folder / _FILE)
        ngrams = Tfidf(arrays["buckets"], arrays["idf"], config.get("hasher", "murmur"))
        return cls(ngrams, arrays["weights"], config["bias"])
