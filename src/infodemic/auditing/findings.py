"""What a check is given, and what it gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from infodemic.io.posts import Posts
from infodemic.text.cleaning import text_key
from infodemic.text.labelled import Labelled
from infodemic.text.near_repeats import near_repeat_groups

Severity = Literal["high", "medium", "low"]
SEVERITIES = ("high", "medium", "low")
CLASS_NAMES = ("reliable", "misinformation")


@dataclass(frozen=True)
class Finding:
    check: str
    severity: Severity
    evidence: str
    advice: str


@dataclass(frozen=True)
class Audited:
    """One file's posts that have text."""

    name: str
    texts: list[str]
    labels: list[int | None]

    @classmethod
    def of(cls, posts: Posts, name: str) -> "Audited":
        rows = [i for i, text in enumerate(posts.texts) if text]
        return cls(name, [posts.texts[i] for i in rows], [posts.labels[i] if posts.labels else None for i in rows])

    @cached_property
    def keys(self) -> list[str]:
        return [text_key(text) for text in self.texts]

    @cached_property
    def groups(self) -> np.ndarray:
        return near_repeat_groups(self.texts)

    @cached_property
    def distinct_labelled(self) -> Labelled:
        """One labelled post from each group of near-repeats, so that a viral post does not pass for a pattern."""
        pairs = {(self.groups[i], label): i for i, label in enumerate(self.labels) if label is not None}
        return Labelled.of((self.texts[i] for i in pairs.values()), (label for _, label in pairs))


def quoted(texts: Iterable[str], most: int = 3) -> str:
    flat = [" ".join(text[:1000].split()) for text in list(texts)[:most]]
    return "; ".join(f"“{text[:160]}{'…' * (len(text) > 160)}”" for text in flat)


def share(count: int, total: int) -> str:
    return (
        f"{count:,} of {total:,} posts ({count / total:.0%})"
        if count * 100 >= total
        else f"{count:,} of {total:,} posts"
    )
