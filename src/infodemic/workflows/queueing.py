"""From a fitted detector to each post's score, flag and fact-check, and the list to read first."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from infodemic.asking.passing import passed_on
from infodemic.claims.matching import Match, match_posts
from infodemic.detect.detector import SCORE_DIGITS
from infodemic.detect.exporting.distilling import cascade_margins
from infodemic.detect.models.probe import Probe
from infodemic.encoders.defaults import choose_encoder, load_embedder
from infodemic.encoders.embedding import Embedder
from infodemic.errors import ModelError
from infodemic.records.fact_checks import FactCheck
from infodemic.settings import MethodSettings
from infodemic.store.pool import Pool
from infodemic.store.queue import Queue
from infodemic.store.recording import Scored
from infodemic.text.repeats import post_key
from infodemic.workflows.memory import Memory
from infodemic.workflows.running import Fitted
from infodemic.workflows.streaming import ranking, reading_list

log = logging.getLogger(__name__)

_LEAST_SCORE = 10.0**-SCORE_DIGITS
_POSTS_FOR_ONE_TO_READ = 10
"""The list to read first is a tenth of the different posts, as the docs promise, whatever the detector flags."""


@dataclass(frozen=True)
class Scoring:
    scored: Scored
    unread: list[str]
    """For each post, why the detector cannot read it, if it cannot."""
    embedder: Embedder | None
    """One that says which posts are alike."""
    how: str
    """How the scores were made, if the posts were too many for the encoder."""


def score_posts(memory: Memory, fitted: Fitted, settings: MethodSettings, budget: int | None) -> Scoring:
    detector, sample, texts = fitted.detector, fitted.task.target, memory.arrival.posts.texts
    known = dict(zip(sample, fitted.margins.tolist(), strict=True))
    margins, how = cascade_margins(detector, texts, known, len(sample) // 2, budget)
    scores = detector.calibration(margins)
    checks = [check for _, check in memory.fact_checks]
    embedder = _sentence_embedder(fitted, settings, bool(checks))
    matches = _matches(texts, scores, sample, checks, embedder) if checks and embedder else [None] * len(texts)
    flags = scores >= detector.threshold
    blind = _blind_scores(memory.pool, fitted)
    scored = Scored(scores.round(SCORE_DIGITS), flags, matches, memory.pooled, memory.pool, blind)
    unread = detector.unread(
        [text if np.isnan(score) else "" for text, score in zip(texts, scores.tolist(), strict=True)]
    )
    return Scoring(scored, unread, embedder, how if len(sample) < len(texts) else "")


def in_light_of_claims(queue: Queue, fitted: Fitted, budget: int | None) -> Queue:
    """Pass a model's answers on to their claims' other posts, and choose the posts to read first.

    Those have no label, and repeat no claim that the desk has decided.
    """
    detector, scores, flags = fitted.detector, queue.scores, queue.flags
    if trust := detector.card.details.get("hints", {}).get("trust"):
        margins = np.vectorize(detector.calibration.margin_of)(
            np.nan_to_num(scores).clip(_LEAST_SCORE, 1 - _LEAST_SCORE)
        )
        margins[np.isnan(scores)] = np.nan
        moved = passed_on(margins, queue.posts.texts, queue.claims, queue.stances, fitted.task.hints, trust)
        is_moved = (moved != margins) & np.isfinite(margins) & np.isnan(queue.labels)
        scores = np.where(is_moved, detector.calibration(moved).round(SCORE_DIGITS), scores)
        flags = np.where(is_moved, scores >= detector.threshold, flags)
    decided = {key for key, *said in zip(queue.keys, queue.verdicts, queue.inherited, strict=True) if any(said)}
    size = budget or max(1, len(set(queue.keys)) // _POSTS_FOR_ONE_TO_READ)
    read_first = reading_list(scores, queue.keys, size, decided)
    return replace(queue, scores=scores, flags=read_first if budget else flags, read_first=read_first)


def _blind_scores(pool: Pool, fitted: Fitted) -> np.ndarray:
    """Return the pool's scores in the order of the draw, with out-of-fold ones for the random labels' posts.

    A score that learned from its own label would make the share look surer than it is.
    """
    labels, held_out = fitted.task.labels, fitted.fit.held_out
    sample, unseen = labels.take(np.flatnonzero(labels.sampled)), dict[str, float]()
    if len(sample):
        if held_out is None or not np.array_equal(held_out.labels, sample.labels):
            return np.full(len(pool.texts), np.nan)
        unseen = dict(zip(map(post_key, sample.texts), held_out.scores.tolist(), strict=True))
    scores = fitted.detector.calibration(fitted.margins)
    of_text = dict(zip(fitted.task.target, np.nan_to_num(scores, nan=np.nanmean(scores)).tolist(), strict=True))
    return np.array([unseen.get(pool.keys[row], of_text[pool.texts[row]]) for row in pool.order], dtype=np.float32)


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
    """Past `--max-posts`, the top of the queue is read in full too, since it may repeat a claim in other words.

    A post that was not read takes the match of a copy that was.
    """
    top = (texts[row] for row in ranking(scores)[: len(sample) // 2])
    found = match_posts(texts, checks, embedder, sample=[*sample, *top])
    if len(sample) == len(texts):
        return found
    copies = {post_key(text): match for text, match in zip(texts, found, strict=True) if match}
    return [match or copies.get(post_key(text)) for text, match in zip(texts, found, strict=True)]
