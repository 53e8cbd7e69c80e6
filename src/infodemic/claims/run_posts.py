"""A run's different posts, and which of them are compared in full."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from infodemic.claims.background import BACKGROUND
from infodemic.records.claims import Claim
from infodemic.records.hints import Hint, Hints
from infodemic.sharing import for_each
from infodemic.text.repeats import sample_of
from infodemic.text.words import wording

_LEAST_WORDS = 3
"""Fewer say nothing that could be checked."""
_MOST_EARLIER_HINTS = 2000
"""Of posts that are not in the run. Each takes as long to group as one that is."""


@dataclass(frozen=True)
class RunPosts:
    """One post for each wording, in an order that does not depend on the file's. The first `pooled` are embedded."""

    wordings: list[str]
    texts: list[str]
    pooled: int
    of_row: np.ndarray
    """Which of these each row of the run is."""
    hints: dict[str, Hint]
    """By wording, those that name a claim or chatter."""
    context: dict[str, str]
    """By wording, the other texts that are embedded: known claims, and hints' sentences and earlier posts."""
    things: dict[str, set[str]]
    """By wording, the links and images that it has in common with another. None for one that says too little."""

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        known: Sequence[Claim],
        hints: Hints,
        sample: Sequence[str] | None,
        things: Sequence[tuple[str, ...]],
    ) -> "RunPosts":
        distinct = sorted(set(texts))
        wording_of = dict(zip(distinct, for_each(wording, distinct), strict=True))
        wordings = [wording_of[text] for text in texts]
        text_of = {words: text for text, words in reversed(wording_of.items())}
        sampled = text_of if sample is None else _by_wording(sample)
        read = _by_wording(text for text, hint in hints.items() if hint.claim is not None)
        pooled = {words: text for words, text in sampled.items() if words in text_of and says_enough(words)}
        pooled = {words: text_of[words] for words in read if words in text_of} | pooled

        earlier = [words for words in sorted(read) if words not in text_of and hints[read[words]].claim]
        earlier = sample_of(earlier, _MOST_EARLIER_HINTS, 0)
        said = {words: hints[read[words]] for words in (*earlier, *(read.keys() & text_of))}
        others = [
            *(read[words] for words in earlier),
            *(hint.claim for hint in said.values() if hint.claim),
            *(text for claim in known for text in (claim.wording, *claim.examples)),
        ]
        # A few posts on one claim cannot show what any two texts have in common.
        context = _by_wording([*others, *BACKGROUND] if others else [])

        order = [*sorted(pooled), *sorted(text_of.keys() - pooled.keys())]
        place = {words: i for i, words in enumerate(order)}
        return cls(
            order,
            [pooled.get(words) or text_of[words] for words in order],
            len(pooled),
            np.array([place[words] for words in wordings], dtype=np.int64),
            said,
            {words: context[words] for words in sorted(context.keys() - pooled.keys())},
            _in_common(wordings, things),
        )

    @property
    def copies(self) -> np.ndarray:
        return np.bincount(self.of_row, minlength=len(self.wordings))


def says_enough(words: str) -> bool:
    return words.count(" ") + 1 >= _LEAST_WORDS


def _by_wording(texts: Iterable[str]) -> dict[str, str]:
    """Return the first, in sorted order, of the texts that have each wording."""
    return {words: text for text in sorted(set(texts), reverse=True) if (words := wording(text))}


def _in_common(wordings: list[str], things: Sequence[tuple[str, ...]]) -> dict[str, set[str]]:
    pairs = {(words, thing) for words, own in zip(wordings, things, strict=False) for thing in own}
    sharing, found = Counter(thing for _, thing in pairs), defaultdict(set)
    for words, thing in pairs:
        if sharing[thing] > 1 and says_enough(words):
            found[words].add(thing)
    return dict(found)
