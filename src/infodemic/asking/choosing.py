"""Which of a file's posts are left to ask about, and which of them come next."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.records.hints import Hint, Hints
from infodemic.records.labelled import Labelled
from infodemic.text.repeats import post_key

if TYPE_CHECKING:
    from infodemic.asking.teaching import Candidates

MOST_CANDIDATES = 3000
"""The choice is among a sample of this many posts, which bounds its time and memory. Set by eye: a claim with one post
in 300 still has about ten of them."""


class Chooser:
    """Copies of a post count once, as their shortest. The encoder is loaded only if there is a choice to make."""

    def __init__(self, texts: Sequence[str], labelled: Labelled, settings: FastSettings) -> None:
        self._settings = settings
        self._labels = {text: Hint(float(label)) for text, label in zip(labelled.texts, labelled.labels, strict=True)}
        posts = {post_key(text): text for text in sorted(set(texts), key=lambda t: (len(t), t), reverse=True) if text}
        copies = Counter(map(post_key, texts))
        self._copies = {posts[key]: copies[key] for key in sorted(posts, key=posts.__getitem__)}
        self._candidates: Candidates | None = None

    def unread(self, hints: Hints) -> list[str]:
        read = {post_key(text) for text in (*hints, *self._labels)}
        return [text for text in self._copies if post_key(text) not in read]

    def count_read(self, hints: Hints) -> int:
        return len(self._copies) - len(self.unread(hints))

    def choose(self, hints: Hints, count: int, left: int) -> list[str]:
        """Return `count` posts to ask about now, of the `left` that may still be asked about."""
        unread, known = self.unread(hints), {**hints, **self._labels}
        if not count or left >= len(unread):
            return unread[:count]
        drawn = _drawn_by_copies(self._copies, set(unread), self._settings.seed)
        if not self._candidates:
            from infodemic.asking.teaching import Candidates

            self._candidates = Candidates(dict(list(drawn.items())[:MOST_CANDIDATES]), known, self._settings)
        chosen = self._candidates.best(known, count)
        return list(dict.fromkeys([*chosen, *drawn]))[:count]


def _drawn_by_copies(copies: dict[str, int], unread: set[str], seed: int) -> dict[str, float]:
    """Shuffle the unread posts, the much copied ones first, and say how many rows each candidate stands for.

    This is priority sampling (Duffield et al. 2007). Read posts are in the draw too, so that a later run on the file
    draws nearly the same candidates, and finds their embeddings in the cache.
    """
    texts, counts = list(copies), np.array(list(copies.values()))
    priorities = counts / (1 - np.random.default_rng(seed).random(len(counts)))
    order = [i for i in np.argsort(-priorities) if texts[i] in unread]
    least = priorities[order[MOST_CANDIDATES]] if len(order) > MOST_CANDIDATES else 0
    return {texts[i]: max(counts[i], least) for i in order}
