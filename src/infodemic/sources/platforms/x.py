"""X: its two APIs, its website, its archive, the tools that save them, and its Community Notes."""

from dataclasses import replace
from typing import Any

from infodemic.records.cells import as_text, decoded
from infodemic.sources.markup import has_repost_prefix, without_repost_prefix
from infodemic.sources.platforms.layout import OWN_ID, Getter, Layout, Record, get, list_at, text_at

_V1_TEXT = ("extended_tweet.full_text", "full_text", "text")
_V2_TEXT = ("note_tweet.text", "text")
_WEB_ID = ("rest_id", "tweet.rest_id", "legacy.id_str")


def _link(*paths: str) -> Getter:
    return lambda tweet: f"https://x.com/i/status/{number}" if (number := text_at(tweet, *paths)) else None


def _of_v1_original(*paths: str) -> Getter:
    return lambda tweet: get(get(tweet, "retweeted_status") or tweet, *paths)


def _v1_text(tweet: Record) -> str:
    # An archive has only the start of a reposted post.
    original = text_at(get(tweet, "retweeted_status"), *_V1_TEXT)
    return original or without_repost_prefix(text_at(tweet, *_V1_TEXT))


# X's API v1.1, as twarc and tweepy save it, and the tweets.js of an account's archive.
V1 = Layout(
    "X (API v1.1 or an archive)",
    marks=(
        "id_str full_text",
        "id_str text",
        "extended_tweet.full_text",
        "retweeted_status.text",
        "retweeted_status.full_text",
    ),
    reads="full_text text",
    text=_v1_text,
    id="id_str id",
    link=_link("id_str", *OWN_ID),
    reposts="retweet_count",
    likes="retweeted_status.favorite_count favorite_count",
    expanded_links=_of_v1_original("extended_tweet.entities.urls", "entities.urls"),
    images=_of_v1_original("extended_tweet.extended_entities.media", "extended_entities.media", "entities.media"),
    is_repost=lambda tweet: get(tweet, "retweeted_status") or has_repost_prefix(text_at(tweet, *_V1_TEXT)),
)


class _Reference(dict[str, Any]):
    """A reference that is written out as it came, but knows the post that its page holds under `includes`."""

    original: Record


def _v2_original(tweet: Record) -> Any:
    references = [one for one in list_at(tweet, "referenced_tweets") if get(one, "type") == "retweeted"]
    if not references:
        return get(tweet, "referenced_tweets.retweeted")  # in CSV
    return references[0].original if isinstance(references[0], _Reference) else references[0]


def _v2_text(tweet: Record) -> str:
    return text_at(_v2_original(tweet), *_V2_TEXT) or without_repost_prefix(text_at(tweet, *_V2_TEXT))


def _v2_count(name: str) -> Getter:
    return lambda tweet: get(_v2_original(tweet), f"public_metrics.{name}") or get(tweet, f"public_metrics.{name}")


def _v2_links(tweet: Record) -> list[Any] | None:
    """A post's own photos are among its links."""
    paths = ("note_tweet.entities.urls", "entities.urls")
    listed = decoded(get(_v2_original(tweet), *paths) or get(tweet, *paths))
    return [link for link in listed if not get(link, "media_key")] if isinstance(listed, list) else None


def _v2_images(tweet: Record) -> Any:
    return get(_v2_original(tweet), "attachments.media") or get(tweet, "attachments.media")


def _v2_page(page: Record) -> list[Any] | None:
    if "data" not in page:
        is_empty_page = get(page, "meta.result_count") == 0 or "errors" in page
        return [] if is_empty_page and page.keys() <= {"meta", "errors", "includes", "__twarc"} else None
    if "includes" not in page:  # as on every line of a collector that keeps its post under "data"
        return None
    included, users, media = (
        {text_at(one, "id", "media_key"): one for one in list_at(page, f"includes.{kind}")}
        for kind in ("tweets", "users", "media")
    )
    if not (included or users or media):
        return None
    tweets = list_at(page, "data")
    for tweet in tweets or [page["data"]]:  # a stream has one post to a page
        for i, reference in enumerate(references := list_at(tweet, "referenced_tweets")):
            if isinstance(reference, dict) and (original := included.get(text_at(reference, "id"))):
                references[i] = _Reference(reference)
                references[i].original = original
        # Nothing in a row would say these, once it has left its page.
        if username := get(users.get(text_at(tweet, "author_id")), "username"):
            tweet.setdefault("author_username", username)
        keys = list_at(_v2_original(tweet), "attachments.media_keys") or list_at(tweet, "attachments.media_keys")
        if addresses := [url for key in keys if (url := get(media.get(as_text(key)), "url"))]:
            tweet.setdefault("media_urls", addresses)
    return tweets or [page]


# X's API v2, and twarc2's pages and flattened lines.
V2 = Layout(
    "X (API v2)",
    marks=(
        "text referenced_tweets",
        "text note_tweet.text",
        "text edit_history_tweet_ids",
        "text public_metrics.retweet_count",
        "text conversation_id author_id",
    ),
    reads="text",
    text=_v2_text,
    id="id",
    link=_link(*OWN_ID),
    views=_v2_count("impression_count"),
    reposts=_v2_count("retweet_count"),
    likes=_v2_count("like_count"),
    expanded_links=_v2_links,
    images=_v2_images,
    is_repost=lambda tweet: _v2_original(tweet) or has_repost_prefix(text_at(tweet, "text")),
    unpack=_v2_page,
)


# twarc2's CSV, which is X's API v2 flattened, with each line break written as a backslash and an n.
TWARC_CSV = replace(
    V2,
    name="X (twarc2's CSV)",
    marks=("text referenced_tweets.retweeted.id",),
    text=lambda tweet: _v2_text(tweet).replace("\\n", "\n"),
    unpack=None,
)


def _inner(result: Any) -> Any:
    """A post whose replies or visibility are limited is wrapped once more."""
    return get(result, "tweet") or result


def _reposted(result: Record) -> Any:
    return get(_inner(result), "legacy.retweeted_status_result.result", "retweeted_status_result.result")


def _of_web_original(*paths: str) -> Getter:
    return lambda result: get(_inner(_reposted(result)), *paths) or get(_inner(result), *paths)


def _web_author(result: Record) -> Any:
    return get(get(_inner(result), "core.user_results.result"), "core.screen_name", "legacy.screen_name", "rest_id")


def _web_links(result: Record) -> Any:
    original = _inner(_reposted(result) or result)
    return get(original, "note_tweet.note_tweet_results.result.entity_set.urls", "legacy.entities.urls")


_web_text = _of_web_original("note_tweet.note_tweet_results.result.text", "legacy.full_text")

# What x.com sends to a browser, as Zeeschuimer and 4CAT save it.
WEBSITE = Layout(
    "X (its website)",
    marks=("legacy.full_text", "__typename tweet.legacy.full_text"),
    reads="full_text text",
    text=lambda result: without_repost_prefix(as_text(_web_text(result))),
    id=" ".join(_WEB_ID),
    date="legacy.created_at tweet.legacy.created_at",
    link=_link(*_WEB_ID),
    views=_of_web_original("views.count"),
    reposts=_of_web_original("legacy.retweet_count"),
    likes=_of_web_original("legacy.favorite_count"),
    followers="core.user_results.result.legacy.followers_count",
    author=_web_author,
    expanded_links=_web_links,
    images=_of_web_original("legacy.extended_entities.media", "legacy.entities.media"),
    is_repost=_reposted,
)


# X, as snscrape and twscrape save it.
SNSCRAPE = Layout(
    "X (snscrape)",
    marks=("rawContent retweetCount", "renderedContent retweetCount"),
    reads="rawContent content",
    text="retweetedTweet.rawContent retweetedTweet.content rawContent content",
    expanded_links="retweetedTweet.links retweetedTweet.outlinks links outlinks",
    images="retweetedTweet.media.photos retweetedTweet.media media.photos media",
    is_repost="retweetedTweet",
)


# The notes that answer posts. The posts themselves are not in the file.
COMMUNITY_NOTES = Layout(
    "X's Community Notes",
    marks=("noteId tweetId summary",),
    reads="summary tweetId",
    text="summary",
    id="noteId",
    author="noteAuthorParticipantId participantId",
)
