"""Mastodon's statuses, as its API gives them, and those of the servers built on it, such as Truth Social and Gab."""

from typing import Any

from infodemic.sources.markup import plain_text
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import titled
from infodemic.sources.records import Record, field, get, list_at, text_at


def _text(status: Record) -> str:
    original = get(status, "reblog") if get(status, "reblog.content") else status
    return titled(text_at(original, "spoiler_text"), plain_text(text_at(original, "content")))


def _unpack(context: Record) -> list[Any] | None:
    """The statuses above and below one in its thread."""
    is_context = context.keys() == {"ancestors", "descendants"}
    return list_at(context, "ancestors") + list_at(context, "descendants") if is_context else None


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
    unpack=_unpack,
)
