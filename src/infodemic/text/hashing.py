"""Hashed words and pairs of words, found for a whole batch of posts at once with array operations.

Saved detectors hold weights by these hashes, so they must never change.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from infodemic.text.cleaning import MAX_CHARACTERS
from infodemic.text.links import LINK_STARTS

BITS = 20
_BATCH_CHARACTERS = 200_000  # the arrays then stay in the processor's cache
_END = "\x1e"
_LINKS = [re.compile(rf"{start}\S+") for start in LINK_STARTS]  # apart, each is a quick search for a fixed start
_BASE, _MIX, _PAIR = 0x01000193, np.uint32(0x9E3779B1), np.uint32(0x85EBCA6B)
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")

_SPACE, _ALONE = 0, 1
_UNKNOWN = np.iinfo(np.uint32).max
_values = np.full(0x110000, _UNKNOWN, dtype=np.uint32)
"""Each character's part in a hash: 0 for a space, and odd for one that is a word by itself. Filled as they are met."""


def batches_of(texts: Sequence[str]) -> Iterator[slice]:
    ends = np.cumsum(np.minimum(np.fromiter(map(len, texts), np.int64, len(texts)), MAX_CHARACTERS) + 1)
    cuts = [0, *(np.flatnonzero(np.diff(ends // _BATCH_CHARACTERS)) + 1).tolist(), len(texts)]
    return map(slice, cuts, cuts[1:])


def hashed_ngrams(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return, for every word, mark and pair of them, the row of its text and its bucket."""
    rows, words = hashed_words(texts)
    together = rows[1:] == rows[:-1]
    pairs = ((words[:-1] * _PAIR) ^ (words[1:] >> 3)) * _MIX
    return np.concatenate([rows, rows[1:][together]]), np.concatenate([words, pairs[together]]) >> (32 - BITS)


def hashed_words(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return, for every word and mark, the row of its text and a hash of 32 bits."""
    joined = _END.join(map(_plain, texts)) + _END
    for link in _LINKS:
        joined = link.sub(" url ", joined)
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), dtype="<u4")
    values = _values.take(codes)
    if values.max() == _UNKNOWN:
        for code in np.unique(codes[values == _UNKNOWN]).tolist():
            _values[code] = _value_of(chr(code))
        values = _values.take(codes)

    begins = values != _SPACE
    joins = begins & (values & _ALONE == 0)
    begins[1:] &= ~(joins[1:] & joins[:-1])
    starts = np.flatnonzero(begins)
    # A polynomial hash of each word: the sum over its places, divided (modulo 2^32) by the power at its start.
    powers, inverses = _powers(1 << len(codes).bit_length())
    words = np.add.reduceat(values * powers[: len(codes)], starts, dtype=np.uint32) * inverses.take(starts)
    words = (words ^ (words >> 15)) * _MIX
    counts = np.diff(np.searchsorted(starts, np.flatnonzero(codes == ord(_END))), prepend=0)
    return np.repeat(np.arange(len(texts)), counts), words


def _plain(text: str) -> str:
    text = text[:MAX_CHARACTERS].replace(_END, " ")
    return (text if text.isascii() else unicodedata.normalize("NFKC", text)[:MAX_CHARACTERS]).lower()


def _value_of(character: str) -> int:
    if character.isspace():
        return _SPACE
    character = {"’": "'", "‘": "'", "“": '"', "”": '"'}.get(character, "0" if character.isdecimal() else character)
    in_words = unicodedata.category(character)[0] in "LMN" and not unicodedata.name(character, "").startswith(_UNSPACED)
    return 2 * (ord(character) + 1) + (0 if in_words else _ALONE)


@cache
def _powers(count: int) -> tuple[np.ndarray, np.ndarray]:
    forward, back = (
        np.full(count, base, np.uint32).cumprod(dtype=np.uint32) for base in (_BASE, pow(_BASE, -1, 2**32))
    )
    return forward, back
