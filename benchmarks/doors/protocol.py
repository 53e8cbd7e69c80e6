"""The cells: each door on each file that it makes sense for."""

import json
import os
import shutil
from contextlib import chdir
from functools import partial
from pathlib import Path

from benchmarks.context import Context
from benchmarks.doors import files
from benchmarks.doors.calls import DOORS, Door
from benchmarks.speed.materials import cold
from benchmarks.speed.meter import measure
from benchmarks.store import Cell, Row

_ROOT = Path(__file__).parents[2]


def inputs() -> dict[str, tuple[str, int]]:
    """Each file's title, kind and rows."""
    few, many, most = files.FEW, files.MANY, files.MOST
    return {
        f"{few:,} tweets": ("real", few),
        "long messages": ("messages", many),
        f"{many:,} tweets": ("real", many),
        f"{many:,} different": ("different", many),
        f"{most:,} with copies": ("real", most),
        f"{most:,} different": ("different", most),
    }


def cells(context: Context) -> list[Cell]:
    return [
        Cell({"door": name, "file": title, "encoder": context.encoder}, partial(_run, context, door, kind, count))
        for title, (kind, count) in inputs().items()
        for name, door in DOORS.items()
        if not ((kind, count) == ("different", files.MOST) and (door.encodes_all or door.is_cold))
        and not (count == files.MOST and name.startswith("`triage`"))  # it is `adapt` again
        and not (kind == "messages" and name == "`spread`")  # they have no authors
    ]


def _run(context: Context, door: Door, kind: str, count: int) -> Row:
    """In a copy of the files, with the embedding cache as the first `adapt` left it."""
    prepared = files.prepared(context, kind, count)
    with cold(context) as (folder, environment), chdir(folder):
        Path("out").mkdir()
        for entry in prepared.iterdir():
            if entry.name != "cache":
                Path(entry.name).symlink_to(entry)
        if not door.is_cold:
            shutil.copytree(prepared / "cache", "cache")
        if door.edits:
            shutil.copytree(prepared / "run", "out/run")
        paths = os.pathsep.join([str(_ROOT), *filter(None, [environment.get("PYTHONPATH")])])
        row: Row = measure(door.arguments, environment | {"PYTHONPATH": paths})
        return row | ({"pages": json.loads(seen.read_bytes())} if (seen := Path("out/visits.json")).exists() else {})
