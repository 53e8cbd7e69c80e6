"""A claim's page."""

from infodemic.app.review.state import View
from infodemic.records.fact_checks import FactCheck

LISTED_POSTS = 50
"""How many of a claim's different posts are listed until the reviewer asks for more."""


def fact_check_view(check: FactCheck | None, stance: str | None) -> View | None:
    return (
        {"claim": check.claim, "url": check.url or None, "verdict": check.verdict, "stance": stance} if check else None
    )
