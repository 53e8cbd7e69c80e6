"""Posts with labels, as the methods see them."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from infodemic.text.cleaning import clean


@dataclass(frozen=True)
class Labelled:
    """Posts that each have text and a label. 1 is misinformation."""

    texts: list[str]
    labels: np.ndarray
    sampled: np.ndarray
    """True where the post was drawn at random, so that it may measure accuracy and prevalence."""

    @classmethod
    def of(cls, texts: Iterable[str] = (), labels: Iterable[int] = (), sampled: bool = False) -> "Labelled":
        array = np.array(list(labels), dtype=np.int64)
        return cls(list(texts), array, np.full(len(array), sampled))

    @classmethod
    def joined(cls, parts: Sequence["Labelled"]) -> "Labelled":
        parts = [cls.of(), *parts]
        return cls(
            [text for part in parts for text in part.texts],
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.sampled for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def rarest(self) -> int:
        """The number of posts in the smaller class."""
        return int(np.bincount(self.labels, minlength=2).min())

    def take(self, rows: np.ndarray) -> "Labelled":
        return Labelled([self.texts[i] for i in rows], self.labels[rows], self.sampled[rows])

    def checksum(self) -> str:
        return content_checksum([self.texts, self.labels.tolist(), self.sampled.tolist()])


@dataclass(frozen=True)
class CheckedClaims:
    """The claims that fact-checkers have rated, as bare statements. Most may be on other topics."""

    debunked: list[str] = field(default_factory=list)
    confirmed: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.debunked) + len(self.confirmed)


def content_checksum(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def stratified_split(labels: np.ndarray, shares: Sequence[float], seed: int) -> list[np.ndarray]:
    """Split row numbers into parts of the given shares, each with the classes in the same ratio."""
    # RandomState's stream is frozen, so a corpus splits the same way under every NumPy release.
    shuffled = np.random.RandomState(seed).permutation(len(labels))
    parts: list[list[int]] = [[] for _ in shares]
    for label in (0, 1):
        rows = shuffled[labels[shuffled] == label]
        cuts = np.round(np.cumsum(shares)[:-1] * len(rows)).astype(int)
        for part, piece in zip(parts, np.split(rows, cuts), strict=True):
            part.extend(piece)
    return [np.sort(np.array(part, dtype=np.int64)) for part in parts]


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
