"""The margins of the posts that were last scored, so that a copy further down a file is not encoded again."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np

_MOST_POSTS = 200_000
"""About 40 MB. Set by eye."""


class Recent:
    """For one model, on one thread."""

    def __init__(self) -> None:
        self._margins = OrderedDict[bytes, float]()

    def margins(self, texts: Sequence[str], compute: Callable[[Sequence[str]], np.ndarray]) -> np.ndarray:
        keys = [hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest() for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._margins}:
            self._margins.update(zip(new, compute(list(new.values())).tolist(), strict=True))
        found = np.array([self._margins[key] for key in keys])
        for key in keys:
            self._margins.move_to_end(key)
        while len(self._margins) > _MOST_POSTS:
            self._margins.popitem(last=False)
        return found
