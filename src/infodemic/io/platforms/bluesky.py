"""Bluesky's feeds and searches, from its API or its Python client."""

import re

from infodemic.io.platforms.layout import Layout
from infodemic.io.records import Record, field, text_at


def _link(post: Record) -> str | None:
    found = re.fullmatch(r"at://([^/]+)/app\.bsky\.feed\.post/(\w+)", text_at(post, "uri"))
    return f"https://bsky.app/profile/{found[1]}/post/{found[2]}" if found else None


LAYOUT = Layout(
    "Bluesky",
    marks=("uri record.text",),
    reads="text",
    text=lambda post: text_at(post, "record.text"),
    id=field("uri"),
    date=field("record.createdAt", "record.created_at", "indexedAt"),
    link=_link,
    counts={"reposts": field("repostCount", "repost_count"), "likes": field("likeCount", "like_count")},
)
