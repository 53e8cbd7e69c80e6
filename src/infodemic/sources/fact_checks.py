"""Reading fact-checks, from a desk's spreadsheet or a published feed."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from infodemic.errors import InputError, NoRowsError, listing
from infodemic.records.cells import as_text, cells
from infodemic.records.fact_checks import FactCheck, Verdict
from infodemic.records.table import Table
from infodemic.sources.claim_review import published_checks
from infodemic.sources.columns import MISINFO_FLAGS, RELIABLE_FLAGS, chosen_columns, plain
from infodemic.sources.labels import parse_labels, spelling
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.sources.verdicts import usual_verdict, verdict_of
from infodemic.text.cleaning import whole_characters

log = logging.getLogger(__name__)

# The usual names of each column, best first, as patterns for a whole name without case, spaces or punctuation.
_CLAIM = ("claim(s|text|reviewed)?",)
_OTHER_CLAIM = (
    ".*claim(reviewed|checked)?",
    "text|statement|rumou?rs?|myths?|quote|alegação|afirmação|afirmación|affirmation|behauptung|texto",
    "content|post|tweet|message",
)
_TITLE = ("title|headline|título|titre|titel", ".*(title|headline)")
_ID = ("id", "(factcheck|check|claim)id|ref|reference")
_URL = (".*(check|review).*(url|link)", "url|link", "(article)?(url|link)s?|permalink")
_VERDICT = ("verdict|rating", ".*(verdict|textualrating|ratingalternatename)", "label|veracity|ruling|.*rating")
_FLAG = ("|".join(sorted(MISINFO_FLAGS | RELIABLE_FLAGS)),)
_OTHER_VERDICT = ("conclusion|result|finding|assessment|classification",)
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#]\S*", re.IGNORECASE)
_VERDICT_OF_LABEL: dict[int | None, Verdict] = {1: "debunked", 0: "confirmed", None: "neither"}

Cells = tuple[str, list[str]]
"""A column's name and its cells."""


def read_fact_checks(inputs: Sequence[Input], reader: Reader) -> list[FactCheck]:
    """A fact-check without an id gets its row number, after its file's name if there are several files."""
    checks = []
    for place, given in enumerate(inputs, 1):
        table, origin = reader.table(given, "the fact-checks given")
        if not len(table):
            raise NoRowsError(f"{origin}: expected fact-checks, but found no rows. Check that it is the right file.")
        rows = published_checks(table, reader.options, origin) or _spreadsheet_checks(table, reader.options, origin)
        prefix = f"{Path(given).name if isinstance(given, str | Path) else place}:" if len(inputs) > 1 else ""
        checks += _usable([replace(row, id=row.id or f"{prefix}{i}") for i, row in enumerate(rows, 1)], origin)
    return checks


def _usable(checks: list[FactCheck], origin: str) -> list[FactCheck]:
    kept = [check for check in checks if check.claim]
    if not kept:
        raise InputError(f"{origin}: expected claims, but every row's is empty. Name their column with --text-column.")
    if len(kept) < len(checks):
        log.warning("%s: fact-checks left out, because they have no claim: %s.", origin, f"{len(checks) - len(kept):,}")
    if refused := {check.url: None for check in kept if check.url and not _WEB_ADDRESS.fullmatch(check.url)}:
        log.warning(
            "%s: links left out, because they are not http or https addresses: %s.", origin, listing(refused, 3)
        )
    return [replace(check, url="") if check.url in refused else check for check in kept]


def _spreadsheet_checks(table: Table, options: ReadOptions, origin: str) -> list[FactCheck]:
    columns = [(name, list(map(_cell_text, cells(column)))) for name, column in table.fields()]
    # --text-column serves the posts too, so it does not outweigh a column that is called "claim".
    claims = _usual(columns, _CLAIM) or _column(columns, options.text_column, _OTHER_CLAIM + _TITLE)
    if claims is None:
        raise InputError(
            f"{origin}: expected fact-checks, with a column such as 'claim' or 'text', but found "
            f"{listing(table.names)}. Name it with --text-column."
        )
    others = [column for column in columns if column is not claims]
    ids = _column(others, options.id_column, _ID) or _index(others)
    ratings = _column(others, options.label_column, _VERDICT + _FLAG) or _of_verdicts(others)
    ratings = ratings or _usual(others, _OTHER_VERDICT)
    if ratings is None:
        log.info("%s: with no verdict column, every claim counts as debunked. --label-column names one.", origin)
    elif not re.fullmatch(_VERDICT[0], plain(ratings[0])):
        log.info("%s: the verdicts are read from column %r. --label-column names another.", origin, ratings[0])
    verdicts: list[Verdict] = _verdicts(ratings, options, origin) if ratings else ["debunked"] * len(table)

    def values(column: Cells | None) -> list[str]:
        return column[1] if column else [""] * len(table)

    titles, urls = _usual(others, _TITLE), _usual(others, _URL)
    whole_ids = [re.sub(r"^(\d+)\.0$", r"\1", cell) for cell in values(ids)]  # as a data frame with a gap writes them
    return list(map(FactCheck, whole_ids, values(claims), values(titles), values(urls), verdicts, values(ratings)))


def _cell_text(cell: Any) -> str:
    """A list of choices, as Airtable and Notion save one, is read by its first. An object's fields are columns."""
    if isinstance(cell, list):
        return _cell_text(cell[0]) if cell else ""
    return "" if isinstance(cell, dict) else whole_characters(as_text(cell).strip())


def _column(columns: list[Cells], chosen: Sequence[str], usual: Sequence[str]) -> Cells | None:
    """A column's number is meant for a file without usable names, and so comes last."""

    def first_of(choices: Sequence[str]) -> Cells | None:
        return next((columns[i] for i in chosen_columns([name for name, _ in columns], choices)), None)

    return first_of([name for name in chosen if not name.isdecimal()]) or _usual(columns, usual) or first_of(chosen)


def _usual(columns: list[Cells], patterns: Sequence[str]) -> Cells | None:
    found = [column for pattern in patterns for column in columns if re.fullmatch(pattern, plain(column[0]))]
    return max(found, key=lambda column: any(column[1]), default=None)


def _index(columns: list[Cells]) -> Cells | None:
    """pandas saves its index as a first column with no name."""
    return next((column for column in columns[:1] if not column[0] and len(set(column[1])) == len(column[1])), None)


def _of_verdicts(columns: list[Cells]) -> Cells | None:
    """Under any name, a column that mostly holds ratings is the verdict, or true claims would count as debunked."""
    for name, texts in columns:
        verdicts = [usual_verdict(cell[:200]) for cell in texts[:200] if cell]
        if "debunked" in verdicts and 2 * verdicts.count(None) < len(verdicts):
            return name, texts
    return None


def _verdicts(column: Cells, options: ReadOptions, origin: str) -> list[Verdict]:
    name, ratings = column
    if not any(ratings):
        raise InputError(
            f"{origin}: expected verdicts in column {name!r}, but it is empty. Fill it in, or delete it if every "
            "claim is debunked."
        )
    if _usual([column], _FLAG) or set(map(spelling, ratings)) <= {"0", "1", ""}:
        return [_VERDICT_OF_LABEL[label] for label in parse_labels(ratings, name, options, origin)]
    meanings = {rating: verdict_of(rating, options) for rating in dict.fromkeys(ratings)}
    if unknown := [rating for rating, verdict in meanings.items() if verdict is None]:
        raise InputError(
            f"{origin}: expected verdicts such as 'false', 'true' or 'unproven' in column {name!r}, but found "
            f"{listing(unknown, 40)} (first in data row {ratings.index(unknown[0]) + 1}). Say what each means with "
            "--misinfo-value, --reliable-value or --skip-value."
        )
    return [meanings[rating] or "neither" for rating in ratings]
