"""BERT's layers (Devlin et al. 2019) as an ONNX graph, with fused attention, GELU and 8-bit products."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from infodemic.models.onnx_writer import MICROSOFT, GraphWriter

WORDS, POSITIONS, SEGMENTS = (f"embeddings.{kind}_embeddings.weight" for kind in ("word", "position", "token_type"))
_ATTENTION = ("attention.self.query", "attention.self.key", "attention.self.value")
_LEVELS = 63  # processors without VNNI overflow on full 8-bit weights, so one bit is left unused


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


def bert_graph(
    shape: BertShape, read: Callable[[str], np.ndarray], depths: Sequence[int], int8: bool
) -> tuple[bytes, dict[str, np.ndarray]]:
    """Return the graph and its weights. It has no mask, so the sequences of a batch must be of one length.

    The input `embeddings` and each output, the states after each of `depths` layers, are (n, length, width).
    """
    graph = GraphWriter()

    def linear(states: str, name: str) -> str:
        weights, bias = read(f"{name}.weight"), read(f"{name}.bias")
        if not int8:
            return graph.add("Add", graph.add("MatMul", states, weights.T), bias)
        scales = np.abs(weights).max(axis=1).clip(1e-12) / _LEVELS
        rounded = np.rint(weights / scales[:, None]).astype(np.int8)
        return graph.add("DynamicQuantizeMatMul", states, rounded.T, scales, "", bias, domain=MICROSOFT)

    def normalised(states: str, name: str) -> str:
        # The fused SkipLayerNormalization takes three times as long as this and an Add.
        weights, bias = read(f"{name}.LayerNorm.weight"), read(f"{name}.LayerNorm.bias")
        return graph.add("LayerNormalization", states, weights, bias, epsilon=shape.epsilon)

    def added_to(residual: str, states: str, name: str) -> str:
        return normalised(graph.add("Add", linear(states, f"{name}.dense"), residual), name)

    states = [normalised("embeddings", "embeddings")]
    for layer in (f"encoder.layer.{i}" for i in range(shape.layers)):
        projections = [linear(states[-1], f"{layer}.{name}") for name in _ATTENTION]
        attended = graph.add("MultiHeadAttention", *projections, domain=MICROSOFT, num_heads=shape.heads)
        middle = added_to(states[-1], attended, f"{layer}.attention.output")
        inner = graph.add("Gelu", linear(middle, f"{layer}.intermediate.dense"), domain=MICROSOFT)
        states.append(added_to(middle, inner, f"{layer}.output"))
    outputs = [graph.add("Identity", states[depth]) for depth in depths]
    return graph.model(["embeddings"], outputs), graph.weights
