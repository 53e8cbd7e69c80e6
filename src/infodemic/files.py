"""Outputs that appear whole or not at all."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from infodemic.errors import InputError

LITTER = frozenset({".DS_Store", "Thumbs.db", "desktop.ini"})
"""What a file manager leaves in any folder that it shows."""


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a draft path, which takes the place of `path` if the block ends well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _new_draft(path)
    try:
        if path.exists():  # it may be private, and then so is its draft
            draft.touch(0o600)
        yield draft
        _flush(draft)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder, which takes the place of `path` if the block ends well."""
    path = path.resolve()
    if Path.cwd().is_relative_to(path):
        raise InputError(f"{path} is replaced as a whole, so it cannot hold the working folder. Name a new folder.")
    draft, previous = _new_draft(path), previous_folder(path)
    if previous.is_dir() and not path.exists():
        previous.rename(path)
    draft.mkdir(0o700 if path.exists() else 0o777, parents=True)
    try:
        yield draft
        for file in draft.rglob("*"):
            if file.is_file():
                _flush(file)
        if path.exists():
            shutil.copymode(path, draft)
            shutil.rmtree(previous, ignore_errors=True)
            path.rename(previous)
        draft.rename(path)
        shutil.rmtree(previous, ignore_errors=True)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def previous_folder(path: Path) -> Path:
    """Where the old folder lies if the process died between the two renames of `whole_folder`."""
    return path.with_name(f".{path.name}.previous")


def remove_drafts(folder: Path) -> None:
    """Delete what killed writers left. The caller must know that none is still at work."""
    for draft in folder.glob(".*.infodemic-draft"):
        _remove(draft)


def _new_draft(path: Path) -> Path:
    """Also delete the drafts of this same output whose writers have died."""
    stem = hashlib.sha256(os.fsencode(path.name)).hexdigest()[:8]
    for old in path.parent.glob(f".{stem}-*-*.infodemic-draft"):
        if (pid := old.name.split("-")[1]).isdecimal() and not psutil.pid_exists(int(pid)):
            _remove(old)
    return path.with_name(f".{stem}-{os.getpid()}-{uuid.uuid4().hex[:8]}.infodemic-draft")


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    with path.open("rb+") as stream:
        os.fsync(stream.fileno())
