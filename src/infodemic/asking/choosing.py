"""Which posts a model's answers teach most about."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.records.hints import Hints
from infodemic.records.labelled import Labelled
from infodemic.text.cleaning import text_key
from infodemic.text.repeats import post_key

if TYPE_CHECKING:
    from infodemic.detect.methods.fast.topic import Topic

# The best of a small grid on nine corpora, with simulated noisy answers. 0.6 and 0.9 still beat a random choice.
_FAVOURED_QUANTILE = 0.75
_SPREAD = 0.2


class Chooser:
    """Copies of a post count once. The encoder is loaded only if there is a choice to make."""

    def __init__(self, texts: Sequence[str], labelled: Labelled, settings: FastSettings) -> None:
        self._labelled, self._settings = labelled, settings
        self._posts = {post_key(text): text for text in sorted(set(texts), reverse=True) if text}
        self._copies = Counter(map(post_key, texts))

    def unread(self, hints: Hints) -> list[str]:
        read = {post_key(text) for text in (*hints, *self._labelled.texts)}
        return sorted(text for key, text in self._posts.items() if key not in read)

    def count_read(self, hints: Hints) -> int:
        return len(self._posts) - len(self.unread(hints))

    def choose(self, hints: Hints, count: int, left: int) -> list[str]:
        """Return `count` posts to ask about now, of the `left` that may still be asked about."""
        unread = self.unread(hints)
        if not count or left >= len(unread):
            return unread[:count]
        by_key = {text_key(text): text for text in unread}
        scores = self._topic.prior([], Labelled.of()).score(self._topic.posts)
        keys = [self._topic.texts[i].casefold() for i in teaching_order(scores, self._settings.seed)]
        return list(dict.fromkeys([*(by_key[key] for key in keys if key in by_key), *unread]))[:count]

    @cached_property
    def _topic(self) -> "Topic":
        from infodemic.detect.methods.fast.topic import Topic

        return Topic.of(list(self._posts.values()), Labelled.of(), self._settings)


def teaching_order(scores: np.ndarray, seed: int) -> np.ndarray:
    """Draw every row in turn, at random, and more often where the first score is most in doubt.

    Misinformation is the rarer class, so that place is well above the middle. A narrow band would teach nothing
    about the rest of the file. Sorting by log weight plus Gumbel noise is a weighted draw without replacement.
    """
    quantiles = scores.argsort(kind="stable").argsort() / len(scores)
    log_weights = -np.abs(quantiles - _FAVOURED_QUANTILE) / _SPREAD
    return np.argsort(-log_weights - np.random.default_rng(seed).gumbel(size=len(scores)))
