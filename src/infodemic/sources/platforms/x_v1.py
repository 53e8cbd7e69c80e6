"""X's API v1.1, as twarc and tweepy save it, and the tweets.js of an account's archive."""

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import has_repost_prefix, without_repost_prefix
from infodemic.sources.records import Record, address, field, get, text_at

_WHOLE_FIRST = ("extended_tweet.full_text", "full_text", "text")


def _text(tweet: Record) -> str:
    # An archive has only the start of a reposted post.
    original = text_at(get(tweet, "retweeted_status"), *_WHOLE_FIRST)
    return original or without_repost_prefix(text_at(tweet, *_WHOLE_FIRST))


LAYOUT = Layout(
    "X (API v1.1 or an archive)",
    marks=(
        "id_str full_text",
        "id_str text",
        "extended_tweet.full_text",
        "retweeted_status.text",
        "retweeted_status.full_text",
    ),
    reads="full_text text",
    text=_text,
    id=field("id_str", "id"),
    date=field("created_at"),
    link=address("https://x.com/i/status/{}", "id_str", "id"),
    counts={
        "reposts": field("retweet_count"),
        "likes": field("retweeted_status.favorite_count", "favorite_count"),
        "followers": field("user.followers_count"),
    },
    is_repost=lambda tweet: get(tweet, "retweeted_status") or has_repost_prefix(text_at(tweet, *_WHOLE_FIRST)),
)
