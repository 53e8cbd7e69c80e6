"""Frozen sentence embeddings."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import torch

from infodemic.models.cache import EmbeddingCache
from infodemic.models.encoder import Encoder, Tokens
from infodemic.models.lengths import length_groups, token_batches
from infodemic.progress import progress

WINDOW_TOKENS, MOST_WINDOWS = 256, 16
LAYERS = 3
_POSTS_AT_ONCE = 1024


class Embedder:
    """Gives each text three unit vectors, joined: the mean token at a third, two thirds and all of the depth.

    The lower layers carry style, and the last carries meaning. A long text is read in several windows.
    """

    def __init__(self, encoder: Encoder, prefix: str, cache: EmbeddingCache | None = None) -> None:
        self.encoder = encoder
        self.prefix = prefix
        self._cache = cache

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Return (n, 3 * width), for cleaned texts."""
        result = np.zeros((len(texts), LAYERS * self.encoder.width), dtype=np.float32)
        keys = (
            [hashlib.blake2b(self._identity + t.encode(), digest_size=16).digest() for t in texts]
            if self._cache
            else []
        )
        known = self._cache.read(keys) if self._cache else {}
        missing = []
        for i in range(len(texts)):
            if known and keys[i] in known:
                result[i] = known[keys[i]]
            else:
                missing.append(i)
        missing.sort(key=lambda i: -len(texts[i]))
        with progress("Embedding", sum(len(texts[i]) + 1 for i in missing)) as advance:
            for start in range(0, len(missing), _POSTS_AT_ONCE):  # stored as it goes, so a stopped run resumes
                rows = missing[start : start + _POSTS_AT_ONCE]
                result[rows] = self._embed([texts[i] for i in rows], advance)
                if self._cache:
                    self._cache.write({keys[i]: result[i] for i in rows})
        return result

    @cached_property
    def _identity(self) -> bytes:
        recipe = (self.encoder.fingerprint(), self.prefix, WINDOW_TOKENS, MOST_WINDOWS, LAYERS)
        return hashlib.sha256(repr(recipe).encode()).digest()

    def _embed(self, texts: list[str], advance: Callable[[float], None]) -> np.ndarray:
        windows = self.encoder.windows(texts, WINDOW_TOKENS, MOST_WINDOWS, self.prefix)
        owners = np.repeat(np.arange(len(texts)), [len(own) for own in windows])
        sequences = [window for own in windows for window in own]
        sums = np.zeros((len(texts), LAYERS, self.encoder.width), dtype=np.float32)
        lengths = np.array([len(sequence) for sequence in sequences])
        for batch in token_batches(lengths, self.encoder.batch_tokens):
            for rows in (batch[group] for group in length_groups(lengths[batch], self.encoder.pass_overhead)):
                np.add.at(sums, owners[rows], self._token_sums([sequences[i] for i in rows]))
            advance(sum((len(texts[i]) + 1) / len(windows[i]) for i in owners[batch]))
        return (sums / np.linalg.norm(sums, axis=2, keepdims=True).clip(1e-12)).reshape(len(texts), -1)

    @torch.inference_mode()
    def _token_sums(self, sequences: list[Tokens]) -> np.ndarray:
        states, mask = self.encoder(sequences, all_layers=True)
        depth = len(states) - 1
        chosen = (states[round(depth * part / LAYERS)] for part in range(1, LAYERS + 1))
        return torch.cat([mask[:, None].float() @ layer for layer in chosen], dim=1).cpu().numpy()
