"""The tables of posts in a folder."""

import logging
from collections.abc import Iterator
from pathlib import Path

from infodemic.errors import InputError, listing
from infodemic.files import LITTER
from infodemic.sources.files.formats import FORMATS, format_of

log = logging.getLogger(__name__)

_SELDOM_POSTS = {".txt", ".js"}
"""In a folder these are mostly notes, and the parts of X's archive that hold no posts."""


def tables_in(folder: Path) -> list[Path]:
    """Return their paths within it, and say which files are left out."""
    names = sorted(path.relative_to(folder) for path in files_under(folder))
    wanted = [name for name in names if is_table(name.name)]
    if not wanted:
        raise InputError(f"{folder}: expected files such as .parquet or .jsonl, but found {listing(names) or 'none'}.")
    if others := sorted(set(names) - set(wanted)):
        log.warning("%s: these are not tables of posts, and are left out: %s.", folder, listing(others))
    return wanted


def is_table(name: str) -> bool:
    return format_of(name) in set(FORMATS) - _SELDOM_POSTS


def files_under(folder: Path, seen: set[Path] | None = None) -> Iterator[Path]:
    """Links are followed, but no folder is entered twice."""
    seen = seen or {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "_")) or is_litter(path):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            seen.add(path.resolve())
            yield from files_under(path, seen)


def is_litter(path: Path) -> bool:
    """Excel and LibreOffice keep a lock file beside each file that they have open."""
    return path.name in LITTER or path.name.startswith(("~$", ".~lock."))
