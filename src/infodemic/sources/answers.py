"""From what one or several labellers said of a post to its one label."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from infodemic.errors import InputError, listing
from infodemic.records.cells import as_text, decoded
from infodemic.sources.columns import LABEL, MISINFO_FLAGS, RELIABLE_FLAGS, plain
from infodemic.sources.labels import Meanings, is_known, meanings_of, spelling
from infodemic.sources.options import ReadOptions

log = logging.getLogger(__name__)

_JOINT = re.compile(r"(?<=\w)#(?=[^\W\d])")
"""doccano's CSV joins a row's labels with this."""


@dataclass(frozen=True)
class Answer:
    word: str
    rejected: bool = False
    """The labeller was asked whether this label fits, and said no."""
    question: str = ""
    """A project may ask for a topic or a tone as well."""


def answers_in(cell: Any) -> list[Answer]:
    """A cell holds a label, or a list of them as doccano and Label Studio write it."""
    cell = decoded(cell)
    if isinstance(cell, dict) and "choices" in cell:
        cell = cell["choices"]
    words = map(as_text, cell) if isinstance(cell, list) else _JOINT.split(as_text(cell))
    return [Answer(word) for word in words if word.strip()]


def _question(answers: set[Answer], options: ReadOptions, origin: str) -> str:
    """Of a project's questions, return the one about misinformation. Empty if it has no name, or none can be told."""
    asked = {answer.question for answer in answers}
    if len(asked) == 1:
        return asked.pop()
    flags = {name for name in asked if plain(name) in MISINFO_FLAGS | RELIABLE_FLAGS}
    known = {answer.question for answer in answers if is_known(answer.word, options)}
    found = (flags & known) or flags or {name for name in known if LABEL.rank(name) is not None} or known
    if len(found) > 1:
        raise InputError(
            f"{origin}: expected one question whose answers are labels, but found {listing(sorted(found))}. "
            "Export the project as CSV, and name one with --label-column."
        )
    return next(iter(found), "")


def labels_from(
    rows: Sequence[list[Answer]],
    column: str,
    options: ReadOptions,
    origin: str,
    usual: Callable[[set[str]], Meanings] | None = None,
) -> list[int | None]:
    """Give each row the label that most of its answers have. `usual` knows more words than the reader does."""
    distinct = {answer for row in rows for answer in row}
    if question := _question(distinct, options, origin):
        log.info("%s: the labels are the answers to %r.", origin, question)
        rows, column = [[answer for answer in row if answer.question == question] for row in rows], question
    words = [[spelling(answer.word) for answer in row] for row in rows]
    meanings = meanings_of(words, column, options, origin, usual({a.word for a in distinct}) if usual else {})
    classes = list(meanings.values())

    def vote(answer: Answer, label: int | None) -> int | None:
        if label is None or not answer.rejected:
            return label
        return 1 - label if classes.count(label) == 1 else None  # a post that is not a hoax may still be misleading

    votes = [[vote(a, meanings[word]) for a, word in zip(*row, strict=True)] for row in zip(rows, words, strict=True)]
    if ties := sum(row.count(1) == row.count(0) > 0 for row in votes):
        log.warning("%s: rows whose labels disagree evenly, and so are not used: %s.", origin, f"{ties:,}")
    return [None if row.count(1) == row.count(0) else int(row.count(1) > row.count(0)) for row in votes]
