"""Finding the posts that the rows of a labels or hints file mean, and which of them are a random sample."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from infodemic.errors import InputError, listing
from infodemic.records.posts import Posts
from infodemic.text.repeats import post_key

log = logging.getLogger(__name__)

_LEAST_IN_TARGET = 0.9
_MOST_DRAWN_BEFORE = 0.25
"""Two days' samples share their viral posts, but not this many of their different ones."""


class Rereading:
    """The text that is now read for posts whose labels were given under what an earlier release read."""

    def __init__(self, inputs: Sequence[Posts]) -> None:
        self._now: dict[str, set[tuple[str, str]]] = {}
        for posts in inputs:
            ids = posts.ids or [""] * len(posts.texts)
            is_chat = "as_exported" in posts.table.names  # each line of a message was read as a post
            for whole, post_id, text in zip(posts.earlier_texts or [], ids, posts.texts, strict=False):
                for before in whole.split("\n") if is_chat else [whole]:
                    if before and text:
                        self._now.setdefault(before, set()).add((post_id, text))
        for posts in inputs if self._now else []:
            for text in posts.texts:  # a label on what is a whole post today stays there
                self._now.pop(text, None)

    def __call__(self, post_id: str, text: str) -> str:
        """Different posts may have been read as one text, such as their music's title. Then only the id can tell."""
        rows = self._now.get(text, ())
        found = {now for own, now in rows if own == post_id or not (own and post_id)}
        return found.pop() if len(found) == 1 else text


def texts_by_id(posts: Posts, wanted: Collection[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for post_id, text in zip(posts.ids or [], posts.texts, strict=False):
        if post_id and text and post_id in wanted:
            found.setdefault(post_id, set()).add(text)
    return found


def with_texts(rows: Posts, target: Posts, earlier: Mapping[str, set[str]]) -> Posts:
    """Give each row the text of the target post with its id, else its own, else that of an earlier day's post.

    `earlier` has the texts that the ids had when they were last seen.
    """
    filled = [i for i, value in enumerate(rows.labels or rows.hints or []) if value is not None]
    ids, texts = rows.ids or [""] * len(rows.texts), list(rows.texts)
    by_id = texts_by_id(target, set(ids))

    # Two files often both count 1, 2, 3. Shared ids mean the same posts only if the texts mostly agree.
    agreements = [post_key(texts[i]) in map(post_key, by_id[ids[i]]) for i in filled if texts[i] and ids[i] in by_id]
    same_ids = 2 * sum(agreements) > len(agreements)
    _refuse_reused([ids[i] for i in filled if not texts[i]], by_id, earlier, rows.origin)
    for i in filled:
        found = by_id.get(ids[i]) or earlier.get(ids[i], set())
        if len(found) > 1 and not texts[i]:
            raise InputError(
                f"{rows.origin}: id {ids[i]!r} belongs to {len(found)} different posts in {target.origin}. "
                "Add a text column to that file, or name another --id-column."
            )
        if len(found) == 1 and (not texts[i] or (same_ids and _alike(texts[i], *found))):
            (texts[i],) = found
    _report_lost([ids[i] for i in filled if not texts[i]], len(filled), rows.origin, target.origin)
    return replace(rows, texts=texts)


def random_rows(labels: Posts, target: Posts, random: bool, drawn_before: Collection[str]) -> list[int]:
    """Return the rows that may measure this target. A `sampled` column comes before `random` (`--labels-random`).

    `drawn_before` has the keys of the posts in other targets' samples.
    """
    rows, marks = labels.labelled_rows(), labels.sampled or []
    sample = [i for i in rows if marks[i]] if any(marks) else rows if random else []
    if not sample:
        return []
    if random and len(sample) < len(rows):
        log.warning("%s has a sampled column, so only the rows that it marks count as random.", labels.origin)
    copies, keys = Counter(map(post_key, target.texts)), [post_key(labels.texts[i]) for i in sample]
    is_elsewhere = sum(key in copies for key in keys) < _LEAST_IN_TARGET * len(keys)
    if is_elsewhere or len(set(keys).intersection(drawn_before)) > _MOST_DRAWN_BEFORE * len(set(keys)):
        log.warning(
            "%s: the random sample was drawn from other posts than these, so it teaches but measures nothing here. "
            "Label a new one.",
            labels.origin,
        )
        return []
    drawn, once = Counter[str](), []
    for row, key in zip(sample, keys, strict=True):  # a row that was pasted twice was not drawn twice
        drawn[key] += 1
        if drawn[key] <= max(1, copies[key]):
            once.append(row)
    return once


def _refuse_reused(ids: list[str], now: Mapping[str, set[str]], earlier: Mapping[str, set[str]], origin: str) -> None:
    shared = [post_id for post_id in ids if post_id in now and post_id in earlier]
    if reused := [i for i in shared if set(map(post_key, now[i])).isdisjoint(map(post_key, earlier[i]))]:
        raise InputError(
            f"{origin} has ids and no text, and {listing(reused, 3)} meant other posts in the last run than they do "
            "now. Add a text column, or give it with the posts that it was made for. If those are the new ones, run "
            "once without it first."
        )


def _report_lost(lost: list[str], filled: int, origin: str, target: str) -> None:
    if not filled:
        log.warning("%s: no row is filled in yet, so it adds nothing.", origin)
    elif len(lost) == filled:
        raise InputError(
            f"{origin}: the rows have no text, and none of their ids ({listing(lost, 3)}) is in {target}. Add a text "
            "column, or name the ids with --id-column."
        )
    elif lost:
        log.warning("%s: %d rows have no text and no id in the target: %s.", origin, len(lost), listing(lost, 5))


def _alike(text: str, other: str) -> bool:
    """Whether one could be the other after a spreadsheet or a person has cut or garbled it."""
    size = min(len(text), len(other), 300)
    return text == other or SequenceMatcher(None, text[:size], other[:size], autojunk=False).ratio() >= 0.6
