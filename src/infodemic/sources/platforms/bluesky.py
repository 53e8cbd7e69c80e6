"""Bluesky's feeds, searches and threads, from its API or its Python client."""

import re
from typing import Any

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import Record, field, get, list_at, text_at


def _link(post: Record) -> str | None:
    found = re.fullmatch(r"at://([^/]+)/app\.bsky\.feed\.post/(\w+)", text_at(post, "uri"))
    return f"https://bsky.app/profile/{found[1]}/post/{found[2]}" if found else None


def _thread(view: Any) -> list[Any]:
    """Return the posts above this one, itself, and its replies. One that is deleted or blocked has no `post`."""
    if not get(view, "post"):
        return []
    replies = [post for reply in list_at(view, "replies") for post in _thread(reply)]
    return [*_thread(get(view, "parent")), {"post": get(view, "post")}, *replies]


LAYOUT = Layout(
    "Bluesky",
    marks=("uri record.text",),
    reads="text",
    text=lambda post: text_at(post, "record.text"),
    id=field("uri"),
    date=field("record.createdAt", "record.created_at", "indexedAt"),
    link=_link,
    counts={"reposts": field("repostCount", "repost_count"), "likes": field("likeCount", "like_count")},
    unpack=lambda page: _thread(page["thread"]) if get(page, "thread.post.record") else None,
)
