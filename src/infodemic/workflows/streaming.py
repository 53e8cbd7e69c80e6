"""Scoring one input chunk by chunk, so that memory does not grow with it."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, compress, count, islice
from pathlib import Path
from typing import Protocol

import numpy as np
import polars as pl

from infodemic.detect.detector import SCORE_DIGITS, Detector, Scored, is_seen
from infodemic.detect.recent import Recent
from infodemic.progress import Advance, progress, step
from infodemic.records.cells import Column
from infodemic.records.posts import Posts
from infodemic.records.table import Table
from infodemic.sources.files.formats import STANDARD_STREAM
from infodemic.sources.files.writing import print_chunks, write_chunks
from infodemic.sources.reader import PostStream
from infodemic.text.repeats import post_key

UNREAD = "misinfo_unread"
"""The column that says why a post has no score."""
_KEYS_AT_ONCE = 256
"""It changes the speed and no result."""


class ChunkScorer(Protocol):
    """Scores chunks, here or several at once somewhere else."""

    @property
    def threshold(self) -> float: ...

    @property
    def seen(self) -> np.ndarray: ...

    def score_chunks(self, chunks: Iterable[list[str]], advance: Advance) -> Iterator[Scored]:
        """Yield each chunk's scores in order, and advance by the posts done."""


class Results:
    """Each row's score, flag and reason for having neither, in 11 bytes."""

    def __init__(self, rows: int, has_reasons: bool) -> None:
        self.scores, self.flags = np.zeros(rows), np.zeros(rows, dtype=bool)
        self.has_reasons = has_reasons
        """Whether the output has that column."""
        self.done = 0
        """How many rows are recorded, from the top."""
        self._reasons, self._codes = {"": 0}, np.zeros(rows, dtype=np.uint16)

    @property
    def unread(self) -> int:
        return int(np.count_nonzero(self._codes))

    def record(self, rows: slice, scored: Scored, threshold: float) -> None:
        self.scores[rows], self.flags[rows] = scored.scores, scored.scores >= threshold
        self.done = rows.stop
        if any(scored.reasons):
            self.has_reasons = True
            self._codes[rows] = [self._reasons.setdefault(reason, len(self._reasons)) for reason in scored.reasons]

    def added_to(self, table: Table, rows: slice) -> Table:
        reasons = pl.Series(list(self._reasons)).gather(self._codes[rows]) if self.has_reasons else None
        return with_columns(table, _score_columns(self.scores[rows], self.flags[rows], reasons))


class _Highest:
    """The `reading_list` of the chunks so far. Keys take time, so only a post that may enter it gets one."""

    def __init__(self, size: int, seen: np.ndarray) -> None:
        self.rows = np.zeros(0, dtype=np.int64)
        self._keys, self._size, self._seen = list[str](), size, seen

    def add(self, scores: np.ndarray, rows: slice, texts: list[str]) -> None:
        """`scores` has every row so far, and `texts` those of `rows`."""
        order, block = ranking(scores[rows]), max(self._size, _KEYS_AT_ONCE)
        for start in range(0, len(order), block):
            lowest = scores[self.rows].min() if len(self.rows) == self._size else -np.inf
            places = order[start : start + block]
            places = places[scores[rows][places] > lowest]
            if not len(places):
                return
            places = places[~is_seen([texts[place] for place in places], self._seen)]
            candidates = np.concatenate([self.rows, rows.start + places])
            keys = self._keys + [post_key(texts[place]) for place in places]
            kept = reading_list(scores[candidates], keys, self._size)
            self.rows, self._keys = candidates[kept], list(compress(keys, kept))


class _LateReason(Exception):
    """An output was begun without the column of reasons, and turns out to need it."""


def score_stream(
    scorer: ChunkScorer,
    posts: PostStream,
    out: Path | None,
    budget: int | None = None,
    always_reasons: bool = False,
) -> Results:
    """Score each row, and write the rows with their results to `out`.

    Rows are written as they are scored. But a budget's posts are known only at the end, and the need for a column of
    reasons may show late. The input is then read again.
    """
    results = Results(posts.rows, always_reasons or UNREAD in posts.outline.names)
    highest = _Highest(budget, scorer.seen) if budget else None
    is_restarting = False
    scoring = _scored_chunks(scorer, posts, results, until=lambda: is_restarting)
    first = list(islice(scoring, 1))
    chunks, is_whole = chain(first, scoring), not first or first[0][0].stop == posts.rows
    # A file can be begun again, and what is printed cannot.
    if out and not highest and (results.has_reasons or is_whole or out != Path(STANDARD_STREAM)):
        with suppress(_LateReason):
            _write(results, posts, chunks, out)
            return results
        is_restarting = True
        deque(chunks, maxlen=0)  # those that workers have begun
        _write(results, posts, _scored_chunks(scorer, posts, results), out)
        return results
    for rows, chunk in chunks:
        if highest:
            highest.add(results.scores, rows, chunk.texts)
    if highest:
        results.flags[:] = False
        results.flags[highest.rows] = True
    if out:
        _write(results, posts, posts.numbered(), out)
    return results


def _write(results: Results, posts: PostStream, chunks: Iterable[tuple[slice, Posts]], out: Path) -> None:
    has_reasons, size = results.has_reasons, len(posts.outline)
    reasons = ["a reason"] * size if has_reasons else None
    outline = with_columns(posts.outline, _score_columns(np.zeros(size), np.zeros(size, dtype=bool), reasons))

    def tables() -> Iterator[Table]:
        for rows, chunk in chunks:
            if results.has_reasons != has_reasons:
                raise _LateReason
            yield results.added_to(chunk.table, rows)

    if out == Path(STANDARD_STREAM):
        print_chunks(outline, tables(), posts.suffix)
    else:
        write_chunks(outline, tables(), out)


def _scored_chunks(
    scorer: ChunkScorer, posts: PostStream, results: Results, until: Callable[[], bool] = lambda: False
) -> Iterator[tuple[slice, Posts]]:
    """Yield each chunk once its results are recorded. None is scored twice, and none is begun once `until` holds."""
    numbered, under_way = posts.numbered(), deque[tuple[slice, Posts]]()
    for rows, chunk in numbered if results.done else ():
        yield rows, chunk
        if rows.stop == results.done:
            break

    def texts() -> Iterator[list[str]]:
        while not until() and (following := next(numbered, None)):
            under_way.append(following)
            yield following[1].texts

    with progress("Scoring", posts.rows, results.done) as advance:
        for scored in scorer.score_chunks(texts(), advance):
            results.record(under_way[0][0], scored, scorer.threshold)
            yield under_way.popleft()


@dataclass(frozen=True)
class InThisProcess:
    """A `ChunkScorer`. It may serve several files, and a post that comes again is not encoded again."""

    detector: Detector
    _recent: Recent = field(default_factory=Recent)

    @property
    def threshold(self) -> float:
        return self.detector.threshold

    @property
    def seen(self) -> np.ndarray:
        return self.detector.seen

    def scored(self, texts: list[str]) -> Scored:
        return self.detector.scored(texts, self._recent)

    def score_chunks(self, chunks: Iterable[list[str]], advance: Advance) -> Iterator[Scored]:
        for texts in chunks:
            with step(advance, len(texts)):
                scored = self.scored(texts)
            yield scored


def ranking(scores: np.ndarray) -> np.ndarray:
    """Row numbers from the highest score down, with the rows that have none last."""
    return np.argsort(-scores, kind="stable")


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


def _score_columns(
    scores: np.ndarray, flags: np.ndarray, reasons: Sequence[str] | pl.Series | None
) -> dict[str, Column]:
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
