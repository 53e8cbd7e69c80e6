"""Grouping posts that nearly repeat each other, without comparing all pairs."""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from infodemic.text.cleaning import text_key

LEAST_SIMILARITY = 0.7
"""The share of words and word pairs that a post has in common with its group's first post."""

_BANDS, _ROWS = 12, 3
_MOST_IN_BUCKET = 8
_MULTIPLIERS = np.random.RandomState(0).randint(0, 2**63, _BANDS * _ROWS, dtype=np.uint64) | np.uint64(1)
_WRAPPING = re.compile(r"^rt\b|@\w+|\burl\b")
# A denial quotes the claim that it denies, and must not be judged with it.
_DENIALS = frozenset(["no", "not", "never", "cannot", "t", "false", "fake", "myth", "hoax", "debunked", "untrue"])


def near_repeat_groups(texts: Sequence[str]) -> np.ndarray:
    """For each text, return the row of the first text in its group. MinHash finds the candidates."""
    leaders = np.arange(len(texts))
    by_key: dict[str, int] = {}
    known: dict[int, tuple[np.ndarray, frozenset[str]]] = {}
    buckets: dict[int, list[int]] = {}
    for row, text in enumerate(texts):
        key = text_key(text)
        if key in by_key:
            leaders[row] = by_key[key]
            continue
        words = re.findall(r"\w+", _WRAPPING.sub(" ", key)) or [key]
        parts = [*words, *map(" ".join, pairwise(words))]
        shingles, denials = np.unique(np.array([zlib.crc32(p.encode()) for p in parts], np.uint64)), _DENIALS & {*words}
        signature = (shingles[:, None] * _MULTIPLIERS).min(0).reshape(_BANDS, _ROWS)
        bands = np.bitwise_xor.reduce(signature, axis=1).tolist()
        for other in sorted({other for band in bands for other in buckets.get(band, ())}):
            if known[other][1] == denials and _similarity(shingles, known[other][0]) >= LEAST_SIMILARITY:
                leaders[row] = other
                break
        else:
            known[row] = shingles, denials
            for band in bands:
                if len(bucket := buckets.setdefault(band, [])) < _MOST_IN_BUCKET:
                    bucket.append(row)
        by_key[key] = leaders[row]
    return leaders


def _similarity(a: np.ndarray, b: np.ndarray) -> float:
    shared = len(np.intersect1d(a, b, assume_unique=True))
    return shared / (len(a) + len(b) - shared)
