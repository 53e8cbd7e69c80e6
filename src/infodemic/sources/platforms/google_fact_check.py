"""Google's Fact Check API, where a claim may have reviews by several publishers."""

from infodemic.sources.answers import Answer, answers_in
from infodemic.sources.platforms.claim_review import rating_meanings
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import Record, field, get, list_at, text_at


def _answers(claim: Record) -> list[Answer] | None:
    return answers_in([get(review, "textualRating") for review in list_at(claim, "claimReview")]) or None


LAYOUT = Layout(
    "Google Fact Check",
    marks=("text claimReview",),
    reads="claimReview text",
    text=lambda claim: text_at(claim, "text"),
    date=field("claimDate"),
    answers=_answers,
    meanings=rating_meanings,
)
