"""The model that the fine-tuning methods train: an encoder with a linear head on its first token."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from infodemic.models.bundle import read_manifest
from infodemic.models.classifier import Classifier, first_windows
from infodemic.models.encoder import Encoder
from infodemic.models.tokens import Tokens


class TrainableClassifier(nn.Module):
    def __init__(self, encoder: Encoder, max_tokens: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.max_tokens = max_tokens
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(encoder.width, 2)
        self.eval()

    @classmethod
    def of_detector(cls, folder: Path, max_tokens: int) -> "TrainableClassifier":
        model = cls(Encoder.load(folder / "encoder"), max_tokens)
        model.encoder.revision = read_manifest(folder).model.get("revision")
        model.head.load_state_dict(safetensors.torch.load_file(folder / "head.safetensors"))
        return model

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        return first_windows(self.encoder.tokenizer, texts, self.max_tokens)

    def forward(self, sequences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Return fp32 logits (n, 2) and features (n, width)."""
        features = self.encoder.first_token_of_each(sequences).float()
        with torch.autocast(features.device.type, enabled=False):
            return self.head(self.dropout(features)), features

    def frozen(self) -> Classifier:
        """The model as it now is, for scoring: without dropout or gradients."""
        self.eval()
        head = {name: value.cpu().numpy().copy() for name, value in self.head.state_dict().items()}
        return Classifier(self.encoder, head, self.max_tokens)

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        return self.frozen().margins(texts)

    def logits(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self.frozen().logits(sequences)

    def features(self, sequences: Sequence[Tokens]) -> np.ndarray:
        return self.frozen().features(sequences)
