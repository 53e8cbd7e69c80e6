"""A linear model on hashed n-grams that imitates another detector. It reads posts as they are, without torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.models.grams import BITS, batches_of, grams_of

_FILE = "student.safetensors"


class Student:
    kind = "student"

    def __init__(self, buckets: np.ndarray, idf: np.ndarray, weights: np.ndarray, bias: float) -> None:
        self._arrays, self._bias = {"buckets": buckets, "idf": idf, "weights": weights}, bias
        self._table = np.zeros((1 << BITS, 2), dtype=np.float32)
        self._table[buckets] = np.column_stack([idf * weights, idf * idf])

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        result = np.zeros(len(texts))
        for batch in batches_of(texts):
            rows, buckets = grams_of(texts[batch])
            found = self._table.take(buckets, axis=0)
            total, squares = (np.bincount(rows, column, batch.stop - batch.start) for column in found.T)
            result[batch] = total / np.sqrt(squares).clip(1e-6)
        return result + self._bias

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / _FILE).write_bytes(safetensors.numpy.save(self._arrays))
        return {"student_bias": self._bias}

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Student":
        return cls(**safetensors.numpy.load_file(folder / _FILE), bias=config["student_bias"])
