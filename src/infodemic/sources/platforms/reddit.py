"""Reddit's submissions and comments: its API's listings, PRAW's tables, and the Pushshift and Arctic Shift dumps."""

from typing import Any

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import titled
from infodemic.sources.records import Record, field, get, list_at, text_at


def _text(post: Record) -> str:
    original = next(iter(list_at(post, "crosspost_parent_list")), None)
    return titled(text_at(post, "title"), text_at(post, "selftext", "body") or text_at(original, "selftext"))


def _link(post: Record) -> str:
    """A submission's `url` is the page that it points to."""
    link = text_at(post, "permalink", "full_link")
    return f"https://www.reddit.com{link}" if link.startswith("/") else link


def _unpack(listing: Any) -> list[Any] | None:
    """Each comment holds a listing of its replies."""
    if get(listing, "kind") != "Listing":
        return None
    children = list_at(listing, "data.children")
    return [post for child in children for post in (child, *(_unpack(get(child, "data.replies")) or []))]


LAYOUT = Layout(
    "Reddit",
    marks=(
        "title selftext",
        "subreddit body",
        "link_id body",
        "title body score num_comments",
        "title body score comms_num",
    ),
    reads="title selftext body",
    text=_text,
    id=field("id"),
    date=field("created_utc", "created"),
    link=_link,
    counts={"upvotes": field("score", "ups")},
    unpack=_unpack,
)
