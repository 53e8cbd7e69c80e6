"""Scoring one input chunk by chunk, so that memory does not grow with it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np
import polars as pl

from infodemic.io.reader import PostStream
from infodemic.io.stdin import STANDARD_STREAM
from infodemic.io.table import Table
from infodemic.io.writing import print_chunks, write_chunks
from infodemic.models.detector import SCORE_DIGITS, Detector
from infodemic.progress import progress, step


def score_stream(
    detector: Detector, posts: PostStream, out: Path | None, budget: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's score and flag, and write the rows with them to `out`."""
    scores, flags = np.zeros(posts.rows), np.zeros(posts.rows, dtype=bool)

    def scored() -> Iterator[Table]:
        with progress("Scoring", posts.rows) as advance:
            for rows, chunk in posts.numbered():
                with step(advance, len(chunk.texts)):
                    scores[rows] = detector.score_texts(chunk.texts)
                flags[rows] = scores[rows] >= detector.threshold
                yield with_scores(chunk.table, scores[rows], flags[rows])

    tables = scored()
    if out is None or budget:  # the highest N are known only at the end, so then the input is read again
        for _ in tables:
            pass
        flags[:] = flags_of(scores, detector.threshold, budget)
        tables = (with_scores(chunk.table, scores[rows], flags[rows]) for rows, chunk in posts.numbered())
    outline = with_scores(posts.outline, np.zeros(len(posts.outline)), np.zeros(len(posts.outline), dtype=bool))
    if out == Path(STANDARD_STREAM):
        print_chunks(outline, tables, posts.suffix)
    elif out:
        write_chunks(outline, tables, out)
    return scores, flags


def ranking(scores: np.ndarray) -> np.ndarray:
    """Row numbers from the highest score down, with the rows that have none last."""
    return np.argsort(-scores, kind="stable")


def flags_of(scores: np.ndarray, threshold: float, budget: int | None) -> np.ndarray:
    if budget is None:
        return scores >= threshold
    flags = np.zeros(len(scores), dtype=bool)
    flags[ranking(scores)[:budget]] = True
    return flags & ~np.isnan(scores)


def with_scores(table: Table, scores: np.ndarray, flags: np.ndarray) -> Table:
    """Scores that the table already has, such as another detector's, are kept as `misinfo_score_previous`."""
    score_column = pl.Series(scores.round(SCORE_DIGITS), nan_to_null=True)
    flag_column = pl.Series(flags).cast(pl.Int64).set(score_column.is_null(), None)
    for name, column in (("misinfo_score", score_column), ("misinfo_flag", flag_column)):
        previous = unused_name(f"{name}_previous", table.names)
        table = replace(table, names=[previous if own == name else own for own in table.names])
        table = table.with_column(name, column)
    return table


def unused_name(name: str, taken: list[str]) -> str:
    return next(one for one in chain([name], (f"{name}_{number}" for number in count(2))) if one not in taken)
