"""The list of posts: every day's, searched and filtered, the latest day first and then by score."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from infodemic.desk.posts import search_query
from infodemic.desk.review.state import Labels, Number, Post, State, View
from infodemic.desk.store import Verdict
from infodemic.text.display import readable
from infodemic.text.repeats import folded

LISTED_CHARACTERS = 300
_COUNTED = 1000
"""Past this many, the list says only that there are more."""
_SORTED = 20_000
"""A search with fewer matches sorts them all. For commoner words it is quicker to go down the scores."""

_HITS = "SELECT id, key, day, score FROM posts"
_MATCHING = "SELECT rowid FROM search WHERE search MATCH :query"


class Filters(BaseModel):
    search: str = Field("", max_length=500)
    show: Verdict | Literal["all", "unlabelled", "disputed"] = "all"
    day: str = ""
    by: str = ""
    count: int = Field(30, ge=1, le=100_000)
    asked: Number | None = None
    """The post that the reviewer is being asked without its score. Its place in the list would give that away."""


class Hit(NamedTuple):
    id: int
    key: str
    day: int | None
    score: float | None


def queue(state: State, filters: Filters) -> View:
    enough = max(_COUNTED, filters.count)
    hits = found(state, filters, enough + 1)
    asked = state.post(filters.asked).key if filters.asked is not None else None
    items = [_item(state, state.post(hit.id)) for hit in hits[: filters.count] if hit.key != asked]
    own = next((hit for hit in hits if hit.key == asked), None)
    if own and filters.search.strip() and filters.show in ("all", "unlabelled"):
        items.insert(0, {"post": own.id, "text": _listed(state.post(own.id)), "asked": True})
    elif own:
        hits.remove(own)
    return {"total": min(len(hits), enough), "capped": len(hits) >= enough, "live": state.run.live, "items": items}


def highest_keys(state: State) -> Iterator[str]:
    """Yield the open run's posts, highest score first, whether or not they are in its pool."""
    if state.run.live:
        return iter(state.run.fit.scores)
    query = "SELECT key FROM posts WHERE day = ? AND leader ORDER BY score DESC"
    return (key for (key,) in state.database.execute(query, (state.run.day,)))


def found(state: State, filters: Filters, enough: int) -> list[Hit]:
    """Return each post that fits once, in order. Past the first `enough`, some may be missing."""
    days = [day for day, date in state.dates.items() if filters.day in ("", date)]
    places = {day: place for place, day in enumerate(days if filters.day else [*days, None])}
    query, keys = search_query(filters.search), _labelled_keys(state.labels, filters)
    if filters.search.strip() and not query:
        return []
    left_out = state.labels.verdicts if filters.show == "unlabelled" else {}
    hits = _any_posts(state, query, days, enough + len(left_out)) if keys is None else _posts_with(state, query, keys)
    words = folded(filters.search).split()
    hits += [
        Hit(post.id, post.key, post.day, None)
        for post in state.only_labelled()
        if (keys is None or post.key in keys) and all(word in folded(f"{post.text} {post.post_id}") for word in words)
    ]
    fitting = [hit for hit in hits if hit.day in places and hit.key not in left_out]
    fitting.sort(key=lambda hit: (places[hit.day], -(state.score(hit.key, hit.day, hit.score) or 0), hit.id))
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


def _posts_with(state: State, query: str | None, keys: set[str]) -> list[Hit]:
    # A "+" keeps SQLite from going through the matches, of which there may be a million, in place of the keys.
    condition = f"+id IN ({_MATCHING}) GROUP BY key, day" if query else "leader"
    statement = f"{_HITS} WHERE key IN (SELECT value FROM json_each(:keys)) AND {condition}"
    return list(map(Hit._make, state.database.execute(statement, {"keys": json.dumps(list(keys)), "query": query})))


def _any_posts(state: State, query: str | None, days: list[int | None], enough: int) -> list[Hit]:
    matches: list[Hit] = []
    if query:
        statement = f"{_HITS} WHERE id IN ({_MATCHING} ORDER BY rowid DESC LIMIT {_SORTED})"
        matches = list(map(Hit._make, state.database.execute(statement, {"query": query})))
        if len(matches) < _SORTED:
            return matches
    condition = f"AND +id IN ({_MATCHING})" if query else ""
    statement = f"{_HITS} WHERE day = :day AND leader {condition} ORDER BY score DESC LIMIT :limit"
    highest: list[Hit] = []
    for day in days:
        limit = len(state.run.pool.texts) if state.is_live(day) else enough  # live scores are in another order
        highest += map(Hit._make, state.database.execute(statement, {"day": day, "query": query, "limit": limit}))
        if len({hit.key for hit in highest}) >= enough:
            break
    return highest + matches  # a handle or an id may match only copies that are not their post's leader


def _item(state: State, post: Post) -> View:
    votes = state.labels.tally.answers[post.key].values() if post.key in state.labels.disputed else []
    return {
        "post": post.id,
        "text": _listed(post),
        "score": state.score(post.key, post.day, post.score),
        "copies": post.copies,
        "day": state.dates.get(post.day),
        "label": state.labels.shown(post.key),
        "votes": [{"reviewer": vote.reviewer, "verdict": vote.verdict} for vote in votes],
    }


def _listed(post: Post) -> str:
    return readable(post.text[: 2 * LISTED_CHARACTERS])[:LISTED_CHARACTERS]
