"""Which pictures are copies of one another: resized, recompressed or lightly captioned."""

import re
from collections.abc import Mapping

import numpy as np

from infodemic.sources.images.reading import HASH_SIDE, Picture

_NEAR, _NEAR_WITH_CAPTION, _NEAR_WITH_WORDS = 20, 40, 80
"""Bits of the 256 in which two copies' hashes may differ: with no words, with few, and with many in common. Set by eye
on drawn pictures. Resizing moved a hash by up to 8, screenshots of different sentences in one layout were 40 to 68
apart, and unrelated pictures are about 128 apart."""
_TELLING_TRIGRAMS = 15
"""About four words. Fewer may be a watermark. Set by eye."""
_LEAST_SHARED = 0.8
"""Of the shorter text's letter trigrams, to allow for the OCR's slips on a small copy. Set by eye."""
_CHANGED_WORD = 8
"""Trigrams in a row that one text has and the other lacks. A misread letter makes 3, and a word of six letters 8."""
_LIGHT_CAPTION = 40
"""Trigrams that a copy may add, if that is more than the original has. Set by eye."""


def tied(pictures: Mapping[str, Picture]) -> dict[str, str]:
    """Map each picture's name to that of the first of its copies.

    Each is held against the first of a set, and never chained, so that a blank template cannot join all its memes.
    """
    hashes, count = np.zeros((len(pictures), HASH_SIDE**2 // 64), np.uint64), 0
    sets: list[tuple[str, list[str]]] = []
    firsts = {name: name for name in pictures}
    # The fewest words first, since an original has no more than its captioned copies.
    for name in sorted((name for name in pictures if pictures[name].hash), key=lambda n: (len(pictures[n].words), n)):
        own, words = np.frombuffer(pictures[name].hash, np.uint64), _trigrams(pictures[name].words)
        distances = np.bitwise_count(hashes[:count] ^ own).sum(axis=1)
        near = sorted(np.flatnonzero(distances <= _NEAR_WITH_WORDS).tolist(), key=distances.__getitem__)
        found = next((i for i in near if _is_copy(int(distances[i]), sets[i][1], words)), None)
        if found is None:
            hashes[count], count = own, count + 1
            sets.append((name, words))
        else:
            firsts[name], known = sets[found]
            if len(known) < _TELLING_TRIGRAMS:  # a template takes the words of its first meme, and so no other
                known += [trigram for trigram in words if trigram not in known]
    return firsts


def _is_copy(distance: int, words: list[str], other: list[str]) -> bool:
    fewer, more = sorted((words, other), key=len)
    limit = _NEAR_WITH_WORDS if len(fewer) >= _TELLING_TRIGRAMS else _NEAR_WITH_CAPTION if more else _NEAR
    if distance > limit:
        return False
    is_shared = list(map(set(more).__contains__, fewer))
    # One trigram on its own is shared by chance, so only two in a row end a gap.
    longest_gap = max(map(len, re.split("11+", "".join(str(int(shared)) for shared in is_shared))))
    return (
        sum(is_shared) >= _LEAST_SHARED * len(fewer)
        and longest_gap < _CHANGED_WORD
        and len(set(more) - set(fewer)) <= max(_LIGHT_CAPTION, len(fewer))
    )


def _trigrams(words: str) -> list[str]:
    """Without spaces, which the OCR often drops between capitals."""
    letters = "".join(filter(str.isalnum, words.casefold()))
    return [letters[i : i + 3] for i in range(len(letters) - 2)]
