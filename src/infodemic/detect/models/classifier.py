"""An encoder with a small head on its first token: what the fine-tuning methods make."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from infodemic.encoders.embedding import Network
from infodemic.encoders.frozen import FrozenEncoder, save_encoder, saved_encoder
from infodemic.encoders.tokens import Tokens, WindowTokenizer, chunks, lengths_of, one_ahead, token_batches
from infodemic.progress import progress, step

_POSTS_AT_ONCE = 2048  # set by eye, to bound the memory that their tokens take


@dataclass
class Classifier:
    encoder: FrozenEncoder
    head: dict[str, np.ndarray]
    """The `weight` (2, width) and the `bias` (2,). From format 3, `hidden_weight` and `hidden_bias` too."""
    max_tokens: int
    kind: str = "classifier"

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        return first_windows(self.encoder.tokenizer, texts, self.max_tokens)

    def features(self, sequences: Sequence[Tokens]) -> np.ndarray:
        """Return the first token's last hidden state (n, width)."""
        return first_token_states(self.encoder, sequences)

    def logits(self, sequences: Sequence[Tokens]) -> np.ndarray:
        """Return (n, 2)."""
        values = self.features(sequences)
        if "hidden_weight" in self.head:
            values = np.tanh(values @ self.head["hidden_weight"].T + self.head["hidden_bias"])
        return values.astype(np.float64) @ self.head["weight"].T + self.head["bias"]

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        order, result = np.argsort([-len(text) for text in texts], kind="stable"), np.zeros(len(texts))
        parts = chunks(order, _POSTS_AT_ONCE)
        with progress("Scoring", sum(map(len, texts)) + len(texts)) as advance:
            for rows, sequences in one_ahead(lambda rows: self.tokenize([texts[i] for i in rows]), parts):
                with step(advance, sum(len(texts[i]) + 1 for i in rows)):
                    result[rows] = margins_of(self.logits(sequences))
        return result

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return self.features(self.tokenize(texts))

    def save(self, folder: Path) -> dict[str, Any]:
        (folder / "head.safetensors").write_bytes(safetensors.numpy.save(self.head))
        return save_encoder(self.encoder, folder) | {"max_tokens": self.max_tokens}

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Classifier":
        head = safetensors.numpy.load_file(folder / "head.safetensors")
        return cls(saved_encoder(folder, config, device), head, config["max_tokens"])


def first_windows(tokenizer: WindowTokenizer, texts: Sequence[str], max_tokens: int) -> list[Tokens]:
    return [windows[0] for windows in tokenizer.windows(texts, max_tokens)]


def first_token_states(encoder: Network, sequences: Sequence[Tokens]) -> np.ndarray:
    result = np.zeros((len(sequences), encoder.width), dtype=np.float32)
    lengths = lengths_of(sequences)
    with progress("Scoring", int(lengths.sum())) as advance:
        for rows in token_batches(lengths, encoder.batch_tokens):
            result[rows] = encoder.first_tokens([sequences[i] for i in rows])
            advance(int(lengths[rows].sum()))
    return result


def margins_of(logits: np.ndarray) -> np.ndarray:
    return logits[:, 1] - logits[:, 0]
