"""A folder as the target of `adapt`: an unzipped export, screenshots, or tables of posts."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from infodemic.errors import InputError, NoRowsError, listing
from infodemic.records.posts import Posts
from infodemic.sources import corpora
from infodemic.sources.files.folders import files_under, is_table, tables_in
from infodemic.sources.images.finding import SUFFIXES, export_in
from infodemic.sources.reader import Input, Reader
from infodemic.store import posts
from infodemic.store.run_folder import open_run

log = logging.getLogger(__name__)

_MASTODONS_OWN = ("actor.json", "bookmarks.json", "likes.json")
"""Beside the posts in its export."""


def read_target(target: Input, reader: Reader, out: Input, others: Sequence[Input]) -> list[Posts]:
    """`others` are the run's other inputs. Those, and the ones that `out` was given before, hold no posts."""
    if not ((folder := _place_of(target)) and os.path.isdir(folder)):  # noqa: PTH112 - it takes a name of any length
        return [reader.read(target, "target")]
    run, files = _place_of(out), list(files_under(folder))
    taken = {place.resolve() for one in others if (place := _place_of(one))} | _given_before(run)
    tables = [path for path in files if is_table(path.name) and path.resolve() not in taken]
    export = export_in(folder)
    beside = [path.name for path in tables if path.parent == folder and path not in export]
    if export and (beside := [name for name in beside if name not in _MASTODONS_OWN]):
        raise InputError(
            f"{folder} holds both an export, {export[0].name!r}, and {listing(beside, 3)}. Give each file of posts "
            "its own --target, or move the others out."
        )
    if export or not tables:
        return [reader.read(target, "target")]
    if run and run.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"--out {run} lies in the folder of posts, whose next run would read its queue. Move it out.")
    found = []
    for path in (folder / name for name in tables_in(folder) if (folder / name).resolve() not in taken):
        try:
            found.append(reader.read(path, "target"))
        except NoRowsError:  # partitioned exports often have an empty part
            log.warning("%s has no rows, and is left out.", path)
    images = sum(path.name.lower().endswith(SUFFIXES) for path in files)
    if images > len(tables) and not any(one.image_place for one in found):
        return [reader.read(target, "target")]  # these may be screenshots, so it asks which are the posts
    if not found:
        raise InputError(f"{folder}: expected files of posts, but they have no rows.")
    return found


def _given_before(run: Path | None) -> set[Path]:
    """The files of labels, hints, fact-checks and older topics, which a workspace needs only once."""
    if run and (run / posts.FILE).exists():
        with suppress(InputError), open_run(run).posts() as store:  # a folder that cannot be used is refused later
            paths = {path for (path,) in store.select("SELECT path FROM imports WHERE role != 'posts'")}
            return set(map(Path, paths | store.origins()))
    return set()


def _place_of(given: Input) -> Path | None:
    is_path = isinstance(given, os.PathLike) or (isinstance(given, str) and given and not corpora.is_name(given))
    return Path(given).expanduser() if is_path else None
