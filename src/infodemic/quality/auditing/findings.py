"""What a check is given, and what it gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np

from infodemic.records.labelled import Labelled
from infodemic.records.posts import Posts
from infodemic.text.cleaning import text_key
from infodemic.text.display import readable
from infodemic.text.near_repeats import near_repeat_groups

Severity = Literal["high", "medium", "low"]
SEVERITIES = ("high", "medium", "low")
CLASS_NAMES = ("reliable", "misinformation")
_MOST_ROWS_NAMED, _LONGEST_QUOTE, _MOST_REPAIRED = 5, 160, 1000
"""Set by eye, so that a finding fits in a few lines."""
_FOLDS = 5
_TITLES = {
    "boilerplate": "Text that no author wrote",
    "conflict": "The same post with both labels",
    "drift": "The posts have changed",
    "garbled": "Garbled characters",
    "imbalance": "Few labels of one kind",
    "overlap": "Posts that are in two files",
    "repeats": "Repeated posts",
    "shortcut": "Labels that can be guessed without reading",
    "wrong_label": "Labels that may be wrong",
}


@dataclass(frozen=True)
class Finding:
    check: str
    severity: Severity
    evidence: str
    advice: str

    @property
    def title(self) -> str:
        return _TITLES[self.check]


@dataclass(frozen=True)
class Audited:
    """One file's posts that have text."""

    name: str
    texts: list[str]
    labels: list[int | None]
    rows: Sequence[int | str] = ()
    """Where each post is in the file, counted from 1 below the header. Empty if that is not known."""

    @classmethod
    def of(cls, posts: Posts, name: str) -> "Audited":
        rows = [i for i, text in enumerate(posts.texts) if text]
        labels = [posts.labels[i] if posts.labels else None for i in rows]
        return cls(name, [posts.texts[i] for i in rows], labels, [i + 1 for i in rows])

    @property
    def has_labels(self) -> bool:
        return any(label is not None for label in self.labels)

    def where(self, posts: Sequence[int] | np.ndarray) -> str:
        """Name the rows of these posts, in brackets, to follow a quotation."""
        if not self.rows:
            return ""
        named = ", ".join(str(self.rows[i]) for i in posts[:_MOST_ROWS_NAMED])
        more = f" and {len(posts) - _MOST_ROWS_NAMED:,} more" if len(posts) > _MOST_ROWS_NAMED else ""
        return f" (data {'row' if len(posts) == 1 else 'rows'} {named}{more})"

    @cached_property
    def keys(self) -> list[str]:
        return [text_key(text) for text in self.texts]

    @cached_property
    def groups(self) -> np.ndarray:
        return near_repeat_groups(self.texts)

    @cached_property
    def distinct(self) -> list[int]:
        """One labelled post from each group of near-repeats, so that a viral post does not pass for a pattern."""
        return list({(self.groups[i], label): i for i, label in enumerate(self.labels) if label is not None}.values())

    @cached_property
    def distinct_labelled(self) -> Labelled:
        return Labelled.of((self.texts[i] for i in self.distinct), (self.labels[i] == 1 for i in self.distinct))


def held_out_margins(features: Any, labels: np.ndarray) -> np.ndarray:
    """Score each post by a logistic regression that did not see it."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    model, folds = LogisticRegression(class_weight="balanced"), StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    return cross_val_predict(model, features, labels, cv=folds, method="decision_function")


def quoted(texts: Iterable[str], most: int = 3, repair: bool = True) -> str:
    starts = [text[:_MOST_REPAIRED] for text in islice(texts, most)]
    lines = [" ".join((readable(text) if repair else text).split()) for text in starts]
    return "; ".join(f"“{line[:_LONGEST_QUOTE]}…”" if len(line) > _LONGEST_QUOTE else f"“{line}”" for line in lines)


def share(count: int, total: int) -> str:
    words = f"{count:,} of {total:,} posts"
    return f"{words} ({count / total:.0%})" if count * 100 >= total else words
