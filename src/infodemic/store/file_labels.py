"""What the files of `--labels` and `--withdraw` change. Each label stays with its text and the file that gave it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from infodemic.errors import counted
from infodemic.records.judgements import VERDICTS, Answer
from infodemic.records.posts import Posts
from infodemic.store.labels import LabelChanges
from infodemic.store.recording import path_of
from infodemic.store.tally import Tally, file_of
from infodemic.text.repeats import post_key

log = logging.getLogger(__name__)

EARLIER_LABELS = "earlier labels"
"""Stands for the name of a version 1 folder's `--labels` file, where that is not known."""

_MOST_EMPTIED = 0.25
"""Of a file's labels, in one edit. Set by eye: it errs towards keeping labels, which `--withdraw` can still drop."""

_ByPost = dict[str, list[Answer]]


def label_changes(files: Sequence[Posts], history: Sequence[Answer], target: str) -> LabelChanges:
    """Each file's rows have their texts, and `sampled` marks those that measure the target.

    A file corrects and takes back only its own labels. Where two differ both are kept, and the later one stands.
    """
    tally, stored = Tally(history), _standing_files(history)
    given = tally.given
    number = max((answer.file for answer in history), default=0)
    rows_of = [_answers(file, target) for file in files]
    last_giver = {key: i for i, rows in enumerate(rows_of) for key in rows}
    added, withdrawn, superseded = list[Answer](), set[int](), set[str]()
    for i, (file, rows) in enumerate(zip(files, rows_of, strict=True)):
        blank = {post_key(text) for text in file.texts if text} - rows.keys() if file.path else set()
        earlier = [name for name, labels in stored.items() if _is_earlier_state(labels, file, rows, blank)]
        own: _ByPost = {}
        for name in earlier:
            for key, answers in stored.pop(name).items():
                own.setdefault(key, []).extend(answers)
        if not (file_number := max((recorded for recorded, _ in earlier), default=0)):
            file_number = number = number + 1

        for key, answers in rows.items():
            answers = [replace(one, file=file_number) for one in _on_their_own_day(answers, given.get(key, []))]
            is_overruled = key in superseded or _verdicts(given.get(key, [])) != _verdicts(answers)
            is_overruled &= last_giver[key] == i and key not in tally.answers
            if is_overruled or list(map(_content, answers)) != list(map(_content, own.get(key, []))):
                added += answers
                withdrawn.update(answer.id for answer in own.get(key, []))
                superseded.add(key)
        withdrawn.update(_emptied(file, blank, own, given, target))
    return LabelChanges(added, withdrawn)


def is_named(named: str, origin: str) -> bool:
    """Whether `--withdraw` means this path, or this name that has none. A bare name covers every file of that name."""
    file = Path(named).expanduser()
    return named in (origin, Path(origin).name) or origin in (file.name, str(file.resolve()))


def from_file(history: Sequence[Answer], named: str, posts: set[str]) -> list[Answer]:
    """Return what a file gave, withdrawn or not.

    `posts` has the keys of those that it labels, if it is still on disk. They tell which unnamed labels were its own.
    """
    labels = [answer for answer in history if answer.kind == "file"]
    origins = {origin for origin in {a.path or a.origin for a in labels} if is_named(named, origin)}
    own = [a for a in labels if (a.path or a.origin) in origins]
    unnamed, posts = [a for a in labels if a.origin == EARLIER_LABELS], posts | {answer.key for answer in own}
    return own + unnamed if _mostly_among({answer.key for answer in unnamed}, posts) else own


def drawn_for_others(history: Sequence[Answer], target: str) -> set[str]:
    """Return the keys of the posts in other targets' random samples."""
    return {a.key for a in history if (a.sampled or a.draw is not None) and a.target != target and not a.undone}


def _standing_files(history: Sequence[Answer]) -> dict[tuple[int, str], _ByPost]:
    files: dict[tuple[int, str], _ByPost] = {}
    for answer in history:
        if answer.kind == "file" and not answer.undone:
            files.setdefault(file_of(answer), {}).setdefault(answer.key, []).append(answer)
    return files


def _is_earlier_state(labels: _ByPost, file: Posts, rows: _ByPost, blank: set[str]) -> bool:
    """Whether these labels came from this very file.

    A colleague's copy of the sheet may be saved over it. That one leaves more of these rows empty than an edit would.
    """
    first = next(iter(labels.values()))[0]
    if first.origin == EARLIER_LABELS:
        return _mostly_among(set(labels), set(rows))
    if first.origin != file.name or (first.file and first.path != path_of(file)):
        return False
    return len(labels.keys() & blank) <= max(1, _MOST_EMPTIED * len(labels))


def _emptied(file: Posts, blank: set[str], own: _ByPost, given: _ByPost, target: str) -> list[int]:
    """Return the labels that the file takes back: only those that are known to have come from its very path.

    An empty cell on another day is only a post that nobody has looked at again.
    """
    gone = {key: [a.id for a in own.get(key, []) if a.path and a.target == target] for key in blank}
    if count := sum(map(bool, gone.values())):
        log.info("%s takes back %s, whose cells are now empty.", file.origin, counted(count, "label"))
    like_its_own = ((file.name, path_of(file), target), (file.name, "", target))
    kept = [key for key in blank if any((a.origin, a.path, a.target) in like_its_own for a in given.get(key, []))]
    if count := sum(not gone[key] for key in kept):
        log.warning(
            "%s leaves empty %s that a file of that name gave. It may be a colleague's copy, so they stay. To drop "
            "them, give it to both --withdraw and --labels.",
            *(file.origin, counted(count, "label")),
            extra={"for_editors": False},
        )
    return [number for numbers in gone.values() for number in numbers]


def _mostly_among(keys: set[str], others: set[str]) -> bool:
    return 2 * len(keys & others) > len(keys)


def _answers(file: Posts, target: str) -> _ByPost:
    found: _ByPost = {}
    blank = Answer("unsure", "", target=target, kind="file", origin=file.name, path=path_of(file))
    rows = zip(file.texts, file.ids, file.labels or [], file.sampled or [False] * len(file), strict=True)
    for text, post_id, label, sampled in rows:
        if text and label is not None:
            answer = replace(blank, verdict=VERDICTS[label], text=text, post_id=post_id, sampled=sampled)
            found.setdefault(answer.key, []).append(answer)
    return found


def _on_their_own_day(rows: list[Answer], stored: list[Answer]) -> list[Answer]:
    """Yesterday's file, given again today, still belongs to yesterday's posts and measures those."""
    if not stored or stored[0].target == rows[0].target or any(row.sampled for row in rows):
        return rows
    drawn = sum(answer.sampled for answer in stored)
    return [replace(row, target=stored[0].target, sampled=i < drawn) for i, row in enumerate(rows)]


def _verdicts(answers: list[Answer]) -> set[str]:
    return {answer.verdict for answer in answers}


def _content(answer: Answer) -> Answer:
    return replace(answer, id=0, time="", batch="")
