"""This process's place among those that `accelerate launch` started, known without importing torch."""

import os

_COUNTS = ("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE")
_RANKS = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK")


def process_count() -> int:
    return _number(_COUNTS, 1)


def is_first_process() -> bool:
    """The first process alone writes files and speaks."""
    return process_count() == 1 or _number(_RANKS, 0) == 0


def _number(names: tuple[str, ...], default: int) -> int:
    return next((int(value) for name in names if (value := os.environ.get(name, "")).isdecimal()), default)
