"""Matching the rows of a labels file to target posts."""

import logging
from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from infodemic.errors import InputError, listing
from infodemic.io.posts import Posts
from infodemic.text.cleaning import text_key
from infodemic.text.labelled import Labelled

log = logging.getLogger(__name__)


def match_labels(labels: Posts, target: Posts, random: bool = False) -> Labelled:
    """Give each label the text of the target post with its id, else its own. `random` is `--labels-random`."""
    rows = [i for i, label in enumerate(labels.labels or []) if label is not None]
    ids = labels.ids or [""] * len(labels.texts)
    by_id: dict[str, set[str]] = {}
    wanted = set(ids)
    for post_id, text in zip(target.ids or [], target.texts, strict=False):
        if post_id and text and post_id in wanted:
            by_id.setdefault(post_id, set()).add(text)

    # Two files often both count 1, 2, 3. Shared ids mean the same posts only if the texts mostly agree.
    agreements = [
        text_key(labels.texts[i]) in map(text_key, by_id[ids[i]]) for i in rows if labels.texts[i] and ids[i] in by_id
    ]
    same_ids = 2 * sum(agreements) > len(agreements)

    texts = list(labels.texts)
    for i in rows:
        found = by_id.get(ids[i], set())
        if len(found) > 1 and not texts[i]:
            raise InputError(
                f"{labels.origin}: id {ids[i]!r} belongs to {len(found)} different posts in {target.origin}. "
                "Add a text column to the labels, or name another --id-column."
            )
        if len(found) == 1 and (not texts[i] or (same_ids and _alike(texts[i], *found))):
            (texts[i],) = found

    lost = [ids[i] for i in rows if not texts[i]]
    if lost and len(lost) == len(rows):
        raise InputError(
            f"{labels.origin}: the labels have no text, and none of their ids ({listing(lost, 3)}) is in "
            f"{target.origin}. Add a text column, or name the ids with --id-column."
        )
    if lost:
        log.warning(
            "%s: %d labels have no text and no id in the target: %s.",
            labels.origin,
            len(lost),
            listing(lost, 5),
        )
    if not rows:
        log.warning("%s: no label is filled in yet, so this run has none.", labels.origin)
    matched = replace(labels, texts=texts).labelled()
    return replace(matched, sampled=_random_rows(matched, labels, target, random))


def _alike(text: str, other: str) -> bool:
    """Whether one could be the other after a spreadsheet or a person has cut or garbled it."""
    size = min(len(text), len(other), 300)
    return SequenceMatcher(None, text[:size], other[:size], autojunk=False).ratio() >= 0.6


def _random_rows(matched: Labelled, labels: Posts, target: Posts, random: bool) -> np.ndarray:
    """Which rows may measure accuracy and prevalence. A `sampled` column comes before `--labels-random`."""
    marked = labels.sampled is not None and any(labels.sampled)
    sampled = matched.sampled.copy() if marked else np.full(len(matched), random)
    if not sampled.any():
        return sampled
    if marked and random and not sampled.all():
        log.warning("%s has a sampled column, so only the rows that it marks count as random.", labels.origin)
    copies, keys = Counter(map(text_key, target.texts)), [text_key(text) for text in matched.texts]
    if not random and np.mean([keys[i] in copies for i in np.flatnonzero(sampled)]) < 0.9:
        log.warning(
            "%s: the sampled rows were drawn from other posts, so they teach but measure nothing here. If they do "
            "stand for this target, add --labels-random.",
            labels.origin,
        )
        return np.zeros(len(matched), dtype=bool)
    drawn: Counter[str] = Counter()
    for i in np.flatnonzero(sampled):  # a row that was pasted twice was not drawn twice
        drawn[keys[i]] += 1
        sampled[i] = drawn[keys[i]] <= max(1, copies[keys[i]])
    return sampled
