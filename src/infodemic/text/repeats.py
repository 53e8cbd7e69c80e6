"""Counting a repeated post once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from infodemic.text.cleaning import clean
from infodemic.text.labelled import Labelled

Item = TypeVar("Item")


def distinct_texts(texts: Sequence[str]) -> list[str]:
    """Return one cleaned text for each post, in an order that does not depend on the file's."""
    cleaned = sorted({clean(text, "light") for text in set(texts)})
    return list({text.casefold(): text for text in cleaned}.values())


def sample_of(texts: list[Item], most: int, seed: int) -> list[Item]:
    if len(texts) <= most:
        return texts
    return [texts[i] for i in np.random.default_rng(seed).permutation(len(texts))[:most]]


@dataclass(frozen=True)
class DistinctLabels:
    texts: list[str]
    """Cleaned."""
    labels: np.ndarray
    """What most of each post's copies were labelled."""
    post_of_row: np.ndarray
    """For each row given, its place in `texts`, or -1 where the copies' labels were tied."""


def distinct_labels(posts: Labelled) -> DistinctLabels:
    cleaned = [clean(text, "light") for text in posts.texts]
    shown = {text.casefold(): text for text in sorted(cleaned)}
    place = {key: i for i, key in enumerate(shown)}
    groups = np.array([place[text.casefold()] for text in cleaned], dtype=np.int64)
    votes = np.bincount(groups, weights=2 * posts.labels - 1, minlength=len(shown))
    decided = votes != 0
    texts = [text for text, keep in zip(shown.values(), decided, strict=True) if keep]
    return DistinctLabels(
        texts, (votes[decided] > 0).astype(np.int64), np.where(decided, decided.cumsum() - 1, -1)[groups]
    )
