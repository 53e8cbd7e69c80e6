"""Finding the posts that the rows of a labels or hints file mean, and which of them are a random sample."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path

from infodemic.errors import InputError, listing
from infodemic.records.judgements import VERDICTS, Answer
from infodemic.records.posts import Posts
from infodemic.store.shares import SAME_POSTS
from infodemic.store.tally import file_of
from infodemic.text.repeats import post_key

log = logging.getLogger(__name__)

_MOST_LISTED = 12
_COMPARED_CHARACTERS, _LEAST_ALIKE = 300, 0.6
"""The ratio is the one that difflib's docs give for a close match."""
_PLATFORM_ID = 10
"""Characters. A shorter id may only count the rows of its own file. Set by eye."""
_MOST_DRAWN_BEFORE = 0.25
"""Two days' samples share their viral posts, but not this many of their different ones."""


class Rereading:
    """The text that is now read for posts whose labels were given under what an earlier release read."""

    def __init__(self, inputs: Sequence[Posts]) -> None:
        self._now: dict[str, set[tuple[str, str]]] = {}
        for posts in inputs:
            is_chat = "as_exported" in posts.table.names  # each line of a message was read as a post
            for whole, post_id, text in zip(posts.earlier_texts or [], posts.ids, posts.texts, strict=False):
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


@dataclass(frozen=True)
class DayIds:
    """What ids meant among the posts that were given together."""

    number: int
    date: str
    name: str
    texts: Mapping[str, set[str]]
    """By the id. A purged post's is empty."""

    def __str__(self) -> str:
        return f"{self.number} ({self.name}, {self.date})"


def texts_by_id(posts: Posts, wanted: Collection[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for post_id, text in zip(posts.ids, posts.texts, strict=True):
        if post_id and text and post_id in wanted:
            found.setdefault(post_id, set()).add(text)
    return found


def named_days(days: Sequence[DayIds], named: str) -> list[DayIds]:
    """Return the days that `--labels-day` may mean."""
    if found := [day for day in days if named == str(day.number) or named == day.date or Path(named).name == day.name]:
        return found
    raise InputError(f"--labels-day: expected the number, date or file of {_listed(days)}, but found {named!r}.")


def given_before(rows: Posts, history: Sequence[Answer]) -> dict[str, set[str]]:
    """If just these ids were given just these labels before, return the texts that they had then."""
    labels = {(rows.ids[i], VERDICTS[label]) for i, label in enumerate(rows.labels or []) if label is not None}
    files: dict[tuple[object, ...], list[Answer]] = {}
    for answer in history:
        if answer.kind == "file" and not answer.undone:
            files.setdefault((*file_of(answer), answer.target), []).append(answer)
    same = (answers for answers in files.values() if labels == {(a.post_id, a.verdict) for a in answers})
    return {answer.post_id: {answer.text} for answer in next(same, [])}


def with_texts(rows: Posts, today: Mapping[str, set[str]], days: Sequence[DayIds]) -> Posts:
    """Give each row its post's text. `today` has the target's texts by id, and `days` are those that the ids may mean.

    A row with a text keeps it, unless its id shows it to be a cut or garbled copy of a post in the target.
    """
    filled = [i for i, value in enumerate(rows.labels or rows.hints or []) if value is not None]
    ids, texts = rows.ids, list(rows.texts)
    # Two files often both count 1, 2, 3. Shared ids mean the same posts only if the texts mostly agree.
    agreements = [post_key(texts[i]) in map(post_key, today[ids[i]]) for i in filled if texts[i] and ids[i] in today]
    same_ids = 2 * sum(agreements) > len(agreements)
    worded = [ids[i] for i in filled if texts[i]]
    if worded and not any(agreements) and all(len(one) >= _PLATFORM_ID and one in today for one in worded):
        log.warning("%s has the posts' ids beside other texts, such as notes, so only its ids are used.", rows.origin)
        texts = [""] * len(texts)
    meant = _meanings({ids[i] for i in filled if not texts[i]}, days, rows.origin)
    for i, text in enumerate(texts):
        found = (today if text else meant).get(ids[i], set())
        if len(found) == 1 and (not text or (same_ids and _alike(text, *found))):
            (texts[i],) = found
    _report_lost([ids[i] for i in filled if not texts[i]], len(filled), rows.origin)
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
    is_elsewhere = sum(key in copies for key in keys) < SAME_POSTS * len(keys)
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


def _meanings(ids: set[str], days: Sequence[DayIds], origin: str) -> dict[str, set[str]]:
    """Return the text of each id, or refuse if the file fits several days on which its ids are different posts."""
    known = {post_id for day in days for post_id in ids & day.texts.keys()}
    fitting = [day for day in days if known <= day.texts.keys()] or days
    meant: dict[str, set[str]] = {}
    for day in fitting:
        if shared := sorted(post_id for post_id in known if len(day.texts.get(post_id, ())) > 1):
            raise InputError(
                f"{origin}: id {shared[0]!r} belongs to {len(day.texts[shared[0]])} different posts in {day.name}. "
                "Add a text column to that file, or name another --id-column."
            )
        for post_id, texts in day.texts.items():
            meant.setdefault(post_id, set()).update(texts)
    if reused := sorted(post_id for post_id in known if len(set(map(post_key, meant[post_id]))) > 1):
        raise InputError(
            f"{origin} has ids and no text, and its ids, such as {listing(reused, 3)}, are different posts on "
            f"different days: {_listed(fitting)}. Name its day, as in --labels-day {fitting[0].number}, or add a "
            "text column."
        )
    return {post_id: {min(texts)} for post_id, texts in meant.items() if len(set(map(post_key, texts))) == 1}


def _listed(days: Sequence[DayIds]) -> str:
    return ", ".join(map(str, days[-_MOST_LISTED:]))


def _report_lost(lost: list[str], filled: int, origin: str) -> None:
    if not filled:
        log.warning("%s: no row is filled in yet, so it adds nothing.", origin)
    elif len(lost) == filled:
        raise InputError(
            f"{origin}: the rows have no text, and none of their ids ({listing(lost, 3)}) is among the posts. Add a "
            "text column, or name the ids with --id-column."
        )
    elif lost:
        log.warning("%s: %d rows have no text and no id in the target: %s.", origin, len(lost), listing(lost, 5))


def _alike(text: str, other: str) -> bool:
    """Whether one could be the other after a spreadsheet or a person has cut or garbled it."""
    size = min(len(text), len(other), _COMPARED_CHARACTERS)
    return text == other or SequenceMatcher(None, text[:size], other[:size], autojunk=False).ratio() >= _LEAST_ALIKE
