"""Which claims and posts the report shows."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from infodemic.claims.matching import Match
from infodemic.claims.records import Claim
from infodemic.claims.wording import terms, wording
from infodemic.records.fact_checks import FactCheck
from infodemic.report.plots import time_bins
from infodemic.report.run import Run
from infodemic.text.display import readable

_TOP_CLAIMS, _OTHER_CLAIMS, _CHANGED_CLAIMS, _FIRST_POSTS = 8, 4, 5, 6
_EXAMPLES, _CANDIDATES = 2, 200
_MOST_SHARED_TERMS = 0.6


@dataclass(frozen=True)
class Post:
    text: str
    label: bool | None
    """Whether a person labelled it misinformation."""
    link: str
    match: Match | None


@dataclass(frozen=True)
class ShownClaim:
    claim: Claim
    clearest: Post
    examples: list[Post]
    dispute: Post | None
    flagged: int
    over_time: list[float]
    """Its posts in each span of the file's time, as a share of the most in any."""


@dataclass(frozen=True)
class Repeated:
    """A debunked claim, and the posts that repeat it. They need not be alike enough to form a claim of their own."""

    fact_check: FactCheck
    posts: int
    closest: Post


@dataclass(frozen=True)
class Selection:
    top: list[ShownClaim]
    debunked: list[Repeated]
    changed: list[Claim]
    largest_others: list[Claim]
    read_first: list[Post]


def select(run: Run) -> Selection:
    claims = run.claims.ranked if run.claims else []
    usual, bins = run.stream.scores.mean(), time_bins(run.stream.dates)
    top = [claim for claim in claims if claim.chance >= usual][:_TOP_CLAIMS]
    changed = [claim for trend in (("new", "growing"), ("fading",)) for claim in claims if claim.trend in trend]
    changed = changed[:_CHANGED_CLAIMS]
    shown = {claim.id for claim in [*top, *changed]}
    return Selection(
        [_shown(claim, run, bins) for claim in top],
        _debunked(run),
        changed,
        sorted((claim for claim in claims if claim.id not in shown), key=lambda claim: -claim.posts)[:_OTHER_CLAIMS],
        [_post(row, run) for row in _read_first(run, {claim.id for claim in top})],
    )


def _shown(claim: Claim, run: Run, bins: np.ndarray | None) -> ShownClaim:
    making, disputing = np.split(claim.rows, [claim.posts - claim.disputing])
    clearest, *examples = _in_other_words(making, run, 1 + _EXAMPLES)
    counts = np.zeros(0) if bins is None else np.bincount(bins[making] + 1, minlength=bins.max() + 2)[1:]
    return ShownClaim(
        claim,
        _post(clearest, run),
        [_post(row, run) for row in examples],
        _post(disputing[0], run) if len(disputing) else None,
        int(run.flags[making].sum()),
        (counts / counts.max()).tolist() if counts.any() else [],
    )


def _debunked(run: Run) -> list[Repeated]:
    """The most repeated first. A post that a person labelled fine does not count."""
    labels, repeating = run.labels, defaultdict(list)
    for row, match in enumerate(run.stream.matches or []):
        if match and match.stance == "repeats" and match.fact_check.verdict == "debunked" and labels[row] != 0:
            repeating[match.fact_check].append((match.similarity, row))
    found = [Repeated(check, len(posts), _post(max(posts)[1], run)) for check, posts in repeating.items()]
    return sorted(found, key=lambda one: -one.posts)


def _read_first(run: Run, shown: set[int]) -> list[int]:
    """The flagged posts that score highest and that nobody has labelled, one from each claim not yet shown."""
    if run.claims is None:
        return []
    ids, seen, rows = run.claims.ids, set(shown), []
    open_rows = np.flatnonzero(run.flags & np.isnan(run.labels) & ~run.claims.disputes)
    for row in open_rows[np.argsort(-run.stream.scores[open_rows], kind="stable")]:
        if (claim_id := ids[row]) not in seen:
            rows.append(row)
            seen.update([claim_id] if claim_id else [])
    return _in_other_words(np.array(rows), run, _FIRST_POSTS)


def _in_other_words(rows: np.ndarray, run: Run, most: int) -> list[int]:
    """Return the first of these posts that do not nearly repeat one before them."""
    kept: dict[int, set[str]] = {}
    for row in rows[:_CANDIDATES]:
        own = terms(wording(run.stream.texts[row]))
        if len(kept) < most and all(
            len(own & other) <= _MOST_SHARED_TERMS * min(len(own), len(other)) for other in kept.values()
        ):
            kept[int(row)] = own
    return list(kept)


def _post(row: int, run: Run) -> Post:
    stream = run.stream
    label = stream.labels_of(np.array([row]))[0]
    return Post(
        readable(stream.texts[row]),
        None if np.isnan(label) else bool(label),
        stream.links[row] if stream.links else "",
        stream.matches[row] if stream.matches else None,
    )
