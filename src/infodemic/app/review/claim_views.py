"""The open run's claims: their list, one claim with its posts, and which posts may take its label."""

import json
from collections import Counter, defaultdict
from typing import Any

from infodemic.app.review.queue import LISTED_CHARACTERS
from infodemic.app.review.state import Post, State, View
from infodemic.errors import InputError
from infodemic.text.display import readable
from infodemic.text.repeats import folded

LISTED_POSTS = 50
"""How many of a claim's different posts are listed until the reviewer asks for more."""

_CHANGED = "This claim has changed with the last run. Open it again from the list."


def claim_list(state: State, search: str, count: int) -> View:
    words, labelled = folded(search).split(), _labelled(state)
    claims = [
        _summary(claim_id, row, labelled[claim_id]) | {"text": row["claim"][:LISTED_CHARACTERS]}
        for claim_id, row in _claims(state).items()
        if all(word in folded(row["claim"]) or word == claim_id for word in words)
    ]
    return {"total": len(claims), "items": claims[:count]}


def claim_view(state: State, claim_id: str, count: int) -> View:
    """Its posts without a label come first, so a large claim can be worked through in several goes."""
    claims, labelled = _claims(state), _labelled(state)
    if claim_id not in claims:
        raise InputError(_CHANGED)
    rows = state.database.execute(
        "SELECT id, key, disputes FROM posts WHERE claim_id = ? AND day = ? AND +leader ORDER BY copies DESC, id",
        (claim_id, state.run.day),
    ).fetchall()
    rows.sort(key=lambda row: row[1] in state.labels.verdicts)
    making, against = ([number for number, _, disputes in rows if disputes == side] for side in (0, 1))
    later = list(claims.items())[list(claims).index(claim_id) + 1 :]
    unfinished = (other for other, row in later if labelled[other].total() < (row["posts"] - row["disputing"]) / 2)
    return _summary(claim_id, claims[claim_id], labelled[claim_id]) | {
        "reason": "claim",
        "members": [_member(state, number) for number in making[:count]],
        "against": [_member(state, number) for number in against[:count]],
        "unlisted": len(making[count:]) + len(against[count:]),
        "following": next(unfinished, None),
    }


def makers(state: State, claim_id: str, numbers: list[int]) -> list[Post]:
    """Return these posts, which must all make the claim."""
    posts = [state.post(number) for number in numbers]
    if any(post.claim_id != claim_id or post.disputes for post in posts):
        raise InputError(_CHANGED)
    return posts


def _claims(state: State) -> dict[str, dict[str, Any]]:
    """The rows of `claims.csv`, by id."""
    rows = state.database.execute("SELECT claim_id, details FROM claims WHERE day = ? ORDER BY place", (state.run.day,))
    return {claim_id: json.loads(details) for claim_id, details in rows}


def _labelled(state: State) -> dict[str, Counter[str]]:
    """How many of the posts that make each claim have each verdict."""
    rows = state.database.execute(
        "SELECT claim_id, key, copies FROM posts WHERE key IN (SELECT value FROM json_each(?)) AND leader "
        "AND +day = ? AND +claim_id IS NOT NULL AND NOT disputes",
        (json.dumps(list(state.labels.verdicts)), state.run.day),
    )
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for claim_id, key, copies in rows:
        counts[claim_id][state.labels.verdicts[key]] += copies
    return counts


def _summary(claim_id: str, row: dict[str, Any], labelled: Counter[str]) -> View:
    check = {
        "claim": row["fact_check_claim"],
        "url": row["fact_check_url"],
        "verdict": row["fact_check_verdict"],
        "stance": row["stance"],
    }
    return {name: row[name] for name in ("posts", "disputing", "reach", "change", "score")} | {
        "claim": claim_id,
        "text": row["claim"],
        "labelled": labelled,
        "fact_check": check if check["claim"] else None,
    }


def _member(state: State, number: int) -> View:
    post = state.post(number)
    return {"post": number, "text": readable(post.text), "copies": post.copies, "label": state.labels.shown(post.key)}
