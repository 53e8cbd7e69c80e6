"""Matching the rows of a labels file to target posts."""

import logging
from dataclasses import replace

from infodemic.data.cleaning import text_key
from infodemic.data.posts import Labelled, Posts
from infodemic.errors import InputError, listing

log = logging.getLogger(__name__)


def match_labels(labels: Posts, target: Posts) -> Labelled:
    """Give each label the text of the target post with its id, else its own text."""
    rows = [i for i, label in enumerate(labels.labels or []) if label is not None]
    ids = labels.ids or [""] * len(labels.texts)
    by_id: dict[str, set[str]] = {}
    for post_id, text in zip(target.ids or [], target.texts, strict=False):
        if post_id and text:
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
        if len(found) == 1 and (same_ids or not texts[i]):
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
    return replace(labels, texts=texts).labelled()
