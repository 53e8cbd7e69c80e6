"""Recognising a labels file of ids alone that was given before, since its ids may mean other posts today."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from infodemic.errors import InputError, listing
from infodemic.records.posts import Posts
from infodemic.store.label_matching import texts_by_id
from infodemic.store.labels import Answer
from infodemic.store.tally import LABELS
from infodemic.text.repeats import post_key

_LEAST_SAME = 0.8
"""Of each class's labels, for a file to be an earlier one, corrected. Chance gives the class's share."""
_LEAST_ALIKE = 0.75
"""Of the mean over the classes, for it to be in doubt. This is halfway from chance to a perfect match."""
_LEAST_OF_CLASS = 3
"""With fewer, two days' files often agree by chance."""


def with_stored_texts(labels: Posts, history: Sequence[Answer], target: Posts) -> Posts:
    """If the file was given before, its rows mean the posts that they meant then, whatever has those ids today.

    It is refused if it resembles a file for other posts, and has rows that could mean either day's.
    """
    ids, values = labels.ids or [], labels.labels or []
    rows = zip(ids, values, labels.texts, strict=False)
    bare = {post_id: value for post_id, value, text in rows if not text and value is not None}
    if not bare:
        return labels
    alike = [earlier for earlier in _files(history) if _is_alike(bare, earlier)]
    stored = {answer.post_id: answer.text for earlier in alike if _is_same(bare, earlier) for answer in earlier}

    today = texts_by_id(target, bare)
    shared = [answer for earlier in alike for answer in earlier if answer.post_id in today]
    reused = [answer for answer in shared if answer.key not in map(post_key, today[answer.post_id])]
    if reused and (doubtful := [post_id for post_id in today if post_id not in stored]):
        raise InputError(
            f"{labels.origin} has ids and no text, and resembles the earlier {reused[0].origin}, whose ids meant other "
            f"posts than they do in {target.origin}. So {listing(doubtful, 3)} could mean either day's. Add a text "
            "column, or give it with the posts that it was made for."
        )
    if shared and not reused:  # it was made for this target, whatever was run in between
        stored = {post_id: min(found) for post_id, found in today.items() if len(found) == 1} | stored
    return replace(labels, texts=[text or stored.get(i, "") for i, text in zip(ids, labels.texts, strict=True)])


def _files(history: Sequence[Answer]) -> Iterator[list[Answer]]:
    """Yield each earlier file's standing labels, or all of them if it was withdrawn."""
    files: dict[tuple[str, str], list[Answer]] = {}
    for answer in history:
        if answer.kind == "file":
            files.setdefault((answer.origin, answer.target), []).append(answer)
    return ([answer for answer in answers if not answer.undone] or answers for answers in files.values())


def _agreements(labels: dict[str, int], earlier: list[Answer]) -> list[list[bool]]:
    """For each class, whether the file still gives each of its earlier labels."""
    return [[labels.get(a.post_id) == label for a in earlier if a.verdict == name] for name, label in LABELS.items()]


def _is_alike(labels: dict[str, int], earlier: list[Answer]) -> bool:
    classes = _agreements(labels, earlier)
    is_telling = 2 * len(earlier) >= len(labels) or min(map(len, classes)) >= _LEAST_OF_CLASS
    return is_telling and fmean(fmean(same) for same in classes if same) >= _LEAST_ALIKE


def _is_same(labels: dict[str, int], earlier: list[Answer]) -> bool:
    classes = _agreements(labels, earlier)
    is_corrected = all(len(same) >= _LEAST_OF_CLASS and fmean(same) >= _LEAST_SAME for same in classes)
    return not earlier[0].undone and (is_corrected or all(map(all, classes)))
