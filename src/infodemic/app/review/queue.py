"""The list of posts: every day's, searched and filtered, the latest run's first and then by score."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from infodemic.app.review.runs import Scored
from infodemic.app.review.state import Labels, Number, Post, View, listed
from infodemic.records.judgements import Verdict
from infodemic.store.database import AMONG
from infodemic.store.posts import search_query
from infodemic.text.repeats import folded

_COUNTED = 1000
"""Past this many, the list says only that there are more."""
_SORTED = 20_000
"""A search with fewer matches sorts them all. For commoner words it is quicker to go down the scores."""
_IDS = "SELECT value FROM json_each(:ids)"
"""After `+id IN`, SQLite checks rows against these, and does not look each of them up."""


class Filters(BaseModel):
    search: str = Field("", max_length=500)
    show: Verdict | Literal["all", "unlabelled", "disputed"] = "all"
    day: str = ""
    by: str = ""
    count: int = Field(30, ge=1, le=100_000)
    asked: Number | None = None
    """The post that the reviewer is being asked without its score. Its place in the list would give that away."""


class Matches(NamedTuple):
    """What a search finds."""

    total: int
    ids: str
    """A JSON array. It goes back to SQLite unread, since a million rows in Python would take a second."""


class Hit(NamedTuple):
    id: int
    key: str
    day: int | None
    run: int
    score: float | None


def queue(state: Scored, filters: Filters) -> View:
    enough = max(_COUNTED, filters.count)
    hits = found(state, filters, enough + 1)
    asked = state.post(filters.asked).key if filters.asked is not None else None
    numbers = [hit.id for hit in hits[: filters.count] if hit.key != asked]
    said = state.snapshot.posts(f"id {AMONG}", numbers)
    inherited = dict(zip(said.numbers.tolist(), said.inherited, strict=True))
    items = [_item(state, state.post(number)) | {"inherited": inherited.get(number)} for number in numbers]
    own = next((hit for hit in hits if hit.key == asked), None)
    if own and filters.search.strip() and filters.show in ("all", "unlabelled"):
        items.insert(0, {"post": own.id, "text": listed(state.post(own.id).text), "asked": True})
    elif own:
        hits.remove(own)
    return {"total": min(len(hits), enough), "capped": len(hits) >= enough, "live": state.run.live, "items": items}


def highest_keys(state: Scored) -> Iterator[str]:
    """Yield the open run's posts, highest score first, whether or not they are in its pool."""
    if state.run.live:
        return iter(state.run.fit.scores)
    query = "SELECT key FROM posts WHERE run = ? AND score NOT NULL ORDER BY score DESC"
    return (key for (key,) in state.snapshot.store.database.execute(query, (state.run.record.id,)))


def found(state: Scored, filters: Filters, enough: int) -> list[Hit]:
    """Return each post that fits once, in order. Past the first `enough`, some may be missing."""
    days = {day for day, date in state.dates.items() if date == filters.day} if filters.day else None
    matches, keys = _matches(state, filters.search), _labelled_keys(state.labels, filters)
    left_out = state.labels.verdicts if filters.show == "unlabelled" else {}
    enough += len(left_out)
    hits = _any_posts(state, matches, days, enough) if keys is None else _posts_with(state, matches, keys)
    words = folded(filters.search).split()
    hits += [
        Hit(post.id, post.key, post.day, 0, None)
        for post in state.only_labelled()
        if (keys is None or post.key in keys) and all(word in folded(f"{post.text} {post.post_id}") for word in words)
    ]
    fitting = [hit for hit in hits if (days is None or hit.day in days) and hit.key not in left_out]
    fitting.sort(key=lambda hit: (-hit.run, -(state.score(hit.key, hit.run, hit.score) or 0), hit.id))
    first: dict[str, Hit] = {}
    for hit in fitting:
        first.setdefault(hit.key, hit)
    return list(first.values())


def _labelled_keys(labels: Labels, filters: Filters) -> set[str] | None:
    """Return the posts that the filters on labels allow, or None if they allow unlabelled ones."""
    keys = None
    if filters.show == "disputed":
        keys = labels.disputed
    elif filters.show not in ("all", "unlabelled"):
        keys = {key for key, verdict in labels.verdicts.items() if verdict == filters.show}
    if filters.by:
        name = labels.tally.name(filters.by)
        own = {answer.key for answer in labels.tally.standing if answer.reviewer == name}
        keys = own if keys is None else keys & own
    return keys


def _matches(state: Scored, search: str) -> Matches | None:
    if not search.strip():
        return None
    if not (query := search_query(search)):
        return Matches(0, "[]")
    statement = "SELECT count(*), json_group_array(rowid) FROM search WHERE search MATCH ?"
    return Matches(*state.select(statement, query)[0])


def _posts_with(state: Scored, matches: Matches | None, keys: set[str]) -> list[Hit]:
    where = "key IN (SELECT value FROM json_each(:keys))" + (f" AND +id IN ({_IDS})" if matches else "")
    return list(
        _hits(state, f"{where} GROUP BY key, run, day", keys=json.dumps(list(keys)), ids=matches and matches.ids)
    )


def _any_posts(state: Scored, matches: Matches | None, days: set[int | None] | None, enough: int) -> list[Hit]:
    if matches and matches.total <= _SORTED:
        return list(_hits(state, f"id IN ({_IDS})", ids=matches.ids))
    where = f"+id IN ({_IDS})" if matches else "1"
    where += "" if days is None else " AND day IN (SELECT value FROM json_each(:days))"
    first: dict[str, Hit] = {}
    for hit in _hits(
        state, f"{where} ORDER BY run DESC, score DESC", ids=matches and matches.ids, days=json.dumps(list(days or []))
    ):
        if len(first) >= enough and not state.is_live(hit.run):  # live scores are in another order
            break
        if (other := first.setdefault(hit.key, hit)).run == hit.run and (
            other.score == hit.score or state.is_live(hit.run)
        ):
            first[hit.key] = min(other, hit)
    return list(first.values())


def _hits(state: Scored, where: str, **values: object) -> Iterator[Hit]:
    query = f"SELECT id, key, day, run, score FROM posts WHERE {where}"
    return map(Hit._make, state.snapshot.store.database.execute(query, values))


def _item(state: Scored, post: Post) -> View:
    votes = state.labels.tally.voices(post.key) if post.key in state.labels.disputed else []
    return {
        "post": post.id,
        "text": listed(post.text),
        "score": state.score(post.key, post.run, post.score),
        "copies": state.copies(post),
        "day": state.dates.get(post.day),
        "label": state.labels.shown(post.key),
        "votes": [{"reviewer": vote.giver, "verdict": vote.verdict, "file": vote.kind == "file"} for vote in votes],
    }
