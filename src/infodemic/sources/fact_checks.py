"""Reading fact-checks, from a desk's spreadsheet or a published feed: ClaimReview, or Google's Fact Check export."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from infodemic.errors import InputError, NoRowsError, listing
from infodemic.records.cells import Column, as_text, cells, held_cells
from infodemic.records.fact_checks import FactCheck, Verdict
from infodemic.records.table import Table
from infodemic.sources.columns import FLAGS, Fields, chosen_columns, holds_words, plain, spelling
from infodemic.sources.details import as_id
from infodemic.sources.labels import parse_labels
from infodemic.sources.options import ReadOptions
from infodemic.sources.platforms import exports_in, x
from infodemic.sources.reader import Input, Reader
from infodemic.sources.verdicts import LABEL_OF_VERDICT, usual_verdict, verdict_of
from infodemic.text.cleaning import whole_characters
from infodemic.text.links import WEB_ADDRESS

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
_VERDICT = (
    "verdict|rating",
    ".*(verdict|textualrating|alternatename|alternativename)",
    "label|veracity|ruling|.*rating",
)
_FLAG = ("|".join(FLAGS),)
_OTHER_VERDICT = ("conclusion|result|finding|assessment|classification",)
_OF_ANOTHER = re.compile(
    r".*(author|publisher|claimant|speaker|appearance|image|logo|thumbnail).*|(itemreviewed|creativework).*(url|link)"
    r"|.*(best|worst)rating"
)
"""The names of columns that describe a writer, the rumour's source or the rating's scale, and not the fact-check."""
_SAMPLED_ROWS, _LONGEST_RATING = 200, 200
"""Enough to tell whether a column holds ratings. Set by eye."""
_VERDICT_OF_LABEL = {label: verdict for verdict, label in LABEL_OF_VERDICT.items()}
_SAY_WHAT = "Say what each means with --misinfo-value, --reliable-value or --skip-value."

Field = tuple[str, Column]
Json = dict[str, Any]
Review = tuple[Json, str, Verdict | None]
"""With its rating in words, and what that means."""


def read_fact_checks(inputs: Sequence[Input], reader: Reader) -> list[FactCheck]:
    """A fact-check without an id gets its row number, after its file's name if there are several files."""
    checks = []
    for place, given in enumerate(inputs, 1):
        table, origin = reader.table(given, "the fact-checks given")
        if not len(table):
            raise NoRowsError(f"{origin}: expected fact-checks, but found no rows. Check that it is the right file.")
        rows = _published_checks(table, reader.options, origin) or _spreadsheet_checks(table, reader.options, origin)
        prefix = f"{Path(given).name if isinstance(given, str | Path) else place}:" if len(inputs) > 1 else ""
        checks += _usable([replace(row, id=row.id or f"{prefix}{i}") for i, row in enumerate(rows, 1)], origin)
    return checks


def _usable(checks: list[FactCheck], origin: str) -> list[FactCheck]:
    kept = [check for check in checks if check.claim]
    if not kept:
        raise InputError(f"{origin}: expected claims, but every row's is empty. Name their column with --text-column.")
    if len(kept) < len(checks):
        log.warning("%s: fact-checks left out, because they have no claim: %s.", origin, f"{len(checks) - len(kept):,}")
    if refused := {check.url: None for check in kept if check.url and not WEB_ADDRESS.fullmatch(check.url)}:
        log.warning(
            "%s: links left out, because they are not http or https addresses: %s.", origin, listing(refused, 3)
        )
    return [replace(check, url="") if check.url in refused else check for check in kept]


def _spreadsheet_checks(table: Table, options: ReadOptions, origin: str) -> list[FactCheck]:
    columns = table.fields()
    # --text-column serves the posts too, so it does not outweigh a column that is called "claim".
    claims = _usual(columns, _CLAIM) or _column(columns, options.text_column, _OTHER_CLAIM + _TITLE)
    are_notes = any(export.layout is x.COMMUNITY_NOTES for export in exports_in(columns))
    if are_notes and (claims is None or plain(claims[0]) == "summary"):
        raise InputError(
            f"{origin} holds no claims. A Community Note's summary is the answer to a post, and the post's text is not "
            "in the file. Add that text in a column named 'claim'."
        )
    if claims is None:
        raise InputError(
            f"{origin}: expected fact-checks, with a column such as 'claim' or 'text', but found "
            f"{listing(table.names)}. Name it with --text-column."
        )
    others = [column for column in columns if column is not claims]
    ids = _column(others, options.id_column, _ID) or _index(others)
    ratings = _ratings(others, options)
    if ratings is None:
        log.info("%s: with no verdict column, every claim counts as debunked. --label-column names one.", origin)
    elif not re.fullmatch(_VERDICT[0], plain(ratings[0])):
        log.info("%s: the verdicts are read from column %r. --label-column names another.", origin, ratings[0])
    is_feed = plain(claims[0]).endswith("claimreviewed")
    verdicts: list[Verdict] = _verdicts(ratings, is_feed, options, origin) if ratings else ["debunked"] * len(table)

    def values(column: Field | None) -> list[str]:
        return _texts(column[1]) if column else [""] * len(table)

    titles, urls = values(_usual(others, _TITLE)), values(_usual(others, _URL, WEB_ADDRESS.fullmatch))
    return list(map(FactCheck, map(as_id, values(ids)), values(claims), titles, urls, verdicts, values(ratings)))


def _column(columns: Fields, chosen: Sequence[str], usual: Sequence[str]) -> Field | None:
    """A column's number is meant for a file without usable names, and so comes last."""

    def first_of(choices: Sequence[str]) -> Field | None:
        return next((columns[i] for i in chosen_columns([name for name, _ in columns], choices)), None)

    return first_of([name for name in chosen if not name.isdecimal()]) or _usual(columns, usual) or first_of(chosen)


def _usual(columns: Fields, patterns: Sequence[str], fits: Callable[[str], Any] = bool) -> Field | None:
    """Of the columns with these names, take the first that has a cell that fits, or else the first."""
    own = [column for column in columns if not _OF_ANOTHER.fullmatch(plain(column[0]))]
    found = [column for pattern in patterns for column in own if re.fullmatch(pattern, plain(column[0]))]
    return max(found, key=lambda column: any(map(fits, map(_text, held_cells(column[1])))), default=None)


def _index(columns: Fields) -> Field | None:
    """pandas saves its index as a first column with no name."""
    return next(
        (column for column in columns[:1] if not column[0] and len(set(_texts(column[1]))) == len(column[1])), None
    )


def _ratings(columns: Fields, options: ReadOptions) -> Field | None:
    """Under any name, a column that mostly holds ratings is the verdict, or true claims would count as debunked."""
    named = _column(columns, options.label_column, _VERDICT + _FLAG)
    is_scale = (
        named and not holds_words(named[1]) and not _is_binary(_texts(named[1]))
    )  # which end is true, it does not say
    if named and (not is_scale or chosen_columns([named[0]], options.label_column)):
        return named
    for name, column in columns:
        texts = _texts(column[:_SAMPLED_ROWS])
        verdicts = [usual_verdict(cell[:_LONGEST_RATING]) for cell in texts if cell]
        is_flag = named and set(map(spelling, texts)) <= {"true", "false", ""}
        if "debunked" in verdicts and 2 * verdicts.count(None) < len(verdicts) and not is_flag:
            return name, column
    return named or _usual(columns, _OTHER_VERDICT)


def _is_binary(ratings: list[str]) -> bool:
    return set(map(spelling, ratings)) <= {"0", "1", ""}


def _verdicts(column: Field, is_feed: bool, options: ReadOptions, origin: str) -> list[Verdict]:
    name, ratings = column[0], _texts(column[1])
    if not any(ratings):
        raise InputError(
            f"{origin}: expected verdicts in column {name!r}, but it is empty. Fill it in, or delete it if every "
            "claim is debunked."
        )
    if _usual([column], _FLAG) or _is_binary(ratings):
        return [_VERDICT_OF_LABEL[label] for label in parse_labels(ratings, name, options, origin)]
    meanings = {rating: verdict_of(rating, options) for rating in dict.fromkeys(ratings)}
    rated = [(rating, meanings[rating]) for rating in ratings]
    _check_known(rated, f" in column {name!r}", is_feed, origin)
    return [verdict or "neither" for _, verdict in rated]


def _check_known(rated: list[tuple[str, Verdict | None]], where: str, is_feed: bool, origin: str) -> None:
    """Publishers write ratings freely, some as whole sentences, so a feed goes on if any is known.

    A desk has a few words of its own, so its sheet goes on only if most are known.
    """
    if not (unknown := [rating for rating, verdict in rated if verdict is None]):
        return
    found, filled = listing(dict.fromkeys(unknown), 40), sum(bool(rating) for rating, _ in rated)
    if len(unknown) >= (filled if is_feed else filled / 2):
        raise InputError(
            f"{origin}: expected verdicts such as 'false', 'true' or 'unproven'{where}, but found {found} "
            f"(first in data row {rated.index((unknown[0], None)) + 1}). {_SAY_WHAT}"
        )
    log.warning("%s: ratings of unknown meaning count as neither false nor true: %s. %s", origin, found, _SAY_WHAT)


def _published_checks(table: Table, options: ReadOptions, origin: str) -> list[FactCheck]:
    """Return a fact-check for each reviewed claim, at any depth in the rows. Other tables give none."""
    items = list(_reviewed(list(table.records())))
    reviews = [_deciding([_rated(one, options) for one in _objects(item.get("claimReview") or item)]) for item in items]
    _check_known([(rating, verdict) for _, rating, verdict in reviews], "", is_feed=True, origin=origin)
    return [
        FactCheck(
            id=_first_text(item, "id", "identifier"),
            claim=_first_text(item, "claimReviewed", "text"),
            title=_first_text(review, "title", "headline", "name"),
            url=_first_text(review, "url"),
            verdict=verdict or "neither",
            rating=rating,
        )
        for item, (review, rating, verdict) in zip(items, reviews, strict=True)
    ]


def _reviewed(value: Any) -> Iterator[Json]:
    if isinstance(value, dict) and (_objects(value.get("claimReview")) or _is_claim_review(value)):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _reviewed(inner)


def _is_claim_review(item: Json) -> bool:
    """A spreadsheet may have a `claimReviewed` column too, but no rating inside an object."""
    typed = "ClaimReview" in as_text(item.get("@type")) and "reviewRating.alternateName" not in item
    return item.get("claimReviewed") is not None and (typed or bool(_objects(item.get("reviewRating"))))


def _rated(review: Json, options: ReadOptions) -> Review:
    scale = next(iter(_objects(review.get("reviewRating"))), {})
    words = _first_text(review, "textualRating") or _first_text(scale, "alternateName", "name")
    rating = words or _first_text(scale, "ratingValue")
    return review, rating, verdict_of(rating, options) or _on_scale(scale)


def _on_scale(scale: Json) -> Verdict | None:
    """The lowest two of five steps are false and the highest two true. schema.org's default scale is 1 to 5."""
    try:
        worst, best = float(scale.get("worstRating", 1)), float(scale.get("bestRating", 5))
        place = (float(scale["ratingValue"]) - worst) / (best - worst)
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None
    if not 0 <= place <= 1:  # -1 stands for no number
        return None
    if place < 1 / 3:
        return "debunked"
    return "confirmed" if place > 2 / 3 else "neither"


def _deciding(reviews: list[Review]) -> Review:
    """Of several publishers' reviews of one claim, return the first that says true or false, unless they differ."""
    decided = [review for review in reviews if review[2] in ("debunked", "confirmed")]
    if len({verdict for _, _, verdict in decided}) > 1:
        return decided[0][0], " / ".join(dict.fromkeys(rating for _, rating, _ in decided)), "neither"
    return (decided or reviews)[0]


def _objects(value: Any) -> list[Json]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def _first_text(item: Json, *keys: str) -> str:
    return next(filter(None, (_text(item.get(key)) for key in keys)), "")


def _texts(column: Column) -> list[str]:
    return list(map(_text, cells(column)))


def _text(value: Any) -> str:
    """A list, as JSON-LD, Airtable and Notion may make of any value, is read by its first item."""
    if isinstance(value, list):
        return _text(value[0]) if value else ""
    return _text(value.get("@value")) if isinstance(value, dict) else whole_characters(as_text(value).strip())
