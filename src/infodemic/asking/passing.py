"""Passing a model's answers on to the other posts of their claims."""

from collections.abc import Sequence

import numpy as np

from infodemic.records.hints import Hints, Stance
from infodemic.text.repeats import post_key

_TOWARDS_CLAIM = 1 / 3
"""How far an unread post moves towards the read ones. On the files of benchmarks/hints, a quarter and a half do as
well, and all the way does worse than not at all."""


def passed_on(
    margins: np.ndarray,
    texts: Sequence[str],
    claim_ids: np.ndarray,
    stances: Sequence[Stance | None],
    hints: Hints,
    trust: float,
) -> np.ndarray:
    """Move each unread post's margin towards those of the read posts with its claim and its stance.

    A debunk shares its rumour's words, and so its score. So the unread debunks of a likely false claim go
    down to the file's median, if they are above it. `trust` is the hints' say, from 0 to 1. A margin of NaN stays so.
    """
    said = {post_key(text): hint.chance for text, hint in hints.items() if hint.claim and hint.chance is not None}
    if not (said and trust):
        return margins
    moved, sides, median = margins.copy(), np.array([stance or "" for stance in stances]), np.nanmedian(margins)
    rows = np.flatnonzero((claim_ids > 0) & ~np.isnan(margins))
    rows = rows[np.argsort(claim_ids[rows], kind="stable")]
    for members in np.split(rows, np.flatnonzero(np.diff(claim_ids[rows])) + 1):
        chances = np.array([said.get(post_key(texts[row]), np.nan) for row in members])
        is_read = ~np.isnan(chances)
        repeats, disputes = sides[members] == "repeats", sides[members] == "disputes"
        for side in (repeats, disputes):
            if (side & is_read).any():
                unread, target = members[side & ~is_read], margins[members[side & is_read]].mean()
                moved[unread] += trust * _TOWARDS_CLAIM * (target - margins[unread])
        if (repeats & is_read).any() and chances[repeats & is_read].mean() > 0.5:
            unread = members[disputes & ~is_read]
            moved[unread] -= trust * (moved[unread] - median).clip(min=0)
    return moved
