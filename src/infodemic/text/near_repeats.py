"""Grouping posts that nearly repeat each other, for the audit, without comparing all pairs."""

import zlib
from array import array
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from infodemic.text.cleaning import text_key
from infodemic.text.words import wording

LEAST_SIMILARITY = 0.7
"""The share of words and word pairs that a post has in common with its group's first post. Set by eye."""

_BANDS, _ROWS = 12, 3
"""Two posts at that similarity share a band with a chance of 1 - (1 - 0.7^3)^12, which is 99%."""
_MOST_IN_BUCKET = 8
"""Set by eye, to bound the time that a post takes."""
_MULTIPLIERS = np.random.RandomState(0).randint(0, 2**63, _BANDS * _ROWS, dtype=np.uint64) | np.uint64(1)
# A denial quotes the claim that it denies, and is no repeat of it.
_DENIALS = frozenset(["no", "not", "never", "cannot", "t", "false", "fake", "myth", "hoax", "debunked", "untrue"])


def near_repeat_groups(texts: Sequence[str]) -> np.ndarray:
    """For each text, return the row of the first text in its group. MinHash finds the candidates."""
    leaders = np.arange(len(texts))
    by_key: dict[str, int] = {}
    known: dict[int, tuple[Sequence[int], frozenset[str]]] = {}
    buckets: dict[int, list[int]] = {}
    for row, text in enumerate(texts):
        key = wording(text) or text_key(text)
        if key in by_key:
            leaders[row] = by_key[key]
            continue
        words = key.split() or [key]
        parts = [*words, *map(" ".join, pairwise(words))]
        shingles, denials = set(map(zlib.crc32, map(str.encode, parts))), _DENIALS.intersection(words)
        signature = (np.fromiter(shingles, np.uint64)[:, None] * _MULTIPLIERS).min(0).reshape(_BANDS, _ROWS)
        bands = np.bitwise_xor.reduce(signature, axis=1).tolist()
        for other in sorted({other for band in bands for other in buckets.get(band, ())}):
            if known[other][1] == denials and _similarity(shingles, known[other][0]) >= LEAST_SIMILARITY:
                leaders[row] = other
                break
        else:
            known[row] = array("I", shingles), denials  # a set would take 15 times the memory
            for band in bands:
                if len(bucket := buckets.setdefault(band, [])) < _MOST_IN_BUCKET:
                    bucket.append(row)
        by_key[key] = leaders[row]
    return leaders


def _similarity(a: set[int], b: Sequence[int]) -> float:
    shared = len(a.intersection(b))
    return shared / (len(a) + len(b) - shared)
