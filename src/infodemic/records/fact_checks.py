"""Claims that a desk has checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from infodemic.records.labelled import CheckedClaims
from infodemic.text.cleaning import text_key

Verdict = Literal["debunked", "confirmed", "neither"]


@dataclass(frozen=True)
class FactCheck:
    id: str
    claim: str
    """What was said, and not what the fact-checker answered."""
    title: str = ""
    url: str = ""
    """An http or https address, or empty."""
    verdict: Verdict = "debunked"
    rating: str = ""
    """The verdict in the fact-checker's own words."""


def checked_claims(checks: Sequence[FactCheck]) -> CheckedClaims:
    """Return each claim once. One that is both debunked and confirmed teaches nothing."""
    debunked = {text_key(check.claim): check.claim for check in checks if check.verdict == "debunked"}
    confirmed = {text_key(check.claim): check.claim for check in checks if check.verdict == "confirmed"}
    return CheckedClaims(
        debunked=[claim for key, claim in debunked.items() if key not in confirmed],
        confirmed=[claim for key, claim in confirmed.items() if key not in debunked],
    )
