"""An encoder with a linear head on its first token: the model that fine-tuning methods train."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from infodemic.models.encoder import Encoder
from infodemic.models.hardware import choose_device, scoring_precision
from infodemic.models.lengths import length_groups, token_batches
from infodemic.models.tokens import Tokens, one_ahead
from infodemic.progress import progress, step

_POSTS_AT_ONCE = 2048


class Classifier(nn.Module):
    kind = "classifier"

    def __init__(self, encoder: Encoder, max_tokens: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.max_tokens = max_tokens
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(encoder.width, 2)
        self.eval()

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        return [windows[0] for windows in self.encoder.tokenizer.windows(texts, self.max_tokens)]

    def forward(self, sequences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Return fp32 logits (n, 2) and features (n, width). Sequences of unlike length are encoded apart."""
        lengths = np.array([len(sequence) for sequence in sequences])
        groups = length_groups(lengths, self.encoder.pass_overhead)
        firsts = [self.encoder.first_token(*self.encoder.tensors([sequences[i] for i in group])) for group in groups]
        features = torch.cat(firsts)[np.argsort(np.concatenate(groups))].float()
        with torch.autocast(features.device.type, enabled=False):
            return self.head(self.dropout(features)), features

    def logits(self, sequences: Sequence[Tokens]) -> np.ndarray:
        """Return (n, 2), without dropout."""
        return self._infer(sequences, 0, 2).astype(np.float64)

    def features(self, sequences: Sequence[Tokens]) -> np.ndarray:
        """Return the first token's last hidden state (n, width), without dropout."""
        return self._infer(sequences, 1, self.encoder.width)

    @torch.no_grad()
    def _infer(self, sequences: Sequence[Tokens], output: int, width: int) -> np.ndarray:
        self.eval()
        result = np.zeros((len(sequences), width), dtype=np.float32)
        lengths = np.array([len(sequence) for sequence in sequences])
        with progress("Scoring", int(lengths.sum())) as advance, scoring_precision(self.encoder.device):
            for rows in token_batches(lengths, self.encoder.batch_tokens):
                result[rows] = self([sequences[i] for i in rows])[output].cpu().numpy()
                advance(int(lengths[rows].sum()))
        return result

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        order, result = np.argsort([-len(text) for text in texts], kind="stable"), np.zeros(len(texts))
        parts = [order[start : start + _POSTS_AT_ONCE] for start in range(0, len(texts), _POSTS_AT_ONCE)]
        with progress("Scoring", sum(map(len, texts)) + len(texts)) as advance:
            for rows, sequences in one_ahead(lambda rows: self.tokenize([texts[i] for i in rows]), parts):
                with step(advance, sum(len(texts[i]) + 1 for i in rows)):
                    result[rows] = margins_of(self.logits(sequences))
        return result

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return self.features(self.tokenize(texts))

    def save(self, folder: Path) -> dict[str, Any]:
        self.encoder.save(folder / "encoder")
        (folder / "head.safetensors").write_bytes(safetensors.torch.save(self.head.state_dict()))
        return {"max_tokens": self.max_tokens}

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Classifier":
        model = cls(Encoder.load(folder / "encoder"), config["max_tokens"])
        model.head.load_state_dict(safetensors.torch.load_file(folder / "head.safetensors"))
        return model.to(choose_device(device))


def margins_of(logits: np.ndarray) -> np.ndarray:
    return logits[:, 1] - logits[:, 0]
