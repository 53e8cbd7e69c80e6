"""The files that the page offers to download, made from the workspace as it is now."""

import json
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

import polars as pl

from infodemic.app.intake.uploads import Uploads
from infodemic.errors import InputError
from infodemic.records.table import Table
from infodemic.sources.files.writing import write_table
from infodemic.store.run_folder import Store
from infodemic.swapping import QUEUE
from infodemic.workflows.workspace import Workspace


def _write_frame(frame: pl.DataFrame, path: Path, if_empty: str) -> None:
    if frame.is_empty():
        raise InputError(if_empty)
    write_table(Table.from_frame(frame), path)


def _write_verdicts(workspace: Workspace, path: Path) -> None:
    if not (reviews := workspace.claim_reviews())["@graph"]:
        raise InputError("No claim has a verdict yet.")
    path.write_text(json.dumps(reviews, ensure_ascii=False, indent=2), encoding="utf-8")


DOWNLOADS: dict[str, Callable[[Workspace, Path], object]] = {
    "report.html": lambda workspace, path: workspace.report(path),
    "report-with-pseudonyms.html": lambda workspace, path: workspace.report(path, pseudonyms=True),
    "claims.csv": lambda workspace, path: _write_frame(workspace.claims(), path, "No claim has been found yet."),
    "queue.csv": lambda workspace, path: shutil.copyfile(workspace.path / QUEUE, path),
    "accounts.csv": lambda workspace, path: _write_frame(workspace.accounts(), path, "These posts name no authors."),
    "labels.csv": lambda workspace, path: _write_frame(workspace.labels(), path, "No post has a label yet."),
    "verdicts.jsonld": _write_verdicts,
}


def prepared(folder: Path, name: str) -> Path:
    """Write a download in a private folder of its own, which the caller deletes."""
    if not Store(folder).last_run(adapting=True):
        raise InputError("There is nothing to download before the first run.")
    path = Uploads(folder).scratch(uuid.uuid4().hex) / name
    try:
        DOWNLOADS[name](Workspace(folder), path)
    except BaseException:
        shutil.rmtree(path.parent)
        raise
    return path
