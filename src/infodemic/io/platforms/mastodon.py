"""Mastodon's statuses, as its API gives them, and those of the servers built on it, such as Truth Social and Gab."""

from infodemic.io.markup import plain_text
from infodemic.io.platforms.layout import Layout
from infodemic.io.post_text import titled
from infodemic.io.records import Record, field, get, text_at


def _text(status: Record) -> str:
    original = get(status, "reblog") if get(status, "reblog.content") else status
    return titled(text_at(original, "spoiler_text"), plain_text(text_at(original, "content")))


LAYOUT = Layout(
    "Mastodon",
    marks=("content spoiler_text", "content account.acct", "content reblogs_count", "reblog.content"),
    reads="spoiler_text content text",
    text=_text,
    id=field("id"),
    date=field("created_at"),
    link=field("reblog.url", "url", "uri"),
    counts={
        "reposts": field("reblog.reblogs_count", "reblogs_count"),
        "likes": field("reblog.favourites_count", "favourites_count"),
        "followers": field("account.followers_count"),
    },
    is_repost=field("reblog.content"),
)
