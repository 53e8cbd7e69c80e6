"""A folder as the target of `adapt`: an unzipped export, screenshots, or tables of posts."""

import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import cast

from infodemic.errors import InputError, NoRowsError, counted, listing
from infodemic.records.posts import Posts
from infodemic.sources import corpora
from infodemic.sources.files.folders import files_under, is_table, tables_in
from infodemic.sources.images.finding import SUFFIXES, export_in
from infodemic.sources.reader import Input, Reader, Use, each_input
from infodemic.store import posts
from infodemic.store.run_folder import open_run
from infodemic.text.repeats import post_key

log = logging.getLogger(__name__)

_MASTODONS_OWN = ("actor.json", "bookmarks.json", "likes.json")
"""Beside the posts in its export."""


_ANSWERS = ("labels", "hints")


def read_target(target: Input, reader: Reader, out: Input, others: Mapping[str, Input]) -> list[Posts]:
    """`others` are the run's other inputs, by role. Those, and the ones that `out` was given before, hold no posts,
    but for a file of posts with some labels or hints filled in."""
    if not ((folder := _place_of(target)) and os.path.isdir(folder)):  # noqa: PTH112 - it takes a name of any length
        return [reader.read(target, "target")]
    run, files = _place_of(out), list(files_under(folder))
    roles = _roles(others, run)
    tables = [path for path in files if is_table(path.name) and path.resolve() not in roles]
    answered = {path: role for path in files if (role := roles.get(path.resolve())) in _ANSWERS}
    export = export_in(folder)
    beside = [path.name for path in tables if path.parent == folder and path not in export]
    if export and (beside := [name for name in beside if name not in _MASTODONS_OWN]):
        raise InputError(
            f"{folder} holds both an export, {export[0].name!r}, and {listing(beside, 3)}. Give each file of posts "
            "its own --target, or move the others out."
        )
    if export or not (tables or answered):
        return [reader.read(target, "target")]
    if run and run.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"--out {run} lies in the folder of posts, whose next run would read its queue. Move it out.")
    found = []
    for path in (folder / name for name in tables_in(folder) if (folder / name).resolve() not in roles):
        try:
            found.append(reader.read(path, "target"))
        except NoRowsError:  # partitioned exports often have an empty part
            log.warning("%s has no rows, and is left out.", path)
    images = sum(path.name.lower().endswith(SUFFIXES) for path in files)
    if images > len(tables) and not any(one.image_place for one in found):
        return [reader.read(target, "target")]  # these may be screenshots, so it asks which are the posts
    for path, role in sorted(answered.items()):
        if _adds_posts(path, role, reader, found):
            found.append(reader.read(path, "target"))
    if not found:
        raise InputError(f"{folder}: expected files of posts, but they have no rows, or only labelled ones.")
    return found


def _adds_posts(path: Path, role: str, reader: Reader, found: list[Posts]) -> bool:
    """Whether a file of labels or hints has posts that `found` lacks, and leaves some of them unanswered."""
    try:
        file = Reader(reader.options, several=True).read(path, cast(Use, role))
    except InputError:  # it was given on an earlier day, with options of its own
        log.warning("%s was given as %s, so it is not read for posts. To read it, give it to --target.", path, role)
        return False
    known = {post_key(text) for one in found for text in one.texts}
    rows = [row for row, text in enumerate(file.texts) if text and post_key(text) not in known]
    if any((file.labels or file.hints or [])[row] is None for row in rows):
        return True
    if rows:
        own = counted(len(rows), "post")
        log.warning("%s is taken for %s alone. To rank its %s too, give it to --target.", path, role, own)
    return False


def _roles(others: Mapping[str, Input], run: Path | None) -> dict[Path, str]:
    """What each file is given as, or was, since a workspace needs it only once. Posts stay posts, once labelled."""
    roles, were_posts = dict[Path, str](), set[Path]()
    if run and (run / posts.FILE).exists():
        with suppress(InputError), open_run(run).posts() as store:  # a folder that cannot be used is refused later
            imports = [(Path(path), role) for path, role in store.select("SELECT path, role FROM imports ORDER BY id")]
            roles = dict.fromkeys(map(Path, store.origins()), "fact-checks") | dict(imports)
            were_posts = {path for path, role in imports if role == "posts"}
    for role, given in others.items():
        roles |= {place.resolve(): role for one in each_input(given, may_be_posts=True) if (place := _place_of(one))}
    return {path: role for path, role in roles.items() if not (path in were_posts and role in ("posts", *_ANSWERS))}


def _place_of(given: Input) -> Path | None:
    is_path = isinstance(given, os.PathLike) or (isinstance(given, str) and given and not corpora.is_name(given))
    return Path(given).expanduser() if is_path else None
