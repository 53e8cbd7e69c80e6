"""From texts to token sequences, without torch."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from tokenizers import Tokenizer

LONGEST = 512

Tokens = list[int]
Item = TypeVar("Item")
Result = TypeVar("Result")


class WindowTokenizer:
    """A tokenizer that is never reconfigured, so that any number of threads may use it."""

    def __init__(self, definition: str, padding: int, max_tokens: int) -> None:
        self.definition = definition
        try:
            self._tokenizer = Tokenizer.from_str(definition)
        except Exception as error:  # the only kind that it raises
            raise ValueError(f"its tokenizer cannot be read: {error}") from None
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" typed in a post is text
        probe = self._tokenizer.encode("a")
        words = [i for i, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening, self._closing = probe.ids[: words[0]], probe.ids[words[-1] + 1 :]
        self.padding, self.max_tokens = padding, max_tokens

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.definition, self.padding, self.max_tokens)

    def windows(self, texts: Sequence[str], size: int, most: int = 1, prefix: str = "") -> list[list[Tokens]]:
        """Cut each text into sequences of at most `size` tokens, and keep the first `most` of them."""
        opening = self._opening + (self._tokenizer.encode(prefix, add_special_tokens=False).ids if prefix else [])
        room = min(size, self.max_tokens) - len(opening) - len(self._closing)
        result = []
        for start in range(0, len(texts), 1024):
            for encoding in self._tokenizer.encode_batch_fast(texts[start : start + 1024], add_special_tokens=False):
                ids = encoding.ids[: room * most]
                pieces = [ids] if len(ids) <= room else [p.tolist() for p in np.array_split(ids, -(-len(ids) // room))]
                result.append([opening + piece + self._closing for piece in pieces])
        return result

    def pair(self, first: Tokens, second: Tokens, size: int) -> tuple[Tokens, list[int]]:
        """Join two sequences in at most `size` tokens. Also say whose each token is: 1, 2, or 0 for a special one."""
        opening, closing = self._opening, self._closing
        room = (min(size, self.max_tokens) - len(opening) - 2 * len(closing)) // 2
        a, b = (tokens[len(opening) : len(tokens) - len(closing)][:room] for tokens in (first, second))
        parts = [(opening, 0), (a, 1), (closing, 0), (b, 2), (closing, 0)]
        return [token for part, _ in parts for token in part], [owner for part, owner in parts for _ in part]

    def padded(self, sequences: Sequence[Tokens]) -> tuple[np.ndarray, np.ndarray]:
        """Return the ids and the mask, both (n, length)."""
        lengths = np.array([len(sequence) for sequence in sequences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self.padding, dtype=np.int64)
        ids[mask] = np.concatenate(sequences)
        return ids, mask.astype(np.int64)


def usable_positions(positions: int, tokenizer_limit: float | None) -> int:
    """The longest sequence for an encoder. RoBERTa's positions start after its padding index, so two are not usable."""
    usable = positions - 2 if 0 <= positions < LONGEST else LONGEST
    return int(min(usable, tokenizer_limit or usable))


def one_ahead(prepare: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[Item, Result]]:
    """Prepare the next item on a thread while the caller computes with this one. Tokenizers release the GIL."""
    with ThreadPoolExecutor(1) as thread:
        coming = [thread.submit(prepare, item) for item in items[:1]]
        for i, item in enumerate(items):
            coming += [thread.submit(prepare, later) for later in items[i + 1 : i + 2]]
            yield item, coming.pop(0).result()
