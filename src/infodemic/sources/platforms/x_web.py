"""What x.com sends to a browser, as Zeeschuimer and 4CAT save it."""

from typing import Any

from infodemic.records.cells import as_text
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import without_repost_prefix
from infodemic.sources.records import Getter, Record, address, field, get

_ID = ("rest_id", "tweet.rest_id", "legacy.id_str")


def _inner(result: Any) -> Any:
    """A post whose replies or visibility are limited is wrapped once more."""
    return get(result, "tweet") or result


def _reposted(result: Record) -> Any:
    return get(_inner(result), "legacy.retweeted_status_result.result", "retweeted_status_result.result")


def _of_original(*paths: str) -> Getter:
    return lambda result: get(_inner(_reposted(result)), *paths) or get(_inner(result), *paths)


_whole_text = _of_original("note_tweet.note_tweet_results.result.text", "legacy.full_text")

LAYOUT = Layout(
    "X (its website)",
    marks=("legacy.full_text", "__typename tweet.legacy.full_text"),
    reads="full_text text",
    text=lambda result: without_repost_prefix(as_text(_whole_text(result))),
    id=field(*_ID),
    date=field("legacy.created_at", "tweet.legacy.created_at"),
    link=address("https://x.com/i/status/{}", *_ID),
    counts={
        "views": _of_original("views.count"),
        "reposts": _of_original("legacy.retweet_count"),
        "likes": _of_original("legacy.favorite_count"),
        "followers": field("core.user_results.result.legacy.followers_count"),
    },
    is_repost=_reposted,
)
