"""From scikit-learn's kind of arguments (lists, arrays and series, row for row) to posts, labels and hints."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from infodemic.errors import InputError, listing
from infodemic.records.hints import Hint, Hints
from infodemic.records.labelled import Labelled
from infodemic.text.cleaning import whole_characters


def as_texts(given: Any, name: str) -> list[str]:
    """A missing or blank post is an empty string."""
    cells = _cells(given, name)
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
    rows = _filled(texts, labels)
    return Labelled.of([texts[i] for i in rows], labels[rows], sampled)


def as_hints(texts: list[str], given: Any) -> Hints:
    expected = "a chance from 0 to 1, or None or NaN"
    chances = _numbers(given, len(texts), "hints", expected)
    if len(wrong := chances[(chances < 0) | (chances > 1)]):
        raise InputError(f"hints: expected {expected}, but found {listing(wrong, 3)}.")
    rows = _filled(texts, chances)
    return {texts[i]: Hint(float(chances[i])) for i in rows}


def as_sources(given: Any) -> list[Labelled]:
    """Take a list of topics, or one alone. A topic is `(X, y)`, or a list of `(text, label)` pairs."""
    if given is None or not (topics := _parts(given)):
        return []
    if any(isinstance(part, str) for part in _parts(topics[0])):
        topics = [topics]
    return [_source(_parts(topic)) for topic in topics]


def _source(parts: list[Any]) -> Labelled:
    if all(isinstance(part, tuple | list) and len(part) == 2 and not _is_label(part[0]) for part in parts):
        parts = [[text for text, _ in parts], [label for _, label in parts]]
    if len(parts) != 2:
        raise _not_a_source(f"a list of {listing(dict.fromkeys(type(part).__name__ for part in parts))}")
    source = as_labelled(as_texts(parts[0], "sources"), parts[1], "sources")
    if not source.rarest:
        raise InputError("sources: expected both classes in each topic, but one lacks a class. Join it with another.")
    return source


def _is_label(cell: Any) -> bool:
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


def _filled(texts: list[str], numbers: np.ndarray) -> list[int]:
    return [i for i, text in enumerate(texts) if text and not np.isnan(numbers[i])]


def _numbers(given: Any, rows: int, name: str, expected: str) -> np.ndarray:
    cells = [None] * rows if given is None else _cells(given, name)
    if len(cells) != rows:
        raise InputError(f"{name}: expected a value for each of the {rows:,} posts, but found {len(cells):,}.")
    if wrong := [cell for cell in cells if not (cell is None or _is_label(cell))]:
        raise InputError(f"{name}: expected {expected}, but found {listing(dict.fromkeys(map(str, wrong)), 3)}.")
    return np.array(cells, dtype=np.float64)


def _cells(given: Any, name: str) -> list[Any]:
    """One column's cells, with None for each that is missing."""
    if hasattr(given, "isna"):  # pandas, whose NA is neither None nor NaN
        given = given.to_numpy(dtype=object, na_value=None)
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"{name}: expected a list, an array or a series, but found {type(given).__name__}.")
    array = np.asarray(given if hasattr(given, "shape") else list(given), dtype=object)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise InputError(f"{name}: expected one column, but its shape is {array.shape}.")
    return [None if isinstance(cell, float | np.floating) and np.isnan(cell) else cell for cell in array.ravel()]
