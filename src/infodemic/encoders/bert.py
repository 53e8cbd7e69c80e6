"""A frozen encoder of BERT's architecture on ONNX Runtime, straight from a Hugging Face folder and without torch."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.encoders.bert_graph import POSITIONS, SEGMENTS, WORDS, BertGraph, BertShape
from infodemic.encoders.cache import EmbeddingCache
from infodemic.encoders.devices import Precision
from infodemic.encoders.embedding import pooled_depths
from infodemic.encoders.hub import revision_of
from infodemic.encoders.published import digested_names
from infodemic.encoders.runtime import Session, on_all_cores
from infodemic.encoders.tokens import (
    LONGEST,
    Tokens,
    WindowTokenizer,
    equal_length_batches,
    lengths_of,
    usable_positions,
)
from infodemic.encoders.weights import WeightsFile

_WEIGHTS, _TOKENIZER, _RANGES = "model.safetensors", "tokenizer.json", "ranges.safetensors"
_SETTINGS = ("config.json", "tokenizer_config.json", "special_tokens_map.json")
_TOKENS_IN_PASS = 512  # set by eye: a CPU is fastest while the activations fit in its cache
_SAMPLE_TEXTS = (
    "Officials said that the new bridge will open on 3 May 2031, after six weeks of tests.",
    "WOW!! they don't want you to know this... @user #truth url face with tears of joy",
    "is it true? my aunt sent me this and I can't tell",
    "El ayuntamiento niega que el agua del grifo esté contaminada. Não compartilhe!",
    "Врачи опровергли слухи. 专家表示这一说法没有依据。 نفت الوزارة هذه الأخبار. यह दावा गलत है।",
)
"""Model-written. Enough to find the channels that take large values, which are much the same for any text."""


@dataclass(eq=False)
class BertEncoder:
    shape: BertShape
    tokenizer: WindowTokenizer
    weights: WeightsFile
    settings: dict[str, dict[str, Any]] = field(repr=False)
    """The folder's JSON files, which a saved copy needs so that Transformers can open it too."""
    revision: str | None
    precision: Precision
    ranges: np.ndarray | None = field(default=None, repr=False)
    """For `int8`: see `BertGraph`. They are saved, so that a detector is rounded the same way each time."""

    # Set by eye. Nothing is padded, so a batch is only a round of work for the threads.
    batch_tokens = pass_overhead = 16_384
    travels = True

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
        encoder = cls(shape, tokenizer, weights, settings, revision_of(folder), precision)
        if precision != "int8":
            return encoder
        if (folder / _RANGES).exists():
            return replace(encoder, ranges=safetensors.numpy.load_file(folder / _RANGES)["ranges"])
        return encoder.in_8_bits()

    def in_8_bits(self, cache: EmbeddingCache | None = None) -> "BertEncoder":
        """Measuring the ranges takes most of a second, so a cache keeps them."""

        def measured() -> np.ndarray:
            graph = BertGraph(self.shape, self.weights.read)
            session = graph.session(graph.product_inputs)
            samples = (np.array(windows) for windows in self.tokenizer.windows(_SAMPLE_TEXTS, LONGEST))
            values = [np.concatenate(session(embeddings=self._embeddings(ids)), axis=2)[0] for ids in samples]
            return np.abs(np.concatenate(values)).max(axis=0)

        ranges = cache.kept(repr(("ranges", self.digest, _SAMPLE_TEXTS)).encode(), measured) if cache else measured()
        return replace(self, precision="int8", ranges=ranges)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.weights.save(folder / _WEIGHTS)
        (folder / _TOKENIZER).write_bytes(self.tokenizer.definition)
        if self.ranges is not None:
            (folder / _RANGES).write_bytes(safetensors.numpy.save({"ranges": self.ranges}))
        for name, values in self.settings.items():
            public = {key: value for key, value in values.items() if not key.endswith(("name_or_path", "_file"))}
            (folder / name).write_text(json.dumps(public, indent=2) + "\n", encoding="utf-8")

    @property
    def width(self) -> int:
        return self.shape.width

    @property
    def digest(self) -> str:
        return self.digest_by(None)

    def digest_by(self, cache: EmbeddingCache | None) -> str:
        return self.weights.digest(digested_names(self.shape.tensors()), cache)

    def fingerprint(self) -> str:
        ranges = None if self.ranges is None else self.ranges.tobytes()
        return self.tokenizer.fingerprint(self.digest, self.shape, self.tokenizer.max_tokens, ranges)

    def pooled(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self._encode(sequences, lambda depths: np.stack([states.sum(axis=1) for states in depths], axis=1))

    def first_tokens(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self._encode(sequences, lambda depths: depths[-1][:, 0].copy())

    def _encode(self, sequences: Sequence[Tokens], summary: Callable[[list[np.ndarray]], np.ndarray]) -> np.ndarray:
        session = self._session  # made here, and not by each thread

        def run(rows: np.ndarray) -> np.ndarray:
            return summary(session(embeddings=self._embeddings(np.array([sequences[i] for i in rows]))))

        # Rounding to 8 bits takes its range from the whole input, so in a batch a score would move with its neighbours.
        budget = 0 if self.precision == "int8" else _TOKENS_IN_PASS
        batches = equal_length_batches(lengths_of(sequences), budget)
        return on_all_cores(run, batches)[np.argsort(np.concatenate(batches))]

    def _embeddings(self, ids: np.ndarray) -> np.ndarray:
        return self.weights.read(WORDS, ids) + self._places[: ids.shape[1]]

    @cached_property
    def _places(self) -> np.ndarray:
        """What each position adds to its token."""
        return self.weights.read(POSITIONS) + self.weights.read(SEGMENTS)[0]

    @cached_property
    def _session(self) -> Session:
        """Made on first use, since posts that are all in the cache never need it."""
        graph = BertGraph(self.shape, self.weights.read, self.ranges)
        return graph.session([graph.states[depth] for depth in pooled_depths(self.shape.layers)])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}
