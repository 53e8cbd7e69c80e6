"""The public corpora: what is here, and getting the rest."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from infodemic.errors import InputError, listing
from infodemic.sources import corpora
from infodemic.sources.corpora.catalogue import CORPORA

log = logging.getLogger(__name__)

Folder = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Status:
    name: str
    credit: str
    terms: str
    splits: dict[str, tuple[int, int]]
    """Each split's posts, and how many are misinformation. Empty if the corpus is not here."""
    how_to_get: str


def available(data_dir: Folder = None) -> list[Status]:
    statuses = []
    for name, corpus in CORPORA.items():
        try:
            splits = corpora.read_splits(name, _path(data_dir))
        except InputError:
            splits = {}
        counts = {split: (len(rows), sum(row.is_misinfo for row in rows)) for split, rows in splits.items()}
        statuses.append(Status(name, corpus.credit, corpus.terms, counts, corpora.how_to_get(name, _path(data_dir))))
    return statuses


def load(name: str, data_dir: Folder = None) -> pl.DataFrame:
    """Return `liar`, `constraint:test` and so on, with the columns id, text and label."""
    _check_names([name.partition(":")[0].lower()])
    table = corpora.load(name, _path(data_dir))
    return pl.DataFrame(dict(zip(table.names, table.columns, strict=True)))


def fetch(names: str | Iterable[str] = (), data_dir: Folder = None) -> list[Path]:
    """Download the named corpora, or all that can be, and say how to get the others. Return their folders."""
    from infodemic.sources.corpora.fetching import download, known_files

    wanted = [name.lower() for name in ([names] if isinstance(names, str) else names)] or list(CORPORA)
    _check_names(wanted)
    root, folders = _path(data_dir), []
    for name in wanted:
        if CORPORA[name].url is None:
            log.warning("%s must be got by hand. %s.", name, corpora.how_to_get(name, root))
    for name in wanted:
        if url := (corpus := CORPORA[name]).url:
            folders.append(corpora.folder_of(name, root))
            download(url, known_files(name), folders[-1])
            log.info("%s (%s; terms: %s) is in %s", name, corpus.credit, corpus.terms, folders[-1])
    return folders


def _check_names(names: list[str]) -> None:
    if unknown := [name for name in names if name not in CORPORA]:
        raise InputError(f"Expected one of the corpora {listing(CORPORA)}, but found {listing(unknown)}.")


def _path(folder: Folder) -> Path | None:
    return None if folder is None else Path(folder)
