"""From a version 1 run folder, which held its last run's inputs in one JSON file, to the stores.

Each step can be taken again, and the JSON file goes last, so a kill at any point loses nothing.
"""

import html
import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.detect.bundle import MANIFEST
from infodemic.errors import InputError
from infodemic.records.judgements import VERDICTS, Answer
from infodemic.records.posts import Posts
from infodemic.sources.files.delimited import guard
from infodemic.sources.files.formats import read_table
from infodemic.sources.options import ReadOptions
from infodemic.store import recording
from infodemic.store.arrival import arrival_of
from infodemic.store.database import transaction
from infodemic.store.file_labels import EARLIER_LABELS
from infodemic.store.labels import LabelChanges, LabelStore
from infodemic.store.pool import Pool
from infodemic.store.posts import FILE, MIGRATED_DAY, PostStore
from infodemic.store.schema import POSTS
from infodemic.swapping import MODEL, QUEUE, REPORT, WORK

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
        LabelStore(folder).change(LabelChanges(_file_labels(given, pool, written, _labels_name(folder))), _TOKEN)
        with transaction(folder / FILE, POSTS, writing=True) as database:
            if not (store := PostStore(database)).select("SELECT 1 FROM runs WHERE token = ?", _TOKEN):
                _add_last_run(store, folder, pool, written.date().isoformat())
                recording.set_task(store, [source[:2] for source in sources], content["settings"])
    inputs.unlink(missing_ok=True)


def _file_labels(given: list[list[Any]], pool: Pool, written: datetime, name: str) -> list[Answer]:
    ids, time = dict(zip(pool.texts, pool.ids, strict=True)), written.isoformat(timespec="seconds")
    return [
        Answer(
            VERDICTS[label], text, ids.get(text, ""), pool.target, kind="file", origin=name, sampled=drawn, time=time
        )
        for text, label, drawn in zip(*given, strict=True)
    ]


def _labels_name(folder: Path) -> str:
    """Only the report has the name of the `--labels` file."""
    with suppress(OSError, ValueError):
        if named := re.search(r"<th>Labels</th><td>([^<,]+\.\w+)[<,]", (folder / REPORT).read_text(encoding="utf-8")):
            return html.unescape(named[1])
    return EARLIER_LABELS


def _add_last_run(store: PostStore, folder: Path, pool: Pool, date: str) -> None:
    method, figures, in_queue = "", {}, _queue_scores(folder / QUEUE)
    with suppress(OSError, ValueError):
        manifest = json.loads((folder / MODEL / MANIFEST).read_bytes())
        method, figures = manifest["card"]["method"], {"threshold": manifest["threshold"], "cut": None}
    arrival = arrival_of([Posts.of(pool.texts, origin=MIGRATED_DAY)], store)
    arrival.given.ids[:] = arrival.posts.ids[:] = pool.ids  # afterwards, so that a repeated row stays in the pool
    found = [in_queue.get(text) or in_queue.get(guard(text)) or (np.nan, False) for text in pool.texts]
    scores, flags = map(np.array, zip(*found, strict=True))
    # The queue's scores may have learned from the day's random labels, so they cannot narrow its share.
    rows, unknown = range(len(scores)), np.full(len(scores), np.nan)
    scored = recording.Scored(scores, flags, [None] * len(rows), rows, pool, unknown)
    recording.add_posts(store, recording.add_run(store, _TOKEN, method, figures), arrival, scored)
    store.select("UPDATE days SET date = ?", date)
    store.select("UPDATE targets SET first_date = ?1, date = ?1", date)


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
