"""Scoring one input chunk by chunk, so that memory does not grow with it."""

from collections import deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl

from infodemic.detect.detector import SCORE_DIGITS, Detector
from infodemic.progress import Advance, progress, step
from infodemic.records.cells import Column
from infodemic.records.table import Table
from infodemic.sources.files.stdin import STANDARD_STREAM
from infodemic.sources.files.writing import print_chunks, write_chunks
from infodemic.sources.reader import PostStream

UNREAD = "misinfo_unread"
"""The column that says why a post has no score."""


class ChunkScorer(Protocol):
    """Scores several chunks at once, somewhere else."""

    @property
    def threshold(self) -> float: ...

    def score_chunks(self, chunks: Iterable[list[str]], advance: Advance) -> Iterator[np.ndarray]:
        """Yield each chunk's scores in order, and advance by the posts done."""


def score_stream(
    detector: Detector | ChunkScorer, posts: PostStream, out: Path | None, budget: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's score and flag, and write the rows with them to `out`."""
    scores, flags = np.zeros(posts.rows), np.zeros(posts.rows, dtype=bool)

    def scored() -> Iterator[Table]:
        for rows, table, found in _scored_chunks(detector, posts):
            scores[rows], flags[rows] = found, found >= detector.threshold
            yield with_scores(table, scores[rows], flags[rows])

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


def _scored_chunks(detector: Detector | ChunkScorer, posts: PostStream) -> Iterator[tuple[slice, Table, np.ndarray]]:
    under_way = deque[tuple[slice, Table]]()

    def chunks() -> Iterator[list[str]]:
        for rows, chunk in posts.numbered():
            under_way.append((rows, chunk.table))
            yield chunk.texts

    with progress("Scoring", posts.rows) as advance:
        score_chunks = partial(_score_here, detector) if isinstance(detector, Detector) else detector.score_chunks
        for scores in score_chunks(chunks(), advance):
            yield *under_way.popleft(), scores


def _score_here(detector: Detector, chunks: Iterable[list[str]], advance: Advance) -> Iterator[np.ndarray]:
    for texts in chunks:
        with step(advance, len(texts)):
            scores = detector.score_texts(texts)
        yield scores


def ranking(scores: np.ndarray) -> np.ndarray:
    """Row numbers from the highest score down, with the rows that have none last."""
    return np.argsort(-scores, kind="stable")


def flags_of(scores: np.ndarray, threshold: float, budget: int | None) -> np.ndarray:
    if budget is None:
        return scores >= threshold
    flags = np.zeros(len(scores), dtype=bool)
    flags[ranking(scores)[:budget]] = True
    return flags & ~np.isnan(scores)


def reading_list(
    scores: np.ndarray, keys: Sequence[str], size: int, labelled: Container[str] = frozenset()
) -> np.ndarray:
    """Mark the highest row of each of the `size` highest different posts that have a score and no label yet.

    `keys` are the rows' `post_key`s, and `labelled` holds keys too.
    """
    row_of: dict[str, int] = {}
    for row in ranking(scores)[: np.count_nonzero(~np.isnan(scores))].tolist():
        if len(row_of) == size:
            break
        if keys[row] not in labelled:
            row_of.setdefault(keys[row], row)
    marked = np.zeros(len(scores), dtype=bool)
    marked[list(row_of.values())] = True
    return marked


def with_scores(table: Table, scores: np.ndarray, flags: np.ndarray, reasons: Sequence[str] | None = None) -> Table:
    """`reasons` are those of `Detector.unread`. They get a column only if there is one, or an old one to replace."""
    has_reasons = UNREAD in table.names or any(reasons or ())
    return with_columns(table, _score_columns(scores, flags, (reasons or [""] * len(scores)) if has_reasons else None))


def _score_columns(scores: np.ndarray, flags: np.ndarray, reasons: Sequence[str] | None) -> dict[str, Column]:
    score_column = pl.Series(scores.round(SCORE_DIGITS), nan_to_null=True)
    flag_column = pl.Series(flags).cast(pl.Int64).set(score_column.is_null(), None)
    columns: dict[str, Column] = {"misinfo_score": score_column, "misinfo_flag": flag_column}
    if reasons is not None:
        columns[UNREAD] = pl.Series(reasons, dtype=pl.String).replace("", None)
    return columns


def with_columns(table: Table, columns: Mapping[str, Column]) -> Table:
    """Add last columns. One of the user's own that has such a name is kept as NAME_previous."""
    for name, column in columns.items():
        previous = unused_name(f"{name}_previous", table.names)
        table = replace(table, names=[previous if own == name else own for own in table.names])
        table = table.with_column(name, column)
    return table


def unused_name(name: str, taken: list[str]) -> str:
    return next(one for one in chain([name], (f"{name}_{number}" for number in count(2))) if one not in taken)
