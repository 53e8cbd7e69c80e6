"""The last run's claims: their list, one claim with its posts, and which posts may take its label."""

from collections import Counter

from infodemic.app.review.queue import LISTED_CHARACTERS
from infodemic.app.review.state import Post, State, View
from infodemic.errors import InputError
from infodemic.records.fact_checks import FactCheck
from infodemic.store.queue import Queue
from infodemic.store.register import Entry
from infodemic.text.display import readable
from infodemic.text.repeats import folded

LISTED_POSTS = 50
"""How many of a claim's different posts are listed until the reviewer asks for more."""

_CHANGED = "This claim has changed. Open it again from the list."


def claim_list(state: State, search: str, count: int) -> View:
    words, (queue, register) = folded(search).split(), state.claims()
    found = [one for one in register.ranked if all(word in folded(one.text) or word == str(one.id) for word in words)]
    items = [_summary(state, queue, one) | {"text": one.text[:LISTED_CHARACTERS]} for one in found[:count]]
    return {"total": len(found), "items": items}


def claim_view(state: State, number: int, count: int) -> View:
    """Its posts without a label come first, so a large claim can be worked through in several goes."""
    queue, register = state.claims()
    later = iter(register.ranked)
    if not (claim := next((one for one in later if one.id == state.snapshot.decisions.claim(number)), None)):
        raise InputError(_CHANGED)
    copies = Counter(queue.keys[row] for row in claim.rows)
    firsts = {queue.keys[row]: row for row in claim.rows[::-1].tolist()}
    rows = sorted(
        firsts.values(), key=lambda row: (queue.keys[row] in state.labels.verdicts, -copies[queue.keys[row]], row)
    )
    members = [
        {
            "post": int(queue.numbers[row]),
            "text": queue.posts.texts[row],
            "copies": copies[queue.keys[row]],
            "label": state.labels.shown(queue.keys[row]),
        }
        for row in rows
    ]
    making, against = (
        [one for one, row in zip(members, rows, strict=True) if queue.disputes[row] == side] for side in (0, 1)
    )
    unfinished = (
        one.id
        for one in later
        if not one.verdict and 2 * _labelled(state, queue, one).total() < one.posts - one.disputing
    )
    return _summary(state, queue, claim) | {
        "reason": "claim",
        "members": [one | {"text": readable(str(one["text"]))} for one in making[:count]],
        "against": [one | {"text": readable(str(one["text"]))} for one in against[:count]],
        "unlisted": len(making[count:]) + len(against[count:]),
        "following": next(unfinished, None),
    }


def makers(state: State, claim: int, numbers: list[int]) -> list[Post]:
    """Return these posts, which must all make the claim."""
    posts = [state.post(number) for number in numbers]
    if any(post.claim != claim or post.stance == "disputes" for post in posts):
        raise InputError(_CHANGED)
    return posts


def fact_check_view(check: FactCheck | None, stance: str | None) -> View | None:
    return (
        {"claim": check.claim, "url": check.url or None, "verdict": check.verdict, "stance": stance} if check else None
    )


def _labelled(state: State, queue: Queue, claim: Entry) -> Counter[str]:
    """How many of the posts that make the claim have each verdict now."""
    keys = (queue.keys[row] for row in claim.rows[: claim.posts - claim.disputing])
    return Counter(filter(None, map(state.labels.verdicts.get, keys)))


def _summary(state: State, queue: Queue, claim: Entry) -> View:
    row = claim.row()
    return {name: row[name] for name in ("posts", "disputing", "reach", "change", "verdict", "worded_by")} | {
        "claim": claim.id,
        "text": claim.text,
        "score": claim.score or 0.0,
        "labelled": _labelled(state, queue, claim),
        "fact_check": fact_check_view(claim.fact_check, claim.stance),
    }
