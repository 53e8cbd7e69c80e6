"""Frozen sentence embeddings."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Generic, Protocol, TypeVar

import numpy as np

from infodemic.encoders.cache import EmbeddingCache
from infodemic.encoders.published import BY_DIGEST
from infodemic.encoders.tokens import (
    POSTS_AT_ONCE,
    Tokens,
    WindowTokenizer,
    chunks,
    length_groups,
    lengths_of,
    one_ahead,
    token_batches,
)
from infodemic.progress import progress
from infodemic.sharing import elsewhere

WINDOW_TOKENS = 256
"""Set by eye. Stored detectors do not record it, so changing it would change their scores."""
MAX_WINDOWS = 2
"""On articles and long messages, more windows earn nothing that the speed benchmark can measure."""
FORMAT_1_WINDOWS = 16
"""For a stored detector that does not give its own number."""
LAYERS = 3
"""The depths that are pooled. Set by eye, and stored detectors have weights for each."""
_POSTS_IN_PIECE = 256
"""Long beside a call to a worker. Set by eye."""


class Network(Protocol):
    """An encoder in PyTorch or in ONNX Runtime."""

    tokenizer: WindowTokenizer
    travels: bool
    """Whether other processes may run it. PyTorch has its own threads, or a GPU."""

    @property
    def width(self) -> int: ...

    @property
    def batch_tokens(self) -> int: ...

    @property
    def pass_overhead(self) -> int: ...

    @property
    def digest(self) -> str:
        """Identifies the weights, whatever name or folder they came under."""

    def fingerprint(self) -> str:
        """Identify all that its output depends on: the weights, the tokenizer and the precision."""

    def pooled(self, sequences: Sequence[Tokens]) -> np.ndarray:
        """Return the sum of each sequence's tokens at the `pooled_depths` (n, LAYERS, width)."""

    def first_tokens(self, sequences: Sequence[Tokens]) -> np.ndarray:
        """Return each first token's last hidden state (n, width)."""


SomeNetwork = TypeVar("SomeNetwork", bound=Network)


def pooled_depths(layers: int) -> list[int]:
    return [round(layers * part / LAYERS) for part in range(1, LAYERS + 1)]


@dataclass(frozen=True, eq=False)
class Embedder(Generic[SomeNetwork]):
    """Gives each text three unit vectors, joined: the mean token at a third, two thirds and all of the depth.

    The lower layers carry style, and the last carries meaning. A long text is read in several windows.
    """

    encoder: SomeNetwork
    prefix: str
    cache: EmbeddingCache | None = None
    max_windows: int = MAX_WINDOWS

    @cached_property
    def published_name(self) -> str | None:
        """The hub's name for the weights if they are a default encoder's, whatever folder they were loaded from."""
        published = BY_DIGEST.get(self.encoder.digest)
        return published.name if published else None

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Return (n, 3 * width), for cleaned texts."""
        result = np.zeros((len(texts), LAYERS * self.encoder.width), dtype=np.float32)
        for rows, vectors in self._parts(texts):
            result[rows] = vectors
        return result

    def weighted(self, texts: Sequence[str], weights: np.ndarray) -> np.ndarray:
        """Return `self(texts) @ weights`, without holding all the embeddings."""
        result = np.zeros(len(texts))
        for rows, vectors in self._parts(texts):
            result[rows] = vectors @ weights
        return result

    def _parts(self, texts: Sequence[str]) -> Iterator[tuple[list[int], np.ndarray]]:
        """Yield row numbers with their embeddings: first those in the cache, then the others, longest first."""
        missing = []
        for rows in chunks(list(range(len(texts))), POSTS_AT_ONCE):
            keys = {i: self._key(texts[i]) for i in rows} if self.cache else {}
            known = self.cache.read(list(keys.values())) if self.cache else {}
            if found := [i for i in keys if keys[i] in known]:
                yield found, np.array([known[keys[i]] for i in found])
            missing += [i for i in rows if keys.get(i) not in known]
        missing.sort(key=lambda i: -len(texts[i]))
        if not missing:
            return
        own, done = [texts[i] for i in missing], 0
        with progress("Embedding", sum(map(len, own)) + len(own)) as advance:
            for vectors in self._computed(own, advance):
                rows, done = missing[done : done + len(vectors)], done + len(vectors)
                if self.cache:  # stored as it goes, so a stopped run resumes
                    self.cache.write({self._key(texts[i]): vector for i, vector in zip(rows, vectors, strict=True)})
                yield rows, vectors

    def _computed(self, texts: list[str], advance: Callable[[float], None]) -> Iterator[np.ndarray]:
        """Yield the texts' embeddings in order, some at a time."""
        if self.encoder.travels and (parts := elsewhere(self._without_cache, chunks(texts, _POSTS_IN_PIECE))):
            sizes = (len(text) + 1 for text in texts)
            for vectors in parts:
                advance(sum(islice(sizes, len(vectors))))
                yield vectors
            return

        def split(some: list[str]) -> list[list[Tokens]]:
            return self.encoder.tokenizer.windows(some, WINDOW_TOKENS, self.max_windows, self.prefix)

        for some, windows in one_ahead(split, chunks(texts, POSTS_AT_ONCE)):
            yield self._embed(windows, [len(text) + 1 for text in some], advance)

    @cached_property
    def _without_cache(self) -> "Embedder[SomeNetwork]":
        """The same object each time, so that workers are sent it once."""
        return replace(self, cache=None)

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(self.identity + text.encode(), digest_size=16).digest()

    @cached_property
    def identity(self) -> bytes:
        """Two with the same give the same vectors."""
        recipe = (self.encoder.fingerprint(), self.prefix, WINDOW_TOKENS, self.max_windows, LAYERS)
        return hashlib.sha256(repr(recipe).encode()).digest()

    def _embed(self, windows: list[list[Tokens]], sizes: list[int], advance: Callable[[float], None]) -> np.ndarray:
        owners = np.repeat(np.arange(len(windows)), [len(own) for own in windows])
        sequences = [window for own in windows for window in own]
        sums = np.zeros((len(windows), LAYERS, self.encoder.width), dtype=np.float32)
        lengths = lengths_of(sequences)
        for batch in token_batches(lengths, self.encoder.batch_tokens):
            for rows in (batch[group] for group in length_groups(lengths[batch], self.encoder.pass_overhead)):
                np.add.at(sums, owners[rows], self.encoder.pooled([sequences[i] for i in rows]))
            advance(sum(sizes[i] / len(windows[i]) for i in owners[batch]))
        return (sums / np.linalg.norm(sums, axis=2, keepdims=True).clip(1e-12)).reshape(len(windows), -1)
