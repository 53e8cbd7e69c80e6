"""Keeping the labels of `--labels` like answers: each stays with its text, and a corrected file replaces its values."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from infodemic.records.posts import Posts
from infodemic.sources.several import name_of
from infodemic.store.database import now
from infodemic.store.labels import Answer, LabelChanges
from infodemic.store.tally import VERDICTS, Tally
from infodemic.text.repeats import post_key

log = logging.getLogger(__name__)


def drawn_for_others(history: Sequence[Answer], target: str) -> set[str]:
    """Return the keys of the posts in other targets' random samples."""
    return {a.key for a in history if (a.sampled or a.draw is not None) and a.target != target and not a.undone}


def label_changes(files: Sequence[Posts], history: Sequence[Answer], target: str) -> LabelChanges:
    """Each file's rows have their texts, and `sampled` marks those that measure the target. The last file wins."""
    tally, wanted = Tally(history), dict[str, list[Answer]]()
    for file in files:
        answers = _answers(file, target)
        if differing := sum(
            _verdicts(wanted[key]) != _verdicts(answers[key]) for key in wanted.keys() & answers.keys()
        ):
            log.warning("%s labels %d posts otherwise than a file before it, and stands.", file.origin, differing)
        if overruled := sum(_verdicts(answers[k]) != {tally.verdict(k)} for k in tally.answers.keys() & answers.keys()):
            log.warning("%s differs from review on %d posts, and the review's answers stand.", file.origin, overruled)
        wanted |= answers

    added, replaced = [], set()
    for key, rows in wanted.items():
        stored = tally.given.get(key, [])
        rows = _on_their_own_day(rows, stored)
        if list(map(_content, rows)) != list(map(_content, stored)):
            added += rows
            replaced.add((rows[0].origin, key))
    emptied = {(name_of(file), text) for file in files for text in _unlabelled(file)}

    def is_withdrawn(answer: Answer) -> bool:
        # An empty cell on another day is only a post that nobody has looked at again.
        is_emptied = answer.target == target and (answer.origin, answer.text) in emptied and answer.key not in wanted
        return is_emptied or (answer.origin, answer.key) in replaced

    return LabelChanges(added, {a.id for a in history if a.kind == "file" and not a.undone and is_withdrawn(a)})


def from_files(history: Sequence[Answer], names: Collection[str]) -> set[int]:
    return {answer.id for answer in history if answer.kind == "file" and answer.origin in names and not answer.undone}


def _answers(file: Posts, target: str) -> dict[str, list[Answer]]:
    found: dict[str, list[Answer]] = {}
    time, name, n = now(), name_of(file), len(file.texts)
    rows = zip(file.texts, file.ids or [""] * n, file.labels or [], file.sampled or [False] * n, strict=True)
    for text, post_id, label, sampled in rows:
        if text and label is not None:
            answer = Answer(
                0, time, "", VERDICTS[label], post_id, text, target, kind="file", origin=name, sampled=sampled
            )
            found.setdefault(post_key(text), []).append(answer)
    return found


def _on_their_own_day(rows: list[Answer], stored: list[Answer]) -> list[Answer]:
    """Yesterday's file, given again today, still belongs to yesterday's posts and measures those."""
    if not stored or stored[0].target == rows[0].target or any(row.sampled for row in rows):
        return rows
    drawn = sum(answer.sampled for answer in stored)
    return [replace(row, target=stored[0].target, sampled=i < drawn) for i, row in enumerate(rows)]


def _unlabelled(file: Posts) -> list[str]:
    return [text for text, label in zip(file.texts, file.labels or [], strict=True) if label is None]


def _verdicts(answers: list[Answer]) -> set[str]:
    return {answer.verdict for answer in answers}


def _content(answer: Answer) -> Answer:
    return replace(answer, id=0, time="")
