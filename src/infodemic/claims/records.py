"""What is said of a claim, and the order in which claims are shown."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from infodemic.claims.identity import Known
from infodemic.claims.stream import Stream
from infodemic.claims.trends import Change, Trend
from infodemic.records.fact_checks import FactCheck
from infodemic.text.display import readable

Baseline = Literal["the last run", "the first half of the file"]

_LEAST_SHARE_MATCHED = 1 / 3
_SCORE_IN_LABELS = 1
"""How many labels the detector's score counts as."""
_DISPUTE_IN_POSTS, _CHANCE_POWER = 0.5, 3
"""A dispute counts as half a post that scores 1. Both were chosen by the top claims of eight public corpora."""
_CHANCE_BY_VERDICT = {"debunked": 1.0, "confirmed": 0.0}

CLAIM_COLUMNS = (
    "claim_id", "claim", "posts", "disputing", "reach", "first_seen", "last_seen", "change", "share_before",
    "share_now", "score", "labelled_misinformation", "labelled_fine", "fact_check", "fact_check_claim",
    "fact_check_url", "fact_check_verdict", "stance",
)  # fmt: skip


@dataclass(frozen=True)
class Claim:
    """Reach, score and labels are those of the posts that do not dispute it."""

    id: int
    text: str
    """Its clearest post, repaired."""
    rows: np.ndarray
    """Its posts in the stream: the clearest first, and those that dispute it last."""
    disputing: int
    score: float
    reach: float | None
    first_seen: datetime | None
    last_seen: datetime | None
    change: Change | None
    labelled_misinfo: int
    labelled_fine: int
    fact_check: FactCheck | None
    stance: str | None
    """What most of its matched posts do with the fact-check's claim."""

    @property
    def posts(self) -> int:
        return len(self.rows)

    @property
    def trend(self) -> Trend:
        return self.change.trend if self.change else ""

    @property
    def chance(self) -> float:
        """Of being misinformation, for ordering only: the score, moved by disputes, a fact-check and then labels."""
        making, against = self.posts - self.disputing, _DISPUTE_IN_POSTS * self.disputing
        start = (making * self.score + against) / (making + against)
        if self.fact_check and self.stance == "repeats":
            start = (start + _CHANCE_BY_VERDICT.get(self.fact_check.verdict, start)) / 2
        labels = self.labelled_misinfo + self.labelled_fine
        return (_SCORE_IN_LABELS * start + self.labelled_misinfo) / (_SCORE_IN_LABELS + labels)


@dataclass(frozen=True)
class Claims:
    ranked: list[Claim]
    ids: list[int | None]
    """For each post of the stream, its claim."""
    disputes: np.ndarray
    """For each post, whether it disputes its claim."""
    known: list[Known]
    """What the next run needs, to give the same ids."""
    compared_with: Baseline | None = None


def describe(claim_id: int, rows: np.ndarray, disputes: np.ndarray, stream: Stream, change: Change | None) -> Claim:
    making = rows[~disputes[rows]]
    first_seen, last_seen = stream.period_of(rows) or (None, None)
    labels, reach = stream.labels_of(making), np.zeros(0) if stream.reach is None else stream.reach[making]
    return Claim(
        claim_id,
        readable(stream.texts[rows[0]]),
        rows,
        len(rows) - len(making),
        float(stream.scores[making].mean()),
        float(np.nansum(reach)) if np.isfinite(reach).any() else None,
        first_seen,
        last_seen,
        change,
        int((labels == 1).sum()),
        int((labels == 0).sum()),
        *_fact_check(stream, making),
    )


def _fact_check(stream: Stream, rows: np.ndarray) -> tuple[FactCheck | None, str | None]:
    matches = [match for row in rows if (match := stream.matches[row])] if stream.matches else []
    for check, count in Counter(match.fact_check for match in matches).most_common(1):
        if count >= _LEAST_SHARE_MATCHED * len(rows):
            return check, Counter(match.stance for match in matches if match.fact_check == check).most_common(1)[0][0]
    return None, None


def ranked(claims: list[Claim], stream: Stream) -> list[Claim]:
    """Order by the chance of misinformation, cubed, times the logarithm of the spread.

    Cubed, so that a much-shared news story stays below a small rumour. Spread is posts, averaged with reach where
    there is some, in units of a mean post's reach.
    """
    usual = 0.0 if stream.reach is None else float(np.nansum(stream.reach)) / len(stream.texts)

    def priority(claim: Claim) -> float:
        spread: float = claim.posts - claim.disputing
        if usual and claim.reach is not None:
            spread = (spread + claim.reach / usual) / 2
        return claim.chance**_CHANCE_POWER * float(np.log1p(spread))

    return sorted(claims, key=lambda claim: (-priority(claim), claim.text))


def claim_rows(claims: Claims) -> list[dict[str, object]]:
    """The rows of `claims.csv`."""
    return [dict(zip(CLAIM_COLUMNS, _cells(claim), strict=True)) for claim in claims.ranked]


def _cells(claim: Claim) -> list[object]:
    change, check = claim.change, claim.fact_check
    return [
        claim.id,
        claim.text,
        claim.posts,
        claim.disputing,
        None if claim.reach is None else round(claim.reach),
        *(seen and seen.isoformat(" ") for seen in (claim.first_seen, claim.last_seen)),
        *((change.trend, round(change.before, 5), round(change.now, 5)) if change else (None,) * 3),
        round(claim.score, 4),
        claim.labelled_misinfo,
        claim.labelled_fine,
        *((check.id, check.claim, check.url, check.verdict) if check else (None,) * 4),
        claim.stance,
    ]
