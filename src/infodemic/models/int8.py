"""A detector's encoder with 8-bit weights, on ONNX Runtime. It runs on the CPU, without torch."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.errors import ModelError
from infodemic.extras import import_extra
from infodemic.models.embedding import Embedder
from infodemic.models.lengths import token_batches
from infodemic.models.tokens import Tokens, WindowTokenizer
from infodemic.models.words import Words
from infodemic.progress import progress


def onnx_runtime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # its official builds report to their maker unless this is set first
    runtime = import_extra("onnxruntime", "onnx", "An int8 detector")
    runtime.disable_telemetry_events()
    return runtime


class Graph:
    """From token sequences to what the original's head reads: sums of tokens, or the first token.

    Each sequence runs alone, on one of several threads. Rounding to 8 bits takes its range from the whole input, so in
    a batch a score would move by up to 0.1 with its neighbours.
    """

    batch_tokens = pass_overhead = 16_384  # nothing is padded, so a batch is only a round of work for the threads

    def __init__(self, graph: bytes, tokenizer: WindowTokenizer, width: int) -> None:
        self.graph, self.tokenizer, self.width = graph, tokenizer, width
        runtime = onnx_runtime()
        options = runtime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1
        threads = os.environ.get("OMP_NUM_THREADS", "")  # how Ray and job schedulers share out the cores
        self._threads = (int(threads) if threads.isdecimal() else 0) or os.cpu_count()
        self._session = runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def fingerprint(self) -> str:
        return hashlib.sha256(self.tokenizer.definition().encode() + self.graph).hexdigest()

    def pooled(self, sequences: Sequence[Tokens]) -> np.ndarray:
        with ThreadPoolExecutor(self._threads) as threads:
            return np.concatenate(list(threads.map(self._run, sequences)))

    def _run(self, sequence: Tokens) -> np.ndarray:
        ids = np.array([sequence], dtype=np.int64)
        return self._session.run(None, {"ids": ids, "mask": np.ones_like(ids)})[0]


@dataclass
class Int8:
    graph: Graph
    reading: dict[str, Any]
    """The original's `prefix` if it was a probe, and its `max_tokens` if it was fine-tuned."""
    weights: np.ndarray
    words: Words
    kind: str = "int8"

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        if "prefix" in self.reading:
            dense = Embedder(self.graph, self.reading["prefix"]).weighted(texts, self.weights)
        else:
            dense = self._first_tokens(texts) @ self.weights
        return dense + self.words.margins(texts)

    def _first_tokens(self, texts: Sequence[str]) -> np.ndarray:
        sequences = [windows[0] for windows in self.graph.tokenizer.windows(texts, self.reading["max_tokens"])]
        lengths = np.array([len(sequence) for sequence in sequences])
        result = np.zeros((len(texts), self.graph.width), dtype=np.float32)
        with progress("Scoring", int(lengths.sum())) as advance:
            for rows in token_batches(lengths, self.graph.batch_tokens):
                result[rows] = self.graph.pooled([sequences[i] for i in rows])
                advance(int(lengths[rows].sum()))
        return result

    def save(self, folder: Path) -> dict[str, Any]:
        tokenizer, encoder = self.graph.tokenizer, folder / "encoder"
        encoder.mkdir()
        (encoder / "model.onnx").write_bytes(self.graph.graph)
        (encoder / "tokenizer.json").write_text(tokenizer.definition(), encoding="utf-8")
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
