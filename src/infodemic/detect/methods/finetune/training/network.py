"""The layers that fine-tuning trains: the classifier, and those that help it for one stage."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from infodemic.detect.bundle import read_manifest
from infodemic.detect.models.classifier import Classifier, first_windows
from infodemic.encoders.encoder import Encoder
from infodemic.encoders.tokens import Tokens

_DROPOUT = 0.1  # as in RoBERTa's classification head
_NEW_LAYER_RATE = 1e-3  # Adam's default (Kingma and Ba 2015), and not tuned


class TrainableClassifier(nn.Module):
    """An encoder, and on its first token a dense-tanh-linear head."""

    def __init__(self, encoder: Encoder, max_tokens: int, hidden_layer: bool = True) -> None:
        """A detector of format 1 or 2 has no hidden layer."""
        super().__init__()
        self.encoder = encoder
        self.max_tokens = max_tokens
        self.dropout = nn.Dropout(_DROPOUT)
        self.hidden = _new_layer(encoder, encoder.width) if hidden_layer else None
        self.head = _new_layer(encoder, 2)
        self.eval()

    @classmethod
    def of_detector(cls, folder: Path, max_tokens: int) -> "TrainableClassifier":
        stored = safetensors.torch.load_file(folder / "head.safetensors")
        model = cls(Encoder.load(folder / "encoder"), max_tokens, "hidden_weight" in stored)
        model.encoder.revision = read_manifest(folder).model.get("revision")
        for name, weights in model._head_weights().items():
            weights.copy_(stored[name])
        return model

    def _head_weights(self) -> dict[str, Tensor]:
        """By their names in a saved detector."""
        return self.head.state_dict() | (self.hidden.state_dict(prefix="hidden_") if self.hidden else {})

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        return first_windows(self.encoder.tokenizer, texts, self.max_tokens)

    def forward(self, sequences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Return fp32 logits (n, 2) and features (n, width)."""
        features = self.encoder.first_token_of_each(sequences).float()
        with torch.autocast(features.device.type, enabled=False):
            return self.head(self.last_inputs(features)), features

    def last_inputs(self, features: Tensor) -> Tensor:
        """From features to what the last layer reads, both (n, width)."""
        return self.dropout(self.hidden(self.dropout(features)).tanh() if self.hidden else features)

    def frozen(self) -> Classifier:
        """The model as it now is, for scoring: without dropout or gradients."""
        self.eval()
        head = {name: value.cpu().numpy().copy() for name, value in self._head_weights().items()}
        return Classifier(self.encoder, head, self.max_tokens)

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        return self.frozen().margins(texts)

    def logits(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self.frozen().logits(sequences)

    def features(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self.frozen().features(sequences)


def _new_layer(encoder: Encoder, outputs: int) -> nn.Linear:
    """Drawn as Transformers draws a classification head."""
    layer = nn.Linear(encoder.width, outputs)
    nn.init.normal_(layer.weight, std=getattr(encoder.network.config, "initializer_range", 0.02))
    nn.init.zeros_(layer.bias)
    return layer


@dataclass(frozen=True)
class Helpers:
    """Layers that are trained beside the classifier for one stage, and are not saved with it."""

    module: nn.Module
    rate: float = _NEW_LAYER_RATE
    """Layers that start from random weights would barely move at the encoder's rate."""


def perceptron(widths: Sequence[int], seed: int) -> Helpers:
    """Linear layers of these widths, with a ReLU between each two."""
    torch.manual_seed(seed)
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return Helpers(nn.Sequential(*layers[:-1]))
