"""A frozen encoder of BERT's architecture on ONNX Runtime, straight from a Hugging Face folder and without torch."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.models.bert_graph import POSITIONS, SEGMENTS, WORDS, BertShape, bert_graph
from infodemic.models.devices import Precision
from infodemic.models.embedding import pooled_depths
from infodemic.models.hub import revision_of
from infodemic.models.lengths import equal_length_batches
from infodemic.models.published import digested_names, weights_digest
from infodemic.models.runtime import Session, on_all_cores
from infodemic.models.tokens import Tokens, WindowTokenizer, usable_positions
from infodemic.models.weights import WeightsFile

_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
_SETTINGS = ("config.json", "tokenizer_config.json", "special_tokens_map.json")
_TOKENS_IN_PASS = 512  # a CPU is fastest while the activations fit in its cache


@dataclass(eq=False)
class BertEncoder:
    shape: BertShape
    tokenizer: WindowTokenizer
    weights: WeightsFile
    settings: dict[str, dict[str, Any]] = field(repr=False)
    """The folder's JSON files, which a saved copy needs so that Transformers can open it too."""
    revision: str | None
    precision: Precision

    batch_tokens = pass_overhead = 16_384  # nothing is padded, so a batch is only a round of work for the threads

    @classmethod
    def open(cls, folder: Path, precision: Precision) -> "BertEncoder | None":
        """Return None for a folder that takes Transformers to read."""
        settings = {name: json.loads((folder / name).read_bytes()) for name in _SETTINGS if (folder / name).exists()}
        if "config.json" not in settings:
            raise ValueError("it has no config.json")
        shape = BertShape.of(settings["config.json"])
        if not (shape and (folder / _WEIGHTS).exists() and (folder / _TOKENIZER).exists()):
            return None
        weights = WeightsFile.open(folder / _WEIGHTS)
        if not shape.tensors().items() <= weights.shapes().items():
            return None
        longest = usable_positions(shape.positions, settings.get("tokenizer_config.json", {}).get("model_max_length"))
        tokenizer = WindowTokenizer((folder / _TOKENIZER).read_text(encoding="utf-8"), 0, longest)
        return cls(shape, tokenizer, weights, settings, revision_of(folder), precision)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.weights.save(folder / _WEIGHTS)
        (folder / _TOKENIZER).write_text(self.tokenizer.definition, encoding="utf-8")
        for name, values in self.settings.items():
            public = {key: value for key, value in values.items() if not key.endswith(("name_or_path", "_file"))}
            (folder / name).write_text(json.dumps(public, indent=2) + "\n", encoding="utf-8")

    @property
    def width(self) -> int:
        return self.shape.width

    @cached_property
    def digest(self) -> str:
        names = digested_names(self.shape.tensors())
        return weights_digest(piece for name in names for piece in self.weights.pieces(name))

    def fingerprint(self) -> str:
        recipe = (self.digest, self.shape, self.tokenizer.max_tokens, self.precision == "int8")
        return hashlib.sha256(repr(recipe).encode() + self.tokenizer.definition.encode()).hexdigest()

    def pooled(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self._encode(sequences, lambda depths: np.stack([states.sum(axis=1) for states in depths], axis=1))

    def first_tokens(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self._encode(sequences, lambda depths: depths[-1][:, 0].copy())

    def _encode(self, sequences: Sequence[Tokens], summary: Callable[[list[np.ndarray]], np.ndarray]) -> np.ndarray:
        session, places = self._layers

        def run(rows: np.ndarray) -> np.ndarray:
            ids = np.array([sequences[i] for i in rows])
            return summary(session(embeddings=self.weights.read(WORDS, ids) + places[: ids.shape[1]]))

        # Rounding to 8 bits takes its range from the whole input, so in a batch a score would move with its neighbours.
        budget = 0 if self.precision == "int8" else _TOKENS_IN_PASS
        batches = equal_length_batches(np.array([len(sequence) for sequence in sequences]), budget)
        return on_all_cores(run, batches)[np.argsort(np.concatenate(batches))]

    @cached_property
    def _layers(self) -> tuple[Session, np.ndarray]:
        """The graph, and what each position adds to its token. Posts that are all in the cache never need them."""
        graph = bert_graph(self.shape, self.weights.read, pooled_depths(self.shape.layers), self.precision == "int8")
        return Session(*graph), self.weights.read(POSITIONS) + self.weights.read(SEGMENTS)[0]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_layers"}
