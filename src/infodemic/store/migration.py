"""From a version 1 run folder, which held its last run's inputs in one JSON file, to the stores.

Each step can be taken again, and the JSON file goes last, so a kill at any point loses nothing.
"""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.detect.bundle import MANIFEST
from infodemic.errors import InputError
from infodemic.sources.files.formats import read_table
from infodemic.sources.files.formulas import guard
from infodemic.sources.options import ReadOptions
from infodemic.store.days import MIGRATED_DAY
from infodemic.store.labels import Answer, LabelChanges, LabelStore
from infodemic.store.pool import Pool
from infodemic.store.posts import Day, PostStore
from infodemic.store.recording import NewRun, PostRow, record
from infodemic.store.tally import VERDICTS
from infodemic.swapping import MODEL, QUEUE, WORK

EARLIER_LABELS = "earlier labels"
"""Stands for the name of the last `--labels` file, which version 1 did not keep."""

_TOKEN = "version-1"


def migrate(folder: Path) -> None:
    inputs = folder / WORK / "inputs.json"
    try:
        written, content = datetime.fromtimestamp(inputs.stat().st_mtime, UTC), json.loads(inputs.read_bytes())
    except FileNotFoundError:
        return
    except ValueError:
        raise InputError(
            f"{inputs} is damaged. Put back a copy, or delete it: the review's answers are kept."
        ) from None
    if content:  # `train` wrote null
        pool = Pool(content["texts"], content["ids"])
        given, *sources = content["labelled"]
        LabelStore(folder).change(LabelChanges(_file_labels(given, pool, written)), _TOKEN)
        kept = {"sources": [source[:2] for source in sources], "settings": content["settings"]}
        record(PostStore(folder), _last_run(folder, pool, written, kept))
    inputs.unlink(missing_ok=True)


def _file_labels(given: list[list[Any]], pool: Pool, written: datetime) -> list[Answer]:
    ids, time = dict(zip(pool.texts, pool.ids, strict=True)), written.isoformat(timespec="seconds")
    return [
        Answer(
            0, time, "", VERDICTS[label], ids.get(text, ""), text, pool.target, None, False, "file", EARLIER_LABELS, s
        )
        for text, label, s in zip(*given, strict=True)
    ]


def _last_run(folder: Path, pool: Pool, written: datetime, kept: dict[str, Any]) -> NewRun:
    method, figures, scored = "", {}, _queue_scores(folder / QUEUE)
    with suppress(OSError, ValueError):
        manifest = json.loads((folder / MODEL / MANIFEST).read_bytes())
        method, figures = manifest["card"]["method"], {"threshold": manifest["threshold"], "cut": None}
    posts = [
        PostRow(text, post_id, True, *(scored.get(text) or scored.get(guard(text)) or (None, False)))
        for text, post_id in zip(pool.texts, pool.ids, strict=True)
    ]
    # The queue's scores may have learned from the day's random labels, so they cannot narrow its share.
    date, unknown = written.date().isoformat(), np.full(len(posts), np.nan)
    day = Day(1, pool.target, pool.target, date, MIGRATED_DAY, len(posts), 1, False, pool.drawn_keys, unknown)
    return NewRun(method, figures, day, posts, kept=kept, token=_TOKEN)


def _queue_scores(queue: Path) -> dict[Any, tuple[float, bool]]:
    """Map each cell to its row's score and flag, as the text column's name was not kept. It may be edited."""
    scored: dict[Any, tuple[float, bool]] = {}
    with suppress(OSError, ValueError):
        table = read_table(queue, ReadOptions())
        score, flag = table.names.index("misinfo_score"), table.names.index("misinfo_flag")
        for row in table.rows():
            if row[score]:
                scored |= dict.fromkeys(row, (float(row[score]), row[flag] == "1"))
    return scored
