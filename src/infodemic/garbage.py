"""Sparing the garbage collector while millions of lasting objects are made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_SEARCHES = 100_000
"""Set by eye. At Python's own 700, reading a million posts spends half its time in searches that free nothing."""


@contextmanager
def seldom_collected() -> Iterator[None]:
    """It serves as a decorator too. Whoever raised the threshold lowers it again, so blocks and threads may overlap."""
    before = gc.get_threshold()
    if not 0 < before[0] < _OBJECTS_BETWEEN_SEARCHES:
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_SEARCHES)
    try:
        yield
    finally:
        gc.set_threshold(*before)
