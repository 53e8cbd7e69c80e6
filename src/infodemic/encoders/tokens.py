"""From texts to batches of token sequences, in which little work goes on padding. It needs no torch."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numpy as np
from tokenizers import Tokenizer

LONGEST = 512  # the positions of BERT and RoBERTa
POSTS_AT_ONCE = 1024  # set by eye, to bound the memory that their tokens take

Tokens = list[int]
Item = TypeVar("Item")
Result = TypeVar("Result")
Sliced = TypeVar("Sliced", bound=Sequence[Any] | np.ndarray)


class WindowTokenizer:
    """A tokenizer that is never reconfigured, so that any number of threads may use it."""

    def __init__(self, definition: str, padding: int, max_tokens: int) -> None:
        self.definition = definition.encode()  # as a string, that of many languages takes 38 MB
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
        return type(self), (self.definition.decode(), self.padding, self.max_tokens)

    def fingerprint(self, *recipe: object) -> str:
        """Identify the tokenizer together with all else that an encoder's output depends on."""
        return hashlib.sha256(repr(recipe).encode() + self.definition).hexdigest()

    def windows(self, texts: Sequence[str], size: int, most: int = 1, prefix: str = "") -> list[list[Tokens]]:
        """Cut each text into sequences of at most `size` tokens, and keep the first `most` of them."""
        opening = self._opening + (self._tokenizer.encode(prefix, add_special_tokens=False).ids if prefix else [])
        room = min(size, self.max_tokens) - len(opening) - len(self._closing)
        result = []
        for part in chunks(texts, POSTS_AT_ONCE):
            for encoding in self._tokenizer.encode_batch_fast(part, add_special_tokens=False):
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
        lengths = lengths_of(sequences)
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self.padding, dtype=np.int64)
        ids[mask] = np.concatenate(sequences)
        return ids, mask.astype(np.int64)


def usable_positions(positions: int, tokenizer_limit: float | None) -> int:
    """The longest sequence for an encoder. RoBERTa's positions start after its padding index, so two are not usable."""
    usable = positions - 2 if 0 <= positions < LONGEST else LONGEST
    return int(min(usable, tokenizer_limit or usable))


def chunks(items: Sliced, size: int) -> list[Sliced]:
    return [cast(Sliced, items[start : start + size]) for start in range(0, len(items), size)]


def one_ahead(prepare: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[Item, Result]]:
    """Prepare the next item on a thread while the caller computes with this one. Tokenizers release the GIL."""
    with ThreadPoolExecutor(1) as thread:
        coming = [thread.submit(prepare, item) for item in items[:1]]
        for i, item in enumerate(items):
            coming += [thread.submit(prepare, later) for later in items[i + 1 : i + 2]]
            yield item, coming.pop(0).result()


def lengths_of(sequences: Sequence[Tokens]) -> np.ndarray:
    return np.array([len(sequence) for sequence in sequences])


def token_batches(lengths: np.ndarray, budget: int) -> list[np.ndarray]:
    """Cut the rows, longest first, into batches of at most `budget` tokens with padding (or one row)."""
    order = np.argsort(-lengths, kind="stable")
    batches, start = [], 0
    while start < len(order):
        batches.append(order[start : start + max(1, budget // int(lengths[order[start]]))])
        start += len(batches[-1])
    return batches


def equal_length_batches(lengths: np.ndarray, budget: int) -> list[np.ndarray]:
    """As `token_batches`, but the rows of a batch are of one length, so they need no padding."""
    groups = (np.flatnonzero(lengths == length) for length in np.unique(lengths)[::-1])
    return [rows[batch] for rows in groups for batch in token_batches(lengths[rows], budget)]


def length_groups(lengths: np.ndarray, overhead: int) -> list[np.ndarray]:
    """Split one batch into the groups that cost least: their padded tokens, plus `overhead` for each."""
    order = np.argsort(lengths, kind="stable")
    cost, cut = np.zeros(len(order) + 1), [0]
    for end in range(1, len(order) + 1):
        options = cost[:end] + (end - np.arange(end)) * lengths[order[end - 1]] + overhead
        cut.append(int(options.argmin()))
        cost[end] = options.min()
    groups, end = [], len(order)
    while end:
        groups.append(order[cut[end] : end])
        end = cut[end]
    return groups
