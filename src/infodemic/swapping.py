"""Replacing a run folder's outputs together.

The old ones all leave before the first new one arrives, so the folder never shows parts of two runs. Each step can be
taken again, and whichever command comes next finishes a swap that was cut short.
"""

import logging
import shutil
from pathlib import Path

import filelock

from infodemic.errors import InputError
from infodemic.files import checksum

log = logging.getLogger(__name__)

WORK = ".infodemic"
MODEL, QUEUE, CLAIMS, ACCOUNTS, REPORT = "model", "queue.csv", "claims.csv", "accounts.csv", "report.html"
OUTPUTS = (QUEUE, CLAIMS, ACCOUNTS, REPORT, MODEL)
"""In the order in which they leave: first those that another program may hold open."""

_TABLES = (QUEUE, CLAIMS, ACCOUNTS)
_READY, _ARRIVING, _PREVIOUS = "ready", "arriving", "previous"


def check_not_held(folder: Path) -> None:
    """Refuse while an output cannot be moved, as on Windows when Excel has it open."""
    for name in (*_TABLES, REPORT):
        if (folder / name).exists():
            _move(folder / name, folder / name)


def swap(folder: Path, staged: Path) -> None:
    """Put the outputs in `staged` in place of the folder's, unless another process just has."""
    with filelock.FileLock(folder / WORK / "swap.lock"):
        if staged.exists():
            for table in (staged / name for name in _TABLES if (staged / name).exists()):
                table.with_suffix(".sha256").write_text(checksum(table))
            staged.rename(folder / WORK / _READY)
    finish_swap(folder)


def replace_outputs(folder: Path, staged: Path) -> None:
    """Put newer views of the same run in place, one by one."""
    check_not_held(folder)
    with filelock.FileLock(folder / WORK / "swap.lock"):
        for new in list(staged.iterdir()):
            if (old := folder / new.name).exists() and (kept := _kept_if_edited(old)):
                _move(old, kept)
            if new.name in _TABLES:
                (folder / WORK / f"{new.stem}.sha256").write_text(checksum(new))
            _move(new, old)


def finish_swap(folder: Path) -> None:
    """Do nothing unless `folder` is a run folder in which a swap has begun."""
    work = folder / WORK
    ready, arriving, previous = work / _READY, work / _ARRIVING, work / _PREVIOUS
    if not (ready.is_dir() or arriving.is_dir()):
        return
    with filelock.FileLock(work / "swap.lock"):
        if ready.is_dir():
            previous.mkdir(exist_ok=True)
            for old in (folder / name for name in OUTPUTS if (folder / name).exists()):
                _move(old, _kept_if_edited(old) or previous / old.name)
            ready.rename(arriving)
        if arriving.is_dir():
            shutil.rmtree(previous, ignore_errors=True)
            for new in list(arriving.iterdir()):
                _move(new, (folder if new.name in OUTPUTS else work) / new.name)
            arriving.rmdir()


def _kept_if_edited(old: Path) -> Path | None:
    if old.name not in _TABLES:
        return None
    found, written = checksum(old), old.parent / WORK / f"{old.stem}.sha256"
    if written.exists() and found == written.read_text():
        return None
    kept = old.with_stem(f"{old.stem}-edited-{found[:8]}")
    log.warning("%s was changed after it was written, so it is kept as %s.", old, kept)
    return kept


def _move(source: Path, destination: Path) -> None:
    try:
        source.replace(destination)
    except PermissionError:
        raise InputError(
            f"{source} cannot be replaced: it is open in another program, such as Excel, or is not yours. Close it, "
            "and run this again."
        ) from None
