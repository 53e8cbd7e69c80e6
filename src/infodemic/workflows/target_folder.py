"""A folder as the target of `adapt`: an unzipped export, screenshots, or tables of posts."""

import logging
import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from infodemic.errors import InputError, NoRowsError, counted, listing
from infodemic.records.posts import Posts
from infodemic.sources import corpora
from infodemic.sources.files.folders import files_under, is_table, tables_in
from infodemic.sources.images.finding import SUFFIXES, export_in
from infodemic.sources.reader import Input, Reader, Use, each_input
from infodemic.store import posts
from infodemic.store.database import AMONG
from infodemic.store.run_folder import open_run
from infodemic.text.repeats import post_key

log = logging.getLogger(__name__)

_MASTODONS_OWN = ("actor.json", "bookmarks.json", "likes.json")
"""Beside the posts in its export."""


_ANSWERS = ("labels", "hints")


def read_target(target: Input, reader: Reader, out: Input, others: Mapping[str, Input]) -> list[Posts]:
    """`others` are the run's inputs, by role. A folder leaves out those, and the ones that `out` was given before,
    but for a file of posts with some labels or hints filled in."""
    if not ((folder := _place_of(target)) and os.path.isdir(folder)):  # noqa: PTH112 - it takes a name of any length
        return [reader.read(target, "target")]
    run, files = _place_of(out), list(files_under(folder))
    roles, undecided = _roles(others, run)
    tables = [path for path in files if is_table(path.name) and path.resolve() not in roles]
    answered = sorted(path for path in files if path.resolve() in undecided)
    export = export_in(folder)
    beside = [path.name for path in tables if path.parent == folder and path not in export]
    if export and (beside := [name for name in beside if name not in _MASTODONS_OWN]):
        raise InputError(
            f"{folder} holds both an export, {export[0].name!r}, and {listing(beside, 3)}. Give each file of posts "
            "its own --target, or move the others out."
        )
    named = any(roles.get(path.resolve()) == "target" for path in files)
    if export or not (tables or answered or named):
        return [reader.read(target, "target")]
    if run and run.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"--out {run} lies in the folder of posts, whose next run would read its queue. Move it out.")
    found = []
    for path in (folder / name for name in tables_in(folder) if (folder / name).resolve() not in roles):
        try:
            found.append(reader.read(path, "target"))
        except NoRowsError:  # partitioned exports often have an empty part
            log.warning("%s has no rows, and is left out.", path)
    for path in answered:
        if _holds_posts(path, roles[path.resolve()], reader, found, run):
            found.append(reader.read(path, "target"))
    images = sum(path.name.lower().endswith(SUFFIXES) for path in files)
    if images > max(len(tables), len(found)) and not any(one.image_place for one in found):
        return [reader.read(target, "target")]  # these may be screenshots, so it asks which are the posts
    if not (found or named):
        raise InputError(f"{folder}: expected files of posts, but they have no rows, or only labelled ones.")
    return found


def _holds_posts(path: Path, role: str, reader: Reader, found: list[Posts], run: Path | None) -> bool:
    """Tell a file of posts with some answers filled in from a sheet that copies the posts of other files."""
    file = Reader(reader.options, several=True).read(path, cast(Use, role))
    ids_of: dict[str, set[str]] = {}
    for one in found:
        for text, post_id in zip(one.texts, one.ids, strict=True):
            ids_of.setdefault(post_key(text), set()).add(post_id)

    def is_copy(key: str, post_id: str) -> bool:
        return key in ids_of and (not post_id or not ids_of[key].isdisjoint({post_id, ""}))

    keys = {row: post_key(text) for row, text in enumerate(file.texts) if text}
    own = [row for row, key in keys.items() if not is_copy(key, file.ids[row])]
    if all((file.labels or file.hints or [])[row] is not None for row in own):
        if own:
            its = counted(len(own), "post")
            log.warning("%s is taken for %s alone. To rank its %s too, give it a --target of its own.", path, role, its)
        return False
    shares_ids = not {post_id for one in found for post_id in one.ids if post_id}.isdisjoint(file.ids)
    if len(own) < len(keys) or shares_ids or _mostly_stored(set(keys.values()) - ids_of.keys(), run):
        raise InputError(
            f"{path} is given as {role} and lies among the posts, and only some of it is like the other posts. If it "
            "holds posts to rank, give it a --target of its own too. If not, move it out of the folder."
        )
    return True


def _mostly_stored(keys: set[str], run: Path | None) -> bool:
    query = f"SELECT DISTINCT key FROM posts WHERE key {AMONG}"
    stored = _from_store(run, lambda store: store.select(query, list(keys)))
    return 2 * len(stored) > len(keys)


def _roles(given: Mapping[str, Input], run: Path | None) -> tuple[dict[Path, str], set[Path]]:
    """Return the role of each file that a folder leaves out, and the labels and hints that are new to `run`.

    A workspace needs a file only once, so earlier roles last. Posts stay posts when they are labelled.
    """
    rows = _from_store(run, lambda store: store.select("SELECT path, role FROM imports ORDER BY id"))
    imports = [(Path(path), role) for path, role in rows]
    before = {Path(origin): "fact_checks" for origin in _from_store(run, posts.PostStore.origins)} | dict(imports)
    now = {
        place.resolve(): role
        for role, inputs in given.items()
        for one in each_input(inputs, may_be_posts=True)
        if (place := _place_of(one))
    }
    were_posts = {path for path, role in imports if role == "posts"}
    roles = {
        path: role for path, role in (before | now).items() if not (path in were_posts and role in ("posts", *_ANSWERS))
    }
    return roles, {path for path, role in now.items() if role in _ANSWERS and path not in before}


def _from_store(run: Path | None, read: Callable[[posts.PostStore], Collection[Any]]) -> Collection[Any]:
    if run and (run / posts.FILE).exists():
        with suppress(InputError), open_run(run).posts() as store:  # a folder that cannot be used is refused later
            return read(store)
    return []


def _place_of(given: Input) -> Path | None:
    is_path = isinstance(given, os.PathLike) or (isinstance(given, str) and given and not corpora.is_name(given))
    return Path(given).expanduser() if is_path else None
