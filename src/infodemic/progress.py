"""Progress with time left: a bar on a terminal, and a log line now and then anywhere else."""

import io
import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tqdm import tqdm

log = logging.getLogger(__name__)

Advance = Callable[[float], None]
"""Takes the amount just finished."""

Watcher = Callable[[str, float | None], None]
"""Takes a job's title and the share of it that is done, and None once it has ended."""

_outer: ContextVar[Advance | None] = ContextVar("outer", default=None)
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Bar(tqdm):
    """`Bar.write` prints a line without breaking a bar that is showing."""

    monitor_interval = 0
    quiet_seconds, seconds_between = 1.0, 0.1
    layout = "{desc} {bar} {percentage:3.0f}%, {remaining} left"


Bar.set_lock(threading.RLock())  # tqdm's own is a semaphore, which a killed process leaves behind


class _LogLines(Bar):
    quiet_seconds = seconds_between = 30.0
    layout = "{desc}: {percentage:.0f}%, {remaining} left"

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if msg is None:  # an empty one wipes a finished bar
            log.info("%s", str(self))


@contextmanager
def progress(title: str, total: int, done: float = 0) -> Iterator[Advance]:
    """Count a job of size `total`. Quick jobs show nothing."""
    if outer := _outer.get():
        yield lambda amount: outer(amount / max(total, 1))
        return
    if watcher := _watcher.get():

        def tell(amount: float) -> None:
            nonlocal done
            done += amount
            watcher(title, min(1.0, done / max(total, 1)))

        tell(0)
        yield tell
        watcher(title, None)
        return
    # Log lines are given no real stream, or printing a note would wipe and redraw them as it does a bar.
    kind, stream = (Bar, sys.stderr) if sys.stderr.isatty() else (_LogLines, io.StringIO())
    with kind(
        file=stream,
        desc=title,
        total=total,
        initial=done,
        leave=False,
        bar_format=kind.layout,
        delay=kind.quiet_seconds,
        mininterval=kind.seconds_between,
        miniters=0,
    ) as bar:

        def advance(amount: float) -> None:
            bar.update(min(amount, total - bar.n))

        yield advance


@contextmanager
def step(advance: Advance, amount: float) -> Iterator[None]:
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


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Tell `watcher` of the block's progress, in place of a bar or log lines."""
    before = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(before)
