"""From scikit-learn's kind of arguments (lists, arrays and series, row for row) to posts, labels and hints."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from infodemic.errors import InputError, listing
from infodemic.records.hints import Hint, Hints, Stance
from infodemic.records.labelled import Labelled
from infodemic.text.cleaning import whole_characters

HINT_KEYS = ("hint", "claim", "stance")
_STANCE_WORDS: dict[Stance, str] = {
    "repeats": "repeat repeats repeated repeating support supports supporting agree agrees asserts endorses spreads",
    "disputes": "dispute disputes disputing deny denies refute refutes debunk debunks disagree disagrees rejects",
    "unclear": "unclear unsure uncertain unknown neutral neither questions",
}
_STANCES = {word: stance for stance, words in _STANCE_WORDS.items() for word in words.split()}
_NO_STANCE = ("", "-", "none", "null", "na", "n/a", "nan")


def as_texts(given: Any, name: str) -> list[str]:
    """A missing or blank post is an empty string."""
    cells = as_column(given, name)
    if wrong := [cell for cell in cells if not isinstance(cell, str | None)]:
        raise InputError(f"{name}: expected posts as strings, but found {listing(wrong, 3)}. Give the raw text.")
    return [whole_characters(str(cell)) if cell and not cell.isspace() else "" for cell in cells]


def as_labels(given: Any, rows: int, name: str) -> np.ndarray:
    """Return 1, 0 or NaN for each row."""
    expected = "1 (misinformation), 0 (reliable), or None or NaN (unlabelled)"
    labels = _numbers(given, rows, name, expected)
    if wrong := set(labels[~np.isnan(labels)].tolist()) - {0, 1}:
        raise InputError(f"{name}: expected {expected}, but found {listing(sorted(wrong), 3)}.")
    return labels


def as_labelled(texts: list[str], given: Any, name: str, sampled: bool = False) -> Labelled:
    labels = as_labels(given, len(texts), name)
    rows = [i for i, text in enumerate(texts) if text and not np.isnan(labels[i])]
    return Labelled.of([texts[i] for i in rows], labels[rows], sampled)


def as_hints(texts: list[str], given: Any) -> Hints:
    hints = hints_of(*hint_columns(as_column(given, "hints", len(texts))), "hints")
    return {text: hint for text, hint in zip(texts, hints, strict=True) if text and hint}


def hint_columns(cells: Sequence[Any]) -> tuple[list[Any], list[Any], list[Any]]:
    """Split cells, each a chance or a dict with any of `HINT_KEYS`, into chances, claims and stances."""
    rows = [cell if isinstance(cell, Mapping) else {"hint": cell} for cell in cells]
    if wrong := {key: None for row in rows for key in row if key not in HINT_KEYS}:
        raise InputError(f"hints: expected the keys {listing(HINT_KEYS)}, but found {listing(wrong, 3)}.")
    chances, claims, stances = ([row.get(key) for row in rows] for key in HINT_KEYS)
    return chances, claims, stances


def hints_of(chances: Sequence[Any], claims: Sequence[Any], stances: Sequence[Any], name: str) -> list[Hint | None]:
    """Return None for a row of which nothing is said."""
    expected = "a chance from 0 to 1, or None or NaN"
    numbers = _numbers(chances, len(chances), name, expected)
    if len(wrong := numbers[(numbers < 0) | (numbers > 1)]):
        raise InputError(f"{name}: expected {expected}, but found {listing(wrong, 3)}.")
    words = [stance.casefold().strip(" .") for stance in as_texts(stances, f"{name}, stance")]
    if unknown := {word: None for word in words if word not in _STANCES and word not in _NO_STANCE}:
        raise InputError(
            f"{name}: expected a stance of {listing(_STANCE_WORDS)} or none, but found {listing(unknown, 5)}."
        )
    said = [
        text.strip() if isinstance(cell, str) else None
        for cell, text in zip(claims, as_texts(claims, f"{name}, claim"), strict=True)
    ]
    return list(map(_hint, numbers.tolist(), said, map(_STANCES.get, words)))


def _hint(chance: float, claim: str | None, stance: Stance | None) -> Hint | None:
    """Misinformation always has a claim, so an empty one marks chatter only beside a low chance."""
    hint = Hint(None if np.isnan(chance) else chance, claim if claim or chance <= 0.5 else None, stance)
    return None if hint == Hint() else hint


def as_sources(given: Any) -> list[Labelled]:
    """Take a list of topics, or one alone. A topic is `(X, y)`, or a list of `(text, label)` pairs."""
    if given is None or not (topics := _parts(given)):
        return []
    if any(isinstance(part, str) for part in _parts(topics[0])):
        topics = [topics]
    return [_source(_parts(topic)) for topic in topics]


def _source(parts: list[Any]) -> Labelled:
    if all(isinstance(part, tuple | list) and len(part) == 2 and not is_number(part[0]) for part in parts):
        parts = [[text for text, _ in parts], [label for _, label in parts]]
    if len(parts) != 2:
        raise _not_a_source(f"a list of {listing(dict.fromkeys(type(part).__name__ for part in parts))}")
    source = as_labelled(as_texts(parts[0], "sources"), parts[1], "sources")
    if not source.rarest:
        raise InputError("sources: expected both classes in each topic, but one lacks a class. Join it with another.")
    return source


def is_number(cell: Any) -> bool:
    return isinstance(cell, Real | np.bool_)


def _parts(given: Any) -> list[Any]:
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise _not_a_source(type(given).__name__)
    return list(given)


def _not_a_source(found: str) -> InputError:
    return InputError(
        f"sources: expected (X, y), or (text, label) pairs, for each older topic, but found {found}. "
        'For a data frame, give [(frame["text"], frame["label"])].'
    )


def _numbers(given: Any, rows: int, name: str, expected: str) -> np.ndarray:
    cells = as_column(given, name, rows)
    if wrong := [cell for cell in cells if not (cell is None or is_number(cell))]:
        raise InputError(f"{name}: expected {expected}, but found {listing(dict.fromkeys(map(str, wrong)), 3)}.")
    return np.array(cells, dtype=np.float64)


def as_column(given: Any, name: str, rows: int | None = None) -> list[Any]:
    """Return one column's cells, with None for each that is missing. If `rows` is given, there must be so many."""
    if given is None and rows is not None:
        return [None] * rows
    if hasattr(given, "isna"):  # pandas, whose NA is neither None nor NaN
        given = given.to_numpy(dtype=object, na_value=None)
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"{name}: expected a list, an array or a series, but found {type(given).__name__}.")
    array = np.asarray(given if hasattr(given, "shape") else list(given), dtype=object)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise InputError(f"{name}: expected one column, but its shape is {array.shape}.")
    if rows is not None and len(array) != rows:
        raise InputError(f"{name}: expected a value for each of the {rows:,} posts, but found {len(array):,}.")
    return [None if isinstance(cell, float | np.floating) and np.isnan(cell) else cell for cell in array.ravel()]
