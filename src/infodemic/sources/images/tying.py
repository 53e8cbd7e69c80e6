"""Which pictures are copies of one another: resized, recompressed or lightly captioned."""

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
_LIGHT_CAPTION = 40
"""Trigrams that a copy may add, if that is more than the original has. Set by eye."""


def tied(pictures: Mapping[str, Picture]) -> dict[str, str]:
    """Map each picture's name to that of the first of its copies.

    Each is held against the first of a set, and never chained, so that a blank template cannot join all its memes.
    """
    hashes, count = np.zeros((len(pictures), HASH_SIDE**2 // 64), np.uint64), 0
    sets: list[tuple[str, set[str]]] = []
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
                known |= words
    return firsts


def _is_copy(distance: int, words: set[str], other: set[str]) -> bool:
    fewer, more = sorted((words, other), key=len)
    limit = _NEAR_WITH_WORDS if len(fewer) >= _TELLING_TRIGRAMS else _NEAR_WITH_CAPTION if more else _NEAR
    return (
        distance <= limit
        and len(fewer & more) >= _LEAST_SHARED * len(fewer)
        and len(more - fewer) <= max(_LIGHT_CAPTION, len(fewer))
    )


def _trigrams(words: str) -> set[str]:
    """Without spaces, which the OCR often drops between capitals."""
    letters = "".join(filter(str.isalnum, words.casefold()))
    return {letters[i : i + 3] for i in range(len(letters) - 2)}
