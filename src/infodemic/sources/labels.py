"""From the words in a label column to 1 (misinformation), 0 (reliable) or None (unlabelled)."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from infodemic.errors import InputError, listing
from infodemic.sources.columns import MISINFO_FLAGS, RELIABLE_FLAGS, plain
from infodemic.sources.options import ReadOptions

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
CHANCE = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?)\s*(%?)")
_YES_NO = (("1", "0"), ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"))
YES = frozenset(yes for yes, _ in _YES_NO)
NO = frozenset(no for _, no in _YES_NO)


def spelling(value: str) -> str:
    """One form for a label in any case or spacing, and for 1 as a spreadsheet's 1.0."""
    value = unicodedata.normalize("NFKC", value).strip().casefold()
    if number := re.fullmatch(r"(-?\d+)(?:[.,]0*)?", value):
        return number[1]
    return re.sub(r"[\s_-]+", " ", value).strip(" .!") or value


def is_known(word: str, options: ReadOptions) -> bool:
    return spelling(word) in {*_WORDS, *map(spelling, (*options.misinfo_value, *options.reliable_value))}


def parse_labels(cells: Sequence[str], column: str, options: ReadOptions, origin: str) -> list[int | None]:
    values = [spelling(cell) for cell in cells]
    meanings = meanings_of([[value] for value in values], column, options, origin, {})
    return [meanings[value] for value in values]


def meanings_of(rows: list[list[str]], column: str, options: ReadOptions, origin: str, usual: Meanings) -> Meanings:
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


def parse_hints(cells: Sequence[str], column: str, options: ReadOptions, origin: str) -> list[float | None]:
    """Each cell is a chance of misinformation, or a label's word."""
    numbers = [CHANCE.fullmatch(cell.strip()) for cell in cells]
    words = ["" if number else cell for cell, number in zip(cells, numbers, strict=True)]
    hints: list[float | None] = [None if x is None else float(x) for x in parse_labels(words, column, options, origin)]
    for row, number in enumerate(numbers):
        if number and spelling(cells[row]) not in map(spelling, options.skip_value):
            hints[row] = chance = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
            if not 0 <= chance <= 1:
                raise InputError(
                    f"{origin}: expected chances from 0 to 1 in column {column!r}, but found {cells[row]!r} in data "
                    f"row {row + 1}. Rescale them, or write percentages with a % sign."
                )
    return hints


def _evident(found: set[str], column: str) -> Meanings:
    """The meanings that the words, or the column's name, make plain."""
    meanings = {value: _WORDS[value] for value in found if value in _WORDS}
    name = plain(column.rsplit(".", 1)[-1])
    if name in MISINFO_FLAGS | RELIABLE_FLAGS:
        yes = int(name in MISINFO_FLAGS)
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
