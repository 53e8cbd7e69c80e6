"""Published fact-checks: ClaimReview, alone, in a graph or in a data feed, and Google's Fact Check export."""

import logging
from collections.abc import Iterator
from typing import Any

from infodemic.errors import InputError, listing
from infodemic.records.cells import as_text
from infodemic.records.fact_checks import FactCheck, Verdict
from infodemic.records.table import Table
from infodemic.sources.options import ReadOptions
from infodemic.sources.verdicts import verdict_of
from infodemic.text.cleaning import whole_characters

log = logging.getLogger(__name__)

Json = dict[str, Any]
Review = tuple[Json, str, Verdict | None]
"""With its rating in words, and what that means."""


def published_checks(table: Table, options: ReadOptions, origin: str) -> list[FactCheck]:
    """Return a fact-check for each reviewed claim, at any depth in the rows. Other tables give none.

    Publishers write ratings freely, some as whole sentences, so a few of unknown meaning do not stop a feed.
    """
    checks, unknown = [], []
    for item in _reviewed([dict(zip(table.names, row, strict=True)) for row in table.rows()]):
        review, rating, verdict = _deciding([_rated(one, options) for one in _objects(item.get("claimReview") or item)])
        if verdict is None:
            unknown.append(rating)
        checks.append(
            FactCheck(
                id=_text(item, "id", "identifier"),
                claim=_text(item, "claimReviewed", "text"),
                title=_text(review, "title", "headline", "name"),
                url=_text(review, "url"),
                verdict=verdict or "neither",
                rating=rating,
            )
        )
    if unknown:
        found = listing(dict.fromkeys(unknown))
        advice = "Say what each means with --misinfo-value, --reliable-value or --skip-value."
        if len(unknown) == len(checks):
            raise InputError(f"{origin}: expected ratings such as 'False' and 'True', but found {found}. {advice}")
        log.warning("%s: ratings of unknown meaning count as neither false nor true: %s. %s", origin, found, advice)
    return checks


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
    words = _text(review, "textualRating") or _text(scale, "alternateName", "name")
    rating = words or _text(scale, "ratingValue")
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


def _text(item: Json, *keys: str) -> str:
    """Return the first of these fields that is filled. JSON-LD may put any value in a list, or under `@value`."""
    for key in keys:
        value = item.get(key)
        value = value[0] if isinstance(value, list) and value else value
        value = value.get("@value") if isinstance(value, dict) else value
        if value != [] and (text := as_text(value).strip()):
            return whole_characters(text)
    return ""
