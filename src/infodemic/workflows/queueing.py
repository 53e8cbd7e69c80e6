"""From a fitted detector to what is said of every post: its score, its flag, its fact-check and its claim."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.claims.matching import Match, match_columns, match_posts
from infodemic.claims.records import Claims
from infodemic.claims.stream import Stream
from infodemic.detect.detector import SCORE_DIGITS
from infodemic.detect.exporting.bulk import cascade_margins
from infodemic.detect.models.probe import Probe
from infodemic.encoders.defaults import choose_encoder, load_embedder
from infodemic.encoders.embedding import Embedder
from infodemic.errors import ModelError
from infodemic.records.fact_checks import FactCheck
from infodemic.records.posts import Posts
from infodemic.records.table import Table
from infodemic.settings import MethodSettings
from infodemic.store.recording import PostRow
from infodemic.store.tally import LABELS, Tally
from infodemic.text.repeats import post_key
from infodemic.workflows.running import Fitted
from infodemic.workflows.streaming import flags_of, ranking, unused_name, with_scores

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Queue:
    posts: Posts
    rows: list[int]
    """The rows with text, which are the stream's."""
    stream: Stream
    flags: np.ndarray
    claims: Claims
    how: str
    """How the scores were made, if the posts were too many for the encoder."""

    def table(self) -> Table:
        """The target's rows, highest score first, and last those with no text."""
        scores = np.array(self._by_row(self.stream.scores.tolist()), dtype=float)
        table = with_scores(self.posts.table, scores, np.array(self._by_row(self.flags.tolist()), dtype=bool))
        matched = match_columns(self.stream.matches) if self.stream.matches else {}
        for name, column in {"claim_id": self.claims.ids, **matched}.items():
            previous = unused_name(f"{name}_previous", table.names)  # the user's own column of that name stays
            table = replace(table, names=[previous if own == name else own for own in table.names])
            table = table.with_column(name, self._by_row(column))
        return table.take(ranking(scores).tolist())

    def stored(self, pooled: set[int]) -> list[PostRow]:
        stream, nothing = self.stream, [None] * len(self.rows)
        dates = nothing if stream.dates is None else [date and date.isoformat() for date in stream.dates.tolist()]
        columns = (
            stream.texts,
            [self.posts.ids[row] if self.posts.ids else "" for row in self.rows],
            [row in pooled for row in self.rows],
            stream.scores.round(SCORE_DIGITS).tolist(),
            self.flags.tolist(),
            dates,
            nothing if stream.reach is None else stream.reach.tolist(),  # SQLite stores NaN as NULL
            [link or None for link in stream.links or nothing],
            [claim and str(claim) for claim in self.claims.ids],
            self.claims.disputes.tolist(),
            *zip(*map(_match_cells, stream.matches or nothing), strict=True),
        )
        return list(map(PostRow, *columns))

    def _by_row(self, values: Sequence[Any]) -> list[Any]:
        found = dict(zip(self.rows, values, strict=True))
        return [found.get(row) for row in range(len(self.posts.texts))]


def queue_of(
    posts: Posts,
    fitted: Fitted,
    settings: MethodSettings,
    budget: int | None,
    tally: Tally,
    checks: Sequence[FactCheck],
    claims_of: Callable[[Stream, Embedder | None], Claims],
) -> Queue:
    detector, sample = fitted.detector, fitted.task.target
    rows = [i for i, text in enumerate(posts.texts) if text]
    texts, margins = [posts.texts[i] for i in rows], dict(zip(sample, fitted.margins.tolist(), strict=True))
    row_margins, how = cascade_margins(detector, texts, margins, len(sample) // 2, budget)
    scores, embedder = detector.calibration(row_margins), _sentence_embedder(fitted, settings, bool(checks))
    labels = {key: LABELS[verdict] for key, verdict in tally.verdicts().items() if verdict in LABELS}
    stream = Stream(
        texts,
        scores,
        dates=None if posts.dates is None else posts.dates[rows],
        reach=None if posts.reach is None else posts.reach[rows],
        labels=np.array([labels.get(post_key(text), np.nan) for text in texts], dtype=float) if labels else None,
        matches=_matches(texts, scores, sample, checks, embedder) if checks and embedder else None,
        links=posts.links and [posts.links[i] for i in rows],
        reach_unit=posts.reach_unit,
    )
    claims = claims_of(stream, embedder)
    flags = flags_of(scores, detector.threshold, budget)
    return Queue(posts, rows, stream, flags, claims, how if len(sample) < len(rows) else "")


def _sentence_embedder(fitted: Fitted, settings: MethodSettings, is_needed: bool) -> Embedder | None:
    """A fine-tuned encoder tells the classes apart and little else, so it does not say which posts are alike."""
    if isinstance(fitted.fit.model, Probe):
        return fitted.fit.model.embedder
    named = getattr(settings, "encoder", None)
    local = named if named and Path(named).is_dir() else None
    if not is_needed and (fitted.fit.encoder or "local:").startswith("local:"):
        return None
    try:
        return load_embedder(choose_encoder(fitted.task.target, local), device=getattr(settings, "device", "auto"))
    except ModelError as error:  # not worth the loss of hours of fine-tuning
        log.warning("Claims are grouped by their words alone, and no fact-check is matched. %s", error)
        return None


def _matches(
    texts: list[str], scores: np.ndarray, sample: list[str], checks: Sequence[FactCheck], embedder: Embedder
) -> list[Match | None]:
    """Past `--max-posts`, the encoder has time for the sample and the top of the queue, and their copies."""
    chosen = sorted({*sample, *(texts[row] for row in ranking(scores)[: len(sample) // 2])})
    found = dict(zip(chosen, match_posts(chosen, checks, embedder), strict=True))
    copies = {post_key(text): match for text, match in found.items()}
    if unmatched := sum(post_key(text) not in copies for text in texts):
        log.warning("%s posts low in the queue were not compared with the fact-checks; `match` does.", f"{unmatched:,}")
    return [found.get(text, copies.get(post_key(text))) for text in texts]


def _match_cells(match: Match | None) -> tuple[str | None, ...]:
    if match is None:
        return (None,) * 4
    return match.fact_check.id, match.fact_check.claim, match.fact_check.url or None, match.stance
