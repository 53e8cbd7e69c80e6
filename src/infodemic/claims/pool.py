"""The different posts that are embedded, and what can be told of each one alone."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from infodemic.encoders.embedding import Embedder
from infodemic.text.words import encoder_text, wording


@dataclass(frozen=True)
class Embedded:
    """Texts, with an entry for each in every field."""

    texts: list[str]
    wordings: list[str]
    embeddings: np.ndarray
    """(n, 0) with no encoder."""

    @classmethod
    def of(cls, texts: Iterable[str], embedder: Embedder | None) -> Embedded:
        texts = list(texts)
        embeddings = embedder(list(map(encoder_text, texts))) if embedder else np.zeros((len(texts), 0), np.float32)
        return cls(texts, list(map(wording, texts)), embeddings)

    def __len__(self) -> int:
        return len(self.texts)

    def __add__(self, other: Embedded) -> Embedded:
        embeddings = np.vstack([self.embeddings, other.embeddings])
        return Embedded(self.texts + other.texts, self.wordings + other.wordings, embeddings)

    def take(self, rows: Sequence[int] | np.ndarray) -> Embedded:
        rows = np.asarray(rows, dtype=np.int64)
        return Embedded([self.texts[row] for row in rows], [self.wordings[row] for row in rows], self.embeddings[rows])
