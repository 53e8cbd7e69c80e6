"""schema.org's ClaimReview: alone, in a page's graph, or in the Data Commons feed."""

from typing import Any

from infodemic.sources.answers import answers_in
from infodemic.sources.labels import Meanings, spelling
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import Record, field, get, list_at, text_at
from infodemic.sources.verdicts import usual_verdict

_LABELS = {"debunked": 1, "confirmed": 0, "neither": None}


def rating_meanings(ratings: set[str]) -> Meanings:
    """A fact-checker rates the claim, so here "False" can only mean misinformation."""
    return {spelling(rating): _LABELS[verdict] for rating in ratings if (verdict := usual_verdict(rating))}


def _unpack(document: Record) -> list[Any] | None:
    feed = list_at(document, "dataFeedElement")
    items = [item for element in feed for item in list_at(element, "item") or [get(element, "item") or element]]
    return [item for item in items or list_at(document, "@graph") if get(item, "claimReviewed")] or None


LAYOUT = Layout(
    "ClaimReview",
    marks=("claimReviewed",),
    reads="reviewRating claimReviewed text",
    text=lambda review: text_at(review, "claimReviewed"),
    date=field("itemReviewed.datePublished", "datePublished"),
    link=field("url"),
    answers=lambda review: answers_in(get(review, "reviewRating.alternateName", "reviewRating.name")) or None,
    meanings=rating_meanings,
    unpack=_unpack,
)
