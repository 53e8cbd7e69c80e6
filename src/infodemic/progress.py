"""Progress with time left: a bar on a terminal, and a log line now and then anywhere else."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

from rich.console import Console
from rich.progress import Progress

log = logging.getLogger(__name__)

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 30.0
_outer: ContextVar[Callable[[float], None] | None] = ContextVar("outer", default=None)


@contextmanager
def progress(title: str, total: int, done: int = 0) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the amount just finished. Quick jobs show nothing."""
    if outer := _outer.get():
        yield lambda amount: outer(amount / total)
        return
    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, redirect_stdout=False)
    task = bar.add_task(title, total=total, completed=done)
    started = last_line = time.monotonic()
    count = float(done)

    def advance(amount: float) -> None:
        nonlocal count, last_line
        count += amount
        now = time.monotonic()
        bar.advance(task, amount)
        if console.is_terminal:
            if now - started > _QUIET_SECONDS:
                bar.start()
        elif now - last_line > _SECONDS_BETWEEN_LINES and count > done:
            last_line = now
            left = timedelta(seconds=round((now - started) / (count - done) * max(total - count, 0)))
            log.info("%s: %d%%, %s left", title, 100 * count // total, left)

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


@contextmanager
def step(advance: Callable[[float], None], amount: float) -> Iterator[None]:
    """Count a block as `amount` of a longer job. Progress inside the block moves that job's bar, and shows none."""
    left = 1.0

    def forward(share: float) -> None:
        nonlocal left
        share = min(share, left)
        left -= share
        advance(share * amount)

    before = _outer.set(forward)
    try:
        yield
    finally:
        _outer.reset(before)
    forward(left)
