"""From what a file or its labellers say of each post to 1 (misinformation), 0 (reliable) or None (unlabelled)."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from infodemic.errors import InputError, listing
from infodemic.records.arrays import as_column, as_labels, is_number
from infodemic.records.cells import as_text, cells, held_cells, is_filled, texts_of
from infodemic.records.table import Table
from infodemic.sources.columns import (
    FLAGS,
    LABEL,
    SAMPLED,
    Fields,
    chosen_columns,
    find_column,
    find_usual,
    plain,
    spelling,
)
from infodemic.sources.options import ReadOptions
from infodemic.sources.platforms import Export, exports_in
from infodemic.sources.platforms.layout import Answer, answers_in, records_of
from infodemic.sources.verdicts import LABEL_OF_VERDICT, usual_verdict

log = logging.getLogger(__name__)

Meanings = dict[str, int | None]

_MISINFO = (
    "fake", "fake news", "misinformation", "misinfo", "disinformation", "disinfo", "misleading", "hoax",
    "rumor", "rumour", "unreliable",
)  # fmt: skip
_RELIABLE = ("real", "real news", "reliable", "genuine", "accurate", "credible", "factual", "fine", "legit")
_WORDS: Meanings = (
    dict.fromkeys(_MISINFO, 1)
    | dict.fromkeys(_RELIABLE, 0)
    | {f"{negation}{word}": 0 for word in _MISINFO for negation in ("not ", "non ", "non", "no ")}
    | dict.fromkeys(("unsure", "na", "n/a", "#n/a", "nan", "null"))
)
_UNDECIDED = re.compile(
    r"^un(?:verif|prov|know|clear|certain|rated|label|confirm)|mix|half|part|other|maybe|none|disput"
)
_YES_NO = (("1", "0"), ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"))
YES = frozenset(yes for yes, _ in _YES_NO)
NO = frozenset(no for _, no in _YES_NO)


def find_labels(
    table: Table, fields: Fields, chosen: Sequence[str], options: ReadOptions, origin: str
) -> list[int | None] | None:
    for export in exports_in(fields):
        if (read := export.layout.answers) and not _is_overruled(export, fields, chosen):
            answers = list(map(read, records_of(table, export.place)))
            if any(row is not None for row in answers):
                log.info("%s: the labels are read as an export of %s.", origin, export)
                column = export.place + export.layout.reads.split()[0]
                return _voted([row or [] for row in answers], column, options, origin, export.layout.rates_claims)
    if (found := find_column(fields, LABEL, origin, chosen)) is None:
        return None
    name, values = fields[found]
    if name != "label":
        log.info("%s: the labels are read from column %r.", origin, name)
    of_word = cache(answers_in)
    rows = [of_word(cell) if isinstance(cell, str) else answers_in(cell) for cell in cells(values)]
    return _voted(rows, name, options, origin)


def _is_overruled(export: Export, fields: Fields, chosen: Sequence[str]) -> bool:
    """Whether the user has named another column, or has added one of their own to the tool's."""
    outermost = [(name, column) for name, column in fields if "." not in name]
    named = [fields[i] for i in chosen_columns([name for name, _ in fields], chosen)]
    others = named or [outermost[i] for i in find_usual(outermost, LABEL)]
    return any(not export.reads(name) and any(map(is_filled, held_cells(column))) for name, column in others)


def find_sampled(fields: Fields, origin: str) -> list[bool] | None:
    if (found := find_column(fields, SAMPLED, origin)) is None:
        return None
    name, values = fields[found][0], [spelling(cell) for cell in texts_of(fields[found][1])]
    if unknown := set(values) - YES - NO - {""}:
        raise InputError(f"{origin}: expected 1 or 0 in column {name!r}, but found {listing(sorted(unknown))}.")
    return [value in YES for value in values]


def labels_in_array(column: list[Any], rows: int, options: ReadOptions) -> list[int | None]:
    """1 and True are misinformation, as everywhere in the library, unless the caller says what a number means."""
    words = list(map(as_word, as_column(column, "labels", rows)))
    explained = set(map(spelling, (*options.misinfo_value, *options.reliable_value)))
    if any(isinstance(cell, str) for cell in column) or explained & set(map(spelling, words)):
        return parse_labels(words, "labels", options, "the labels given")
    skipped = set(map(spelling, options.skip_value))
    kept = [None if spelling(word) in skipped else cell for cell, word in zip(column, words, strict=True)]
    return [None if np.isnan(label) else int(label) for label in as_labels(kept, rows, "labels")]


def as_word(cell: Any) -> str:
    """True is 1, as in the rest of Python, and not a verdict on the post."""
    return as_text(float(cell) if is_number(cell) else cell)


def is_known(word: str, options: ReadOptions) -> bool:
    return spelling(word) in {*_WORDS, *map(spelling, (*options.misinfo_value, *options.reliable_value))}


def parse_labels(words: Sequence[str], column: str, options: ReadOptions, origin: str) -> list[int | None]:
    values = [spelling(word) for word in words]
    meanings = _meanings([[value] for value in values], column, options, origin, {})
    return [meanings[value] for value in values]


def _voted(
    rows: Sequence[list[Answer]], column: str, options: ReadOptions, origin: str, are_ratings: bool = False
) -> list[int | None]:
    """Give each row the label that most of its answers have."""
    distinct = {answer for row in rows for answer in row}
    if question := _question(distinct, options, origin):
        log.info("%s: the labels are the answers to %r.", origin, question)
        rows, column = [[answer for answer in row if answer.question == question] for row in rows], question
    spelt = {answer: spelling(answer.word) for answer in distinct}
    words = [list(map(spelt.__getitem__, row)) for row in rows]
    verdicts = {spelt[answer]: usual_verdict(answer.word) for answer in distinct if are_ratings}
    usual = {word: LABEL_OF_VERDICT[verdict] for word, verdict in verdicts.items() if verdict}
    meanings = _meanings(words, column, options, origin, usual)
    classes = list(meanings.values())

    def vote(answer: Answer, label: int | None) -> int | None:
        if label is None or not answer.rejected:
            return label
        return 1 - label if classes.count(label) == 1 else None  # a post that is not a hoax may still be misleading

    vote_of = {answer: vote(answer, meanings.get(word)) for answer, word in spelt.items()}
    votes = [list(map(vote_of.__getitem__, row)) for row in rows]
    if ties := sum(row.count(1) == row.count(0) > 0 for row in votes):
        log.warning("%s: rows whose labels disagree evenly, and so are not used: %s.", origin, f"{ties:,}")
    return [None if row.count(1) == row.count(0) else int(row.count(1) > row.count(0)) for row in votes]


def _question(answers: set[Answer], options: ReadOptions, origin: str) -> str:
    """Of a project's questions, return the one about misinformation. Empty if it has no name, or none can be told."""
    asked = {answer.question for answer in answers}
    if len(asked) == 1:
        return asked.pop()
    flags = {name for name in asked if plain(name) in FLAGS}
    known = {answer.question for answer in answers if is_known(answer.word, options)}
    found = (flags & known) or flags or {name for name in known if LABEL.rank(name) is not None} or known
    if len(found) > 1:
        raise InputError(
            f"{origin}: expected one question whose answers are labels, but found {listing(sorted(found))}. "
            "Export the project as CSV, and name one with --label-column."
        )
    return next(iter(found), "")


def _meanings(rows: list[list[str]], column: str, options: ReadOptions, origin: str, usual: Meanings) -> Meanings:
    """Say what each spelling in the rows means. `usual` has the meanings that words have in this kind of file."""
    values = [value for row in rows for value in row]
    skipped = {"", *map(spelling, options.skip_value)}
    counts = Counter(value for value in values if value not in skipped)
    given: Meanings = {spelling(value): 0 for value in options.reliable_value}
    if both := [value for value in options.misinfo_value if spelling(value) in given]:
        raise InputError(f"{listing(both)} is both a --misinfo-value and a --reliable-value. Choose one.")
    given |= {spelling(value): 1 for value in options.misinfo_value}

    meanings = _evident(set(counts), column) | usual
    meanings |= {value: label for value, label in given.items() if value in {*_WORDS, *usual} - YES - NO}
    if meanings.keys() >= counts.keys():
        # The options serve every file of a command, so they must not turn round one that is clear.
        if overruled := [value for value in counts if given.get(value, meanings[value]) != meanings[value]]:
            log.warning(
                "%s: column %r says what %s means, so it is read that way.",
                origin,
                column,
                listing(overruled),
            )
    else:
        meanings |= given
        for value, label in _implied(set(counts), meanings.keys(), given).items():
            log.info(
                "%s: the other label, %r, is read as %s.", origin, value, "misinformation" if label else "reliable"
            )
            meanings[value] = label
    if unknown := [value for value in counts if value not in meanings]:
        raise InputError(_explain(unknown, counts, rows, column, origin))
    if left_out := sum(bool(value) and meanings.get(value) is None for value in values):
        log.info("%s: rows marked as unsure, missing or skipped, and so not used: %s.", origin, f"{left_out:,}")
    return {value: None if value in skipped else meanings[value] for value in values}


def _evident(found: set[str], column: str) -> Meanings:
    """The meanings that the words, or the column's name, make plain."""
    meanings = {value: _WORDS[value] for value in found if value in _WORDS}
    if (yes := FLAGS.get(plain(column.rpartition(".")[2]))) is not None:
        return meanings | dict.fromkeys(YES, yes) | dict.fromkeys(NO, 1 - yes)
    # Beside "fake" alone, "true" can only be a verdict on the post; so can "false" beside "real".
    classes = set(meanings.values()) - {None}
    if classes == {1} and "false" not in found:
        meanings["true"] = 0
    if classes == {0} and "true" not in found:
        meanings["false"] = 1
    return meanings


def _implied(found: set[str], known: Iterable[str], given: Meanings) -> Meanings:
    """In a column of two values, naming one class names the other."""
    rest, classes = found.difference(known), set(given.values())
    if len(found) > 2 or len(rest) != 1 or len(classes) != 1 or not any(map(str.isalnum, "".join(rest))):
        return {}
    if _UNDECIDED.search(other := rest.pop()):
        return {}
    opposite = any({other, value} == set(pair) for value in given for pair in _YES_NO)
    return {other: int(classes == {0})} if opposite or found & given.keys() else {}


def _explain(unknown: list[str], counts: Counter[str], rows: list[list[str]], column: str, origin: str) -> str:
    if set(counts) <= YES | NO:
        return (
            f"{origin}: column {column!r} holds {listing(sorted(counts))}, and corpora differ on which means "
            "misinformation. Say which with --misinfo-value, or name the column 'is_misinfo'."
        )
    first = next(number for number, row in enumerate(rows, 1) if unknown[0] in row)
    return (
        f"{origin}: expected labels such as 'fake' and 'real' in column {column!r}, but found {listing(unknown, 40)} "
        f"(first in data row {first}). Say what each means with --misinfo-value, "
        "--reliable-value or --skip-value."
    )
