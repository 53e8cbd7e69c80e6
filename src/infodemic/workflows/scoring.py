"""Using a detector: `load`, `score` and `evaluate`."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import polars as pl
from pydantic import Field

from infodemic.detect.bundle import holds_detector, locate
from infodemic.detect.detector import Detector
from infodemic.detect.evaluation.summary import Evaluation, summarise
from infodemic.errors import InputError
from infodemic.records.table import Table
from infodemic.settings import Device, Settings
from infodemic.sources.files.in_memory import frame_with, is_frame
from infodemic.sources.files.stdin import STANDARD_STREAM
from infodemic.sources.files.writing import check_writable
from infodemic.sources.options import ReadKeywords, ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.workflows.engines import Engine
from infodemic.workflows.streaming import score_stream, with_scores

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

    With `out`, also write the rows with those two columns.
    `budget` flags that many of the highest posts, in place of those above the detector's threshold.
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
        with where.scorer(model if isinstance(model, Detector) else Path(model)) as scorer:
            scores, flags = score_stream(scorer, stream, path, budget)
    if path:
        empty, place = int(np.isnan(scores).sum()), "" if path == Path(STANDARD_STREAM) else f" in {path}"
        rest = f" Rows with no text, and so no score: {empty:,}." if empty else ""
        log.info(
            "Marked %s of %s posts to read first%s.%s", f"{flags.sum():,}", f"{len(scores) - empty:,}", place, rest
        )
    return _frame_with_scores(posts, scores, flags) if is_frame(posts) else scores


def _frame_with_scores(frame: Any, scores: np.ndarray, flags: np.ndarray) -> Any:
    """The frame gains what a scored file gains."""
    names = list(map(str, frame.columns))
    scored = with_scores(Table(names, [[] for _ in names]), scores, flags)
    renamed = {old: new for old, new in zip(names, scored.names, strict=False) if old != new}
    added = pl.DataFrame(dict(zip(scored.names[len(names) :], scored.columns[len(names) :], strict=True)))
    result = frame_with(frame, renamed, added)
    return result if isinstance(result, pl.DataFrame) else result.astype({"misinfo_flag": "Int64"})


def evaluate(
    model: Detector | PathLike, posts: Input, *, device: str = "auto", **read_options: Unpack[ReadKeywords]
) -> Evaluation:
    """Measure a detector on labelled posts."""
    read = Reader(ReadOptions.parse(read_options, "evaluate")).read(posts, "labelled")
    labelled = read.labelled()
    if not len(labelled):
        raise InputError(f"{read.origin}: expected posts with labels, but no row has both. Fill in the label column.")
    detector = model if isinstance(model, Detector) else load(model, device)
    return summarise(
        labelled.labels,
        detector.score_texts(labelled.texts),
        detector.threshold,
        seen=detector.count_seen(labelled.texts),
        skipped=len(read.texts) - len(labelled),
    )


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
