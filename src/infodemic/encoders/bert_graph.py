"""BERT's layers (Devlin et al. 2019) as an ONNX graph, with fused attention, GELU and 8-bit products."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from infodemic.encoders.onnx_writer import MICROSOFT, GraphWriter
from infodemic.encoders.runtime import Session

WORDS, POSITIONS, SEGMENTS = (f"embeddings.{kind}_embeddings.weight" for kind in ("word", "position", "token_type"))
_ATTENTION = ("attention.self.query", "attention.self.key", "attention.self.value")


@dataclass(frozen=True)
class BertShape:
    width: int
    layers: int
    heads: int
    inner_width: int
    words: int
    positions: int
    segments: int
    epsilon: float

    @classmethod
    def of(cls, config: dict[str, Any]) -> "BertShape | None":
        """Read a `config.json`. Any other architecture gives None, and so do BERT's rare variants."""
        usual = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
        if config.get("model_type") != "bert" or any(config.get(key, value) != value for key, value in usual.items()):
            return None
        keys = ("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size", "vocab_size")
        width, layers, heads, inner_width, words = (config[key] for key in keys)
        positions, segments = config["max_position_embeddings"], config.get("type_vocab_size", 2)
        epsilon = float(config.get("layer_norm_eps", 1e-12))
        return cls(width, layers, heads, inner_width, words, positions, segments, epsilon)

    def tensors(self) -> dict[str, tuple[int, ...]]:
        """The name and shape of every tensor that the encoder needs."""
        width, inner = self.width, self.inner_width
        in_layer = dict.fromkeys((*_ATTENTION, "attention.output.dense"), (width, width)) | {
            "attention.output.LayerNorm": (width,),
            "intermediate.dense": (inner, width),
            "output.dense": (width, inner),
            "output.LayerNorm": (width,),
        }
        parts = {f"encoder.layer.{i}.{name}": shape for i in range(self.layers) for name, shape in in_layer.items()}
        shapes: dict[str, tuple[int, ...]] = {WORDS: (self.words, width), POSITIONS: (self.positions, width)}
        for name, shape in (parts | {"embeddings.LayerNorm": (width,)}).items():
            shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
        return shapes | {SEGMENTS: (self.segments, width)}


class BertGraph(GraphWriter):
    """It has no mask, so the sequences of a batch must be of one length.

    Its input, `embeddings`, and the values that it names are all (n, length, width).
    """

    def __init__(self, shape: BertShape, read: Callable[[str], np.ndarray], ranges: np.ndarray | None = None) -> None:
        """With `ranges`, the largest size of each channel of the `product_inputs`, the products are in 8 bits."""
        super().__init__()
        self._read, self._ranges, self._epsilon = read, ranges, shape.epsilon
        self.product_inputs: list[str] = []
        self.states = [self._normalised("embeddings", "embeddings")]
        """Before the first layer, and after each."""
        for layer in (f"encoder.layer.{i}" for i in range(shape.layers)):
            projections = self._linear(self.states[-1], *(f"{layer}.{name}" for name in _ATTENTION))
            attended = self.add("MultiHeadAttention", *projections, domain=MICROSOFT, num_heads=shape.heads)
            middle = self._added_to(self.states[-1], attended, f"{layer}.attention.output")
            inner = self.add("Gelu", *self._linear(middle, f"{layer}.intermediate.dense"), domain=MICROSOFT)
            self.states.append(self._added_to(middle, inner, f"{layer}.output"))

    def session(self, values: Sequence[str]) -> Session:
        return Session(self.model(["embeddings"], [self.add("Identity", value) for value in values]), self.weights)

    def _added_to(self, residual: str, states: str, name: str) -> str:
        # The fused SkipLayerNormalization takes three times as long as these two operators.
        return self._normalised(self.add("Add", *self._linear(states, f"{name}.dense"), residual), name)

    def _normalised(self, states: str, name: str) -> str:
        return self.add("LayerNormalization", states, *self._parameters(f"{name}.LayerNorm"), epsilon=self._epsilon)

    def _linear(self, states: str, *names: str) -> list[str]:
        self.product_inputs.append(states)
        layers = [self._parameters(name) for name in names]
        if self._ranges is None:
            return [self.add("Add", self.add("MatMul", states, weights.T), bias) for weights, bias in layers]
        ranges, self._ranges = np.split(self._ranges, [layers[0][0].shape[1]])
        factors = smoothing_factors(ranges)
        smooth = self.add("Mul", states, 1 / factors)
        for weights, _ in layers:
            weights *= factors  # `read` gave a copy
        return [
            self.add("DynamicQuantizeMatMul", smooth, *rounded(weights), "", bias, domain=MICROSOFT)
            for weights, bias in layers
        ]

    def _parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._read(f"{name}.weight"), self._read(f"{name}.bias")


def smoothing_factors(ranges: np.ndarray) -> np.ndarray:
    """Return what to divide each input channel by, and to multiply its weights by.

    A few channels are far larger than the rest, and would use up the 8 bits. As in SmoothQuant (Xiao et al. 2023),
    half of that moves into the weights. Small ranges are raised to the median, since a short sample may have missed
    a channel that is seldom active.
    """
    return np.sqrt(ranges.clip(max(float(np.median(ranges)), 1e-6)))


def rounded(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From weights (outputs, inputs) to 8-bit ones (inputs, outputs), and each output's scale.

    An x86 processor without VNNI adds each two neighbouring products in 16 bits, with inputs of up to 255. So the sum
    of two neighbouring weights must fit in 8 bits too.
    """
    pairs = weights[:, :-1:2] + weights[:, 1::2]
    largest = np.max([weights.max(axis=1), -weights.min(axis=1), pairs.max(axis=1), -pairs.min(axis=1)], axis=0)
    scales = largest.clip(1e-12) / np.iinfo(np.int8).max
    whole = weights / scales[:, None]
    return np.rint(whole, out=whole).astype(np.int8).T, scales
