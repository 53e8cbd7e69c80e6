"""4CAT's CSV, which has the same first columns for every platform. Its NDJSON has each platform's own layout."""

import re

from infodemic.sources.markup import plain_text
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import has_repost_prefix, titled, without_repost_prefix
from infodemic.sources.records import Record, field, text_at

_BOARD_MARKUP = re.compile(r'<br ?/?>|<(?:a|span) [^<>]{0,200}class="quote')
"""The posts of image boards are HTML."""


def _text(post: Record) -> str:
    body = without_repost_prefix(text_at(post, "body"))
    return titled(text_at(post, "subject"), plain_text(body) if _BOARD_MARKUP.search(body) else body)


LAYOUT = Layout(
    "4CAT",
    marks=("thread_id body author timestamp", "thread_id body subject"),
    reads="subject body",
    text=_text,
    date=field("unix_timestamp", "timestamp"),
    link=field("link", "tiktok_url", "url"),
    is_repost=lambda post: has_repost_prefix(text_at(post, "body")),
)
