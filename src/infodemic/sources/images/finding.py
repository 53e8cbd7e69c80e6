"""The files that posts name as their images. Nothing outside the posts' own folder or zip archive is opened."""

# ruff: noqa: PTH100, PTH113, PTH118 - a table may name a million files that are not there, and pathlib is slow

import os
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from infodemic.errors import InputError, listing
from infodemic.records.limits import MAX_IMAGE_BYTES
from infodemic.records.table import Table
from infodemic.sources.files.formats import READABLE
from infodemic.sources.files.packing import DAMAGE, PACKINGS, exported_posts, is_plainly_packed, may_hold_posts

SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".heic")
"""HEIC cannot be read. It is listed so that such a file is named in a note, and not passed over in silence."""
MISSING, OUTSIDE, HUGE, DAMAGED = "missing", "outside the posts' folder", "too large", "damaged or in an unknown format"

Opener = Callable[[], IO[bytes]]


class UnreadImage(Exception):
    """Its message is the reason."""


def export_in(folder: Path) -> list[Path]:
    """Return the files of posts in a folder that is an unzipped export."""
    files = {file: file.name for file in sorted(folder.iterdir()) if file.is_file() and not _is_hidden(file.name)}
    return exported_posts(files, lambda file: file.open("rb"))


def screenshots_in(place: Path) -> Table | None:
    """Return a row for each image in a folder, or in a zip archive that holds no table. Its name is its id."""
    if place.is_dir():
        names = [
            Path(parent, name).relative_to(place).as_posix() for parent, _, files in os.walk(place) for name in files
        ]
    elif _is_archive(place):
        try:
            with zipfile.ZipFile(place) as archive:
                names = archive.namelist()
        except DAMAGE:
            return None
    else:
        return None
    images = sorted(name for name in names if name.lower().endswith(SUFFIXES) and not _is_hidden(name))
    tables = sorted(name for name in names if may_hold_posts(PurePosixPath(name), (*READABLE, ".zip", *PACKINGS)))
    if not images or (tables and not place.is_dir()):
        return None
    if tables:
        raise InputError(
            f"{place} holds both images and {listing(tables, 3)}. If the posts are in such a file, give that file. "
            "If each image is a post, move the other files out."
        )
    return Table(["id", "image"], [images, images])


def image_place_of(path: Path | None) -> Path:
    """Images are in their posts' zip archive, or beside their file, or with no file in the working folder."""
    if path is None:
        return Path.cwd()
    return path if _is_archive(path) else path.parent


def has_attachments(chat: Path) -> bool:
    """Whether a chat may have been exported with its pictures. Telegram puts them in folders of their own."""
    beside = (path.name.lower() for path in chat.parent.iterdir())
    return _is_archive(chat) or any(name in ("photos", "files") or name.endswith(SUFFIXES) for name in beside)


def _is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


@contextmanager
def files_in(place: Path) -> Iterator[Callable[[str], Opener]]:
    """Yield a function that finds an image by its name in a folder or a zip archive, or raises `UnreadImage`."""
    if place.is_dir():
        yield partial(_in_folder, os.path.join(os.path.abspath(place), ""))
        return
    with zipfile.ZipFile(place) as archive:
        by_name = defaultdict(list)
        for file in archive.infolist():
            by_name[_parts(file.filename)[-1:]].append(file)
        yield partial(_in_archive, archive, by_name)


def content_of(opener: Opener) -> bytes:
    try:
        with opener() as stream:
            content = stream.read(MAX_IMAGE_BYTES + 1)
    except (OSError, NotImplementedError, *DAMAGE):
        raise UnreadImage(DAMAGED) from None
    if len(content) > MAX_IMAGE_BYTES:
        raise UnreadImage(HUGE)
    return content


def _in_folder(folder: str, name: str) -> Opener:
    """`folder` is absolute, and ends in a separator."""
    path = os.path.normpath(os.path.join(folder, name.replace("\\", "/")))
    # By its name first, since on Windows merely asking about a file on a network share would call that server.
    if not path.startswith(folder):
        raise UnreadImage(OUTSIDE)
    if not os.path.isfile(path):
        raise UnreadImage(MISSING)
    if not (real := Path(path).resolve()).is_relative_to(Path(folder).resolve()):
        raise UnreadImage(OUTSIDE)
    return lambda: real.open("rb")


def _in_archive(archive: zipfile.ZipFile, by_name: dict[tuple[str, ...], list[zipfile.ZipInfo]], name: str) -> Opener:
    """An export is often zipped with the folder around it, so a name need only end a file's."""
    parts = _parts(name)
    found = [f for f in by_name.get(parts[-1:], []) if _parts(f.filename)[-len(parts) :] == parts]
    if not found:
        raise UnreadImage(MISSING)
    if not is_plainly_packed(file := min(found, key=lambda file: len(_parts(file.filename)))):
        raise UnreadImage(DAMAGED)
    return partial(archive.open, file)


def _parts(name: str) -> tuple[str, ...]:
    """macOS stores a letter and its accent apart, and a table has them as one."""
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/")).parts


def _is_hidden(name: str) -> bool:
    """macOS puts a `._` file beside each that it zips."""
    return any(part.startswith(".") for part in PurePosixPath(name).parts)
