"""Using a detector: `load`, `score` and `evaluate`."""

import logging
import os
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from infodemic.data.options import ReadOptions
from infodemic.data.reader import Input, Reader
from infodemic.data.table import Table
from infodemic.data.writing import check_writable, write_table
from infodemic.errors import InputError
from infodemic.evaluation.summary import Evaluation, summarise
from infodemic.models.bundle import holds_detector
from infodemic.models.detector import SCORE_DIGITS, Detector
from infodemic.settings import Device, Settings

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
    device: str = "auto",
    **read_options: Any,
) -> np.ndarray:
    """Return each row's score. With `out`, also write the rows with `misinfo_score` and `misinfo_flag`.

    `budget` flags that many of the highest posts, in place of those above the detector's threshold.
    """
    budget = check_budget(budget)
    reader = Reader(ReadOptions.parse(read_options, "score"))
    read = reader.read(posts, "posts")
    path = None if out is None else Path(out).expanduser()
    if path:
        check_output(read.table, path, reader.paths)
    detector = model if isinstance(model, Detector) else load(model, device)
    scores = detector.score_texts(read.texts)
    if path:
        flags = flags_of(scores, detector.threshold, budget)
        write_table(with_scores(read.table, scores, flags), path)
        empty = int(np.isnan(scores).sum())
        rest = f" Rows with no text, and so no score: {empty:,}." if empty else ""
        log.info("Flagged %s of %s posts in %s.%s", f"{flags.sum():,}", f"{len(scores) - empty:,}", path, rest)
    return scores


def evaluate(model: Detector | PathLike, posts: Input, *, device: str = "auto", **read_options: Any) -> Evaluation:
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


def check_output(table: Table, path: Path, inputs: list[Path]) -> None:
    if path.exists() and any(path.samefile(given) for given in inputs):
        raise InputError(f"{path} is an input, and writing to it would lose it. Choose another --out.")
    if (
        any(holds_detector(folder) for folder in path.resolve().parents[:2])
        and path.suffix == ".json"
        and path.exists()
    ):
        raise InputError(f"{path} is part of a detector. Choose another --out.")
    check_writable(table, path)


def check_budget(budget: int | None) -> int | None:
    return _Use.parse({"budget": budget}, "score").budget


def ranking(scores: np.ndarray) -> np.ndarray:
    """Row numbers from the highest score down, with the rows that have none last."""
    return np.argsort(-scores, kind="stable")


def flags_of(scores: np.ndarray, threshold: float, budget: int | None) -> np.ndarray:
    if budget is None:
        return scores >= threshold
    return np.isin(np.arange(len(scores)), ranking(scores)[:budget]) & ~np.isnan(scores)


def with_scores(table: Table, scores: np.ndarray, flags: np.ndarray) -> Table:
    score_column = pl.Series(scores.round(SCORE_DIGITS), nan_to_null=True)
    flag_column = pl.Series(flags).cast(pl.Int64).set(score_column.is_null(), None)
    return table.with_column("misinfo_score", score_column).with_column("misinfo_flag", flag_column)
