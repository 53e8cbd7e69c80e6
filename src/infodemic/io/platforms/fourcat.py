"""4CAT's CSV, which has the same first columns for every platform. Its NDJSON has each platform's own layout."""

from infodemic.io.platforms.layout import Layout
from infodemic.io.post_text import has_repost_prefix, titled, without_repost_prefix
from infodemic.io.records import field, text_at

LAYOUT = Layout(
    "4CAT",
    marks=("thread_id body author timestamp", "thread_id body subject"),
    reads="subject body",
    text=lambda post: titled(text_at(post, "subject"), without_repost_prefix(text_at(post, "body"))),
    date=field("unix_timestamp", "timestamp"),
    link=field("link", "tiktok_url", "url"),
    is_repost=lambda post: has_repost_prefix(text_at(post, "body")),
)
