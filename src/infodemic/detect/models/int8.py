"""A traced encoder with 8-bit weights, on ONNX Runtime: the int8 export of an architecture other than BERT's."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.detect.models.classifier import first_token_states, first_windows
from infodemic.detect.models.words import Words
from infodemic.encoders.embedding import FORMAT_1_WINDOWS, Embedder
from infodemic.encoders.runtime import Session, on_all_cores
from infodemic.encoders.tokens import Tokens, WindowTokenizer
from infodemic.errors import ModelError


class Graph:
    """From token sequences to what the original's head reads: sums of tokens, or the first token.

    Each sequence runs alone, on one of several threads. Rounding to 8 bits takes its range from the whole input, so in
    a batch a score would move by up to 0.1 with its neighbours.
    """

    travels = False

    batch_tokens = pass_overhead = 16_384  # nothing is padded, so a batch is only a round of work for the threads

    def __init__(self, graph: bytes, tokenizer: WindowTokenizer, width: int) -> None:
        self.graph, self.tokenizer, self.width = graph, tokenizer, width
        self._session = Session(graph)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.graph, self.tokenizer, self.width)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.graph).hexdigest()

    def fingerprint(self) -> str:
        return hashlib.sha256(self.digest.encode() + self.tokenizer.definition).hexdigest()

    def pooled(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return on_all_cores(self._run, sequences)

    first_tokens = pooled  # a graph was traced to give one or the other

    def _run(self, sequence: Tokens) -> np.ndarray:
        ids = np.array([sequence], dtype=np.int64)
        return self._session(ids=ids, mask=np.ones_like(ids))[0]


@dataclass
class Int8:
    graph: Graph
    reading: dict[str, Any]
    """The original's `prefix` and `max_windows` if it was a probe, and its `max_tokens` if it was fine-tuned."""
    weights: np.ndarray
    words: Words
    kind: str = "int8"

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        if "prefix" in self.reading:
            windows = self.reading.get("max_windows", FORMAT_1_WINDOWS)
            dense = Embedder(self.graph, self.reading["prefix"], max_windows=windows).weighted(texts, self.weights)
        else:
            sequences = first_windows(self.graph.tokenizer, texts, self.reading["max_tokens"])
            dense = first_token_states(self.graph, sequences) @ self.weights
        return dense + self.words.margins(texts)

    def save(self, folder: Path) -> dict[str, Any]:
        tokenizer, encoder = self.graph.tokenizer, folder / "encoder"
        encoder.mkdir()
        (encoder / "model.onnx").write_bytes(self.graph.graph)
        (encoder / "tokenizer.json").write_bytes(tokenizer.definition)
        (folder / "head.safetensors").write_bytes(safetensors.numpy.save({"weights": self.weights}))
        sizes = {"padding": tokenizer.padding, "positions": tokenizer.max_tokens, "width": self.graph.width}
        return sizes | {"reading": self.reading} | self.words.save(folder)

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Int8":
        if device not in ("auto", "cpu"):
            raise ModelError(f"An int8 detector runs on the CPU. For --device {device}, use the original.")
        definition = (folder / "encoder" / "tokenizer.json").read_text(encoding="utf-8")
        tokenizer = WindowTokenizer(definition, config["padding"], config["positions"])
        graph = Graph((folder / "encoder" / "model.onnx").read_bytes(), tokenizer, config["width"])
        weights = safetensors.numpy.load_file(folder / "head.safetensors")["weights"]
        return cls(graph, config["reading"], weights, Words.load(folder, config, device))
