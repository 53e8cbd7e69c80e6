"""CrowdTangle's CSV and API, for Facebook and Instagram."""

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import Record, field, get, text_at


def _text(post: Record) -> str:
    """On Instagram the description is the post. On Facebook it is that of a page that the post links to."""
    on_instagram = "instagram" in text_at(post, "platform", "url", "postUrl").casefold()
    return text_at(post, "description" if on_instagram and not get(post, "message") else "message")


LAYOUT = Layout(
    "CrowdTangle",
    marks=("followers_at_posting post_created", "total_interactions post_created", "platformId postUrl"),
    reads="message description",
    text=_text,
    id=field("platformId"),
    date=field("post_created", "date"),
    link=field("postUrl", "url"),
    counts={
        "views": field("total_views", "post_views", "views"),
        "reposts": field("shares", "statistics.actual.shareCount"),
        "likes": field("likes", "statistics.actual.likeCount", "statistics.actual.favoriteCount"),
        "followers": field("followers_at_posting", "subscriberCount"),
    },
)
