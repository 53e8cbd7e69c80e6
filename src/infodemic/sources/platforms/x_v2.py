"""X's API v2, and twarc2's pages and flattened lines."""

from typing import Any

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import has_repost_prefix, without_repost_prefix
from infodemic.sources.records import Getter, Record, address, field, get, list_at, text_at

_WHOLE_FIRST = ("note_tweet.text", "text")


class _Reference(dict[str, Any]):
    """A reference that is written out as it came, but knows the post that its page holds under `includes`."""

    original: Record


def _original(tweet: Record) -> Any:
    references = [one for one in list_at(tweet, "referenced_tweets") if get(one, "type") == "retweeted"]
    if not references:
        return get(tweet, "referenced_tweets.retweeted")  # in CSV
    return references[0].original if isinstance(references[0], _Reference) else references[0]


def whole_text(tweet: Record) -> str:
    return text_at(_original(tweet), *_WHOLE_FIRST) or without_repost_prefix(text_at(tweet, *_WHOLE_FIRST))


def _count(name: str) -> Getter:
    return lambda tweet: get(_original(tweet), f"public_metrics.{name}") or get(tweet, f"public_metrics.{name}")


def _unpack(page: Record) -> list[Any] | None:
    if "data" not in page:
        is_empty_page = get(page, "meta.result_count") == 0 or "errors" in page
        return [] if is_empty_page and page.keys() <= {"meta", "errors", "includes", "__twarc"} else None
    included = {text_at(tweet, "id"): tweet for tweet in list_at(page, "includes.tweets")}
    if not included:
        return None
    tweets = list_at(page, "data")
    for tweet in tweets or [page["data"]]:  # a stream has one post to a page
        for i, reference in enumerate(references := list_at(tweet, "referenced_tweets")):
            if isinstance(reference, dict) and (original := included.get(text_at(reference, "id"))):
                references[i] = _Reference(reference)
                references[i].original = original
    return tweets or [page]


LAYOUT = Layout(
    "X (API v2)",
    marks=(
        "text referenced_tweets",
        "text note_tweet.text",
        "text edit_history_tweet_ids",
        "text public_metrics.retweet_count",
        "text conversation_id author_id",
    ),
    reads="text",
    text=whole_text,
    id=field("id"),
    date=field("created_at"),
    link=address("https://x.com/i/status/{}", "id"),
    counts={"views": _count("impression_count"), "reposts": _count("retweet_count"), "likes": _count("like_count")},
    is_repost=lambda tweet: _original(tweet) or has_repost_prefix(text_at(tweet, "text")),
    unpack=_unpack,
)
