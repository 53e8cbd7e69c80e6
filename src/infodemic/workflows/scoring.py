"""Using a detector: `load`, `score` and `evaluate`."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl
from pydantic import Field

from infodemic.detect.bundle import holds_detector, locate
from infodemic.detect.detector import Detector, is_seen
from infodemic.detect.evaluation.summary import Evaluation, summarise
from infodemic.errors import InputError
from infodemic.garbage import seldom_collected
from infodemic.records.table import Table
from infodemic.settings import Device, Settings
from infodemic.sources.files.formats import STANDARD_STREAM
from infodemic.sources.files.in_memory import frame_with, is_frame
from infodemic.sources.files.writing import check_writable
from infodemic.sources.options import ReadKeywords, ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.workflows.engines import Engine
from infodemic.workflows.pictures import Pictures
from infodemic.workflows.streaming import Results, score_stream

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


class _Use(Settings):
    device: Device = "auto"
    budget: int | None = Field(None, ge=1)


def load(path: PathLike, device: str = "auto") -> Detector:
    """Open a run folder or its `model/`. It needs no network, and runs no code from the folder."""
    return Detector.load(path, _Use.parse({"device": device}, "load").device)


@seldom_collected()
def score(
    model: Detector | PathLike,
    posts: Input,
    out: PathLike | None = None,
    *,
    budget: int | None = None,
    input_format: str | None = None,
    engine: str = "local",
    ray_address: str | None = None,
    workers: int | None = None,
    device: str = "auto",
    **read_options: Unpack[ReadKeywords],
) -> "np.ndarray | pl.DataFrame | pd.DataFrame":
    """Return each row's score, or for a data frame a copy with `misinfo_score` and `misinfo_flag`.

    With `out`, also write the rows with those two columns. A post that the detector cannot read gets neither, and
    a third column, `misinfo_unread`, says why.
    `budget` flags one row for each of that many different posts: the highest that the detector has no label for.
    "-" is standard input or output; `input_format` is an extension that says what standard input holds.
    The `engine` "ray" shares the posts among `workers`, here or on the cluster at `ray_address`.
    """
    budget, where = check_budget(budget), Engine.checked(engine, ray_address, workers, device)
    if input_format and not (isinstance(posts, str) and posts == STANDARD_STREAM):
        raise InputError("--input-format describes standard input. A file's format is given by its extension.")
    if not isinstance(model, Detector):
        locate(Path(model).expanduser())  # a wrong path is refused before a long file is read
    reader, path = Reader(ReadOptions.parse(read_options, "score")), None if out is None else Path(out).expanduser()
    with reader.stream(posts, input_format) as stream:
        if path and path != Path(STANDARD_STREAM):
            check_output(stream.outline, path, reader.paths, stream.rows)
        stream = Pictures().added_to_stream(stream)
        with where.scorer(model if isinstance(model, Detector) else Path(model)) as scorer:
            results = score_stream(scorer, stream, path, budget)
    if path:
        unscored, place = int(np.isnan(results.scores).sum()), "" if path == Path(STANDARD_STREAM) else f" in {path}"
        empty = unscored - results.unread
        rest = f" Rows with no text, and so no score: {empty:,}." if empty else ""
        marked, scored = f"{results.flags.sum():,}", f"{stream.rows - unscored:,}"
        log.info("Marked %s of %s posts to read first%s.%s", marked, scored, place, rest)
    warn_of_unread(results.unread)
    return _frame_with(posts, results) if is_frame(posts) else results.scores


def warn_of_unread(posts: int) -> None:
    if posts:
        log.warning(
            "Posts in a language that this detector cannot read, and so with no score or flag: %s. To score them, "
            "make a detector from posts in that language.",
            f"{posts:,}",
        )


def _frame_with(frame: Any, results: Results) -> Any:
    """The frame gains what a scored file gains."""
    names = list(map(str, frame.columns))
    scored = results.added_to(Table(names, [[] for _ in names]), slice(None))
    renamed = {old: new for old, new in zip(names, scored.names, strict=False) if old != new}
    added = pl.DataFrame(dict(zip(scored.names[len(names) :], scored.columns[len(names) :], strict=True)))
    result = frame_with(frame, renamed, added)
    return result if isinstance(result, pl.DataFrame) else result.astype({"misinfo_flag": "Int64"})


@seldom_collected()
def evaluate(
    model: Detector | PathLike, posts: Input, *, device: str = "auto", **read_options: Unpack[ReadKeywords]
) -> Evaluation:
    """Measure a detector on the labelled posts that it did not learn from and can read."""
    read = Reader(ReadOptions.parse(read_options, "evaluate")).read(posts, "labelled")
    labelled = read.labelled()
    if not len(labelled):
        raise InputError(f"{read.origin}: expected posts with labels, but no row has both. Fill in the label column.")
    detector = model if isinstance(model, Detector) else load(model, device)
    new = labelled.take(np.flatnonzero(~is_seen(labelled.texts, detector.seen)))
    scores = detector.score_texts(new.texts)
    has_score = ~np.isnan(scores)
    seen, unread = len(labelled) - len(new), int(np.count_nonzero(~has_score))
    if not has_score.any():
        causes = [f"learned from {seen:,}" if seen else "", f"cannot read the language of {unread:,}" if unread else ""]
        raise InputError(
            f"{read.origin}: nothing is left to measure. Of its {len(labelled):,} labelled posts, the detector "
            f"{' and '.join(filter(None, causes))}. Give labelled posts that it has not seen, in a language it reads."
        )
    skipped = len(read.texts) - len(labelled)
    return summarise(new.labels[has_score], scores[has_score], detector.threshold, seen, skipped, unread)


def check_output(table: Table, path: Path, inputs: list[Path], rows: int = 0) -> None:
    if path.exists() and any(path.samefile(given) for given in inputs):
        raise InputError(f"{path} is an input, and writing to it would lose it. Choose another --out.")
    if (
        any(holds_detector(folder) for folder in path.resolve().parents[:2])
        and path.suffix == ".json"
        and path.exists()
    ):
        raise InputError(f"{path} is part of a detector. Choose another --out.")
    check_writable(table, path, rows)


def check_budget(budget: int | None) -> int | None:
    return _Use.parse({"budget": budget}, "score").budget
