"""Work on many posts, a piece at a time, which other processes take if a run has any."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")

Sharer = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any] | None]
"""Takes the work and its pieces. It yields the results in order, or returns None to leave them to this process."""

_TEXTS_IN_PIECE = 20_000
"""Of work that takes microseconds for each. Set by eye."""

_sharer: ContextVar[Sharer | None] = ContextVar("sharer", default=None)


@contextmanager
def shared_by(sharer: Sharer) -> Iterator[None]:
    before = _sharer.set(sharer)
    try:
        yield
    finally:
        _sharer.reset(before)


def elsewhere(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result] | None:
    """Return the results from other processes, or None if this one must do the work.

    `work` is pickled with all that it holds. Take every result before sharing anything else.
    """
    return sharer(work, pieces) if (sharer := _sharer.get()) else None


def shared(work: Callable[[Piece], Result], pieces: Sequence[Piece]) -> Iterator[Result]:
    """As `map`, wherever it is done."""
    return elsewhere(work, pieces) or map(work, pieces)


def for_each(work: Callable[[str], Result], texts: Sequence[str]) -> list[Result]:
    pieces = [texts[start : start + _TEXTS_IN_PIECE] for start in range(0, len(texts), _TEXTS_IN_PIECE)]
    return [result for results in shared(partial(_listed, work), pieces) for result in results]


def _listed(work: Callable[[str], Result], texts: Sequence[str]) -> list[Result]:
    return list(map(work, texts))
