"""The tools that collect posts and save them in a layout of their own."""

import re

from infodemic.sources.markup import has_repost_prefix, plain_text, titled, without_repost_prefix
from infodemic.sources.platforms.layout import Layout, Record, get, text_at

_BOARD_MARKUP = re.compile(r'<br ?/?>|<(?:a|span) [^<>]{0,200}class="quote')
"""The posts of image boards are HTML."""


def _fourcat_text(post: Record) -> str:
    body = without_repost_prefix(text_at(post, "body"))
    return titled(text_at(post, "subject"), plain_text(body) if _BOARD_MARKUP.search(body) else body)


# 4CAT's CSV, which has the same first columns for every platform. Its NDJSON has each platform's own layout.
FOURCAT = Layout(
    "4CAT",
    marks=("thread_id body author timestamp", "thread_id body subject"),
    reads="subject body",
    text=_fourcat_text,
    date="unix_timestamp timestamp",
    link="link tiktok_url url",
    is_repost=lambda post: has_repost_prefix(text_at(post, "body")),
)


def _crowdtangle_text(post: Record) -> str:
    """On Instagram the description is the post. On Facebook it is that of a page that the post links to."""
    on_instagram = "instagram" in text_at(post, "platform", "url", "postUrl").casefold()
    return text_at(post, "description" if on_instagram and not get(post, "message") else "message")


# CrowdTangle's CSV and API, for Facebook and Instagram.
CROWDTANGLE = Layout(
    "CrowdTangle",
    marks=("followers_at_posting post_created", "total_interactions post_created", "platformId postUrl"),
    reads="message description",
    text=_crowdtangle_text,
    id="platformId",
    date="post_created date",
    link="postUrl url",
    attached_links="final_link link",
    views="total_views post_views views",
    reposts="shares statistics.actual.shareCount",
    likes="likes statistics.actual.likeCount statistics.actual.favoriteCount",
    followers="followers_at_posting subscriberCount",
)


def _meltwater_text(mention: Record) -> str:
    """The hit sentence is the passage that matched the search, and for a social post often all that there is."""
    hit, opening = text_at(mention, "hit_sentence"), text_at(mention, "opening_text")
    passage = opening if hit.strip(".… ") in opening else hit
    return titled(without_repost_prefix(text_at(mention, "headline", "title")), without_repost_prefix(passage))


# Meltwater's exports, which mix articles with social posts and hold only passages of each.
MELTWATER = Layout(
    "Meltwater",
    marks=("hit_sentence", "opening_text headline"),
    reads="headline hit_sentence opening_text",
    text=_meltwater_text,
    is_repost=lambda mention: has_repost_prefix(text_at(mention, "hit_sentence", "opening_text")),
)


# Its `id` numbers the rows of its own database, whatever the platform.
FACEPAGER = Layout("Facepager", marks=("object_id object_type query_status",), reads="id", id="object_id")

# weibo-crawler, weibo-search and weiboSpider write China's time, and do not say so.
WEIBO = Layout(
    "Weibo",
    marks=("正文 bid", "微博正文", "bid attitudes_count"),
    reads="",
    zone=lambda _: "+08:00",
)
