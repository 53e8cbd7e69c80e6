"""From a day's posts to its claims."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from infodemic.claims.groups import LEAST_POSTS, Groups, claim_groups
from infodemic.claims.identity import EXAMPLES, Known, highest_id, inherited_ids, remembered
from infodemic.claims.records import Baseline, Claims, describe, ranked
from infodemic.claims.stance import stances
from infodemic.claims.stream import Stream
from infodemic.claims.trends import Change, changes
from infodemic.claims.unsampled import nearest_groups
from infodemic.encoders.embedding import Embedder
from infodemic.text.repeats import sample_of
from infodemic.text.words import wording

_MOST_EARLIER = 5000
"""More would hardly sharpen the comparison, and each takes as long to group as one of today's."""
_LEAST_SPAN = np.timedelta64(36, "h")
"""Within less, a file's halves differ by the time of day, and by which countries are awake."""


def find_claims(
    stream: Stream,
    embedder: Embedder | None,
    sample: Sequence[str] | None = None,
    earlier: Sequence[str] = (),
    known: Sequence[Known] = (),
) -> Claims:
    """Group the stream's posts into claims. With no `embedder`, they are grouped by their words alone.

    Only `sample`, a random part of the stream, is embedded. `earlier` is the sample of the last run that had other
    posts, and `known` is the last run's `Claims.known`. All three are grouped together.
    """
    sample, earlier = stream.texts if sample is None else sample, sample_of(sorted(earlier), _MOST_EARLIER, 0)
    pooled = [*sample, *earlier, *(text for claim in known for text in claim.examples)]
    wording_of = {text: wording(text) for text in {*stream.texts, *pooled}}
    texts = {wording_of[text]: text for part in (pooled, sample) for text in sorted(part, reverse=True)}
    now, before = (Counter(wording_of[text] for text in part) for part in (sample, earlier))
    wordings = [wording_of[text] for text in stream.texts]
    found = claim_groups(texts, Counter(wordings) + before, embedder)
    if found is None:
        return Claims([], [None] * len(wordings), np.zeros(len(wordings), bool), list(known))

    groups, disputes, places = _placed(stream.texts, wordings, set(texts), found)
    baseline, trends = _trends(stream, found, now, before, np.where(disputes, -1, groups))
    ids = inherited_ids(known, dict(zip(found.wordings, found.groups.tolist(), strict=True)))
    order = np.lexsort((places, disputes, groups))
    claims = [
        describe(group, rows, disputes, stream, trends[group])
        for group, rows in enumerate(np.split(order, np.searchsorted(groups[order], range(len(found.means))))[1:])
        if not disputes[rows].all()
    ]
    claims = [claim for claim in claims if claim.posts >= LEAST_POSTS or claim.trend == "fading"]
    # Until here a claim's id is its group. New ids go in order of rank, so that a first run reads 1, 2, 3.
    unused = count(highest_id(known) + 1)
    claims = [replace(claim, id=ids.get(claim.id) or next(unused)) for claim in ranked(claims, stream)]

    claim_ids, present = np.full(len(wordings), None), []
    for claim in claims:
        claim_ids[claim.rows] = claim.id
        typical = dict.fromkeys(wordings[row] for row in claim.rows if not disputes[row])
        present.append(Known(claim.id, [texts[words] for words in typical if words in texts][:EXAMPLES]))
    return Claims(claims, claim_ids.tolist(), disputes & claim_ids.astype(bool), remembered(present, known), baseline)


def _placed(
    texts: list[str], wordings: list[str], pooled: set[str], found: Groups
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each post's group (or -1), whether it disputes it, and its place in the order of showing."""
    places = np.argsort(-found.clarity, kind="stable").argsort()
    placed = dict(zip(found.wordings, zip(found.groups, found.disputes, places, strict=True), strict=True))
    others = {words: text for words, text in zip(wordings, texts, strict=True) if words not in pooled}
    nearest = zip(others, nearest_groups(list(others), found), strict=True)
    joining = [(words, group) for words, group in nearest if group >= 0]
    found_stances = stances([others[words] for words, _ in joining], [found.shown[group] for _, group in joining], None)
    for (words, group), stance in zip(joining, found_stances, strict=True):
        placed[words] = group, stance == "disputes", len(places)
    groups, disputes, shown_at = np.array([placed.get(words, (-1, False, 0)) for words in wordings]).T
    return groups, disputes.astype(bool), shown_at


def _trends(
    stream: Stream, found: Groups, now: Counter[str], before: Counter[str], making: np.ndarray
) -> tuple[Baseline | None, Sequence[Change | None]]:
    """Compare with the last run, or on a first run with dates, the file's second half with its first.

    `making` is each post's group, or -1 if it has none or disputes it.
    """
    n = len(found.means)
    if before:
        old, new = (
            np.bincount(found.groups, np.where(found.disputes, 0, [part[words] for words in found.wordings]))
            for part in (before, now)
        )
        return "the last run", changes(old, new, before.total(), now.total())
    if stream.dates is not None and len(dates := np.sort(stream.dates[~np.isnat(stream.dates)])):
        early, middle, late = dates[(np.array([0.1, 0.5, 0.9]) * (len(dates) - 1)).astype(int)]
        first, second = stream.dates <= middle, stream.dates > middle
        if second.any() and late - early >= _LEAST_SPAN:
            old, new = (np.bincount(making[half & (making >= 0)], minlength=n) for half in (first, second))
            return "the first half of the file", changes(old, new, int(first.sum()), int(second.sum()))
    return None, [None] * n
