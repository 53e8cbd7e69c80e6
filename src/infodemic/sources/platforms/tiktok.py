"""TikTok's videos: from its website, as Zeeschuimer saves them, from its app, and from its Research API."""

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import Record, field, get, text_at

_ID = ("aweme_id", "id")


def _link(video: Record) -> str | None:
    author = text_at(video, "author.uniqueId", "author.unique_id", "username")
    made = f"https://www.tiktok.com/@{author}/video/{text_at(video, *_ID)}" if author else None
    return get(video, "share_url") or made


LAYOUT = Layout(
    "TikTok",
    marks=(
        "desc createTime",
        "desc aweme_id",
        "desc author.uniqueId",
        "desc stats.playCount",
        "video_description create_time",
    ),
    reads="desc video_description",
    text=lambda video: text_at(video, "desc", "video_description"),
    id=field(*_ID),
    date=field("createTime", "create_time"),
    link=_link,
    counts={
        "views": field("statsV2.playCount", "stats.playCount", "statistics.play_count", "view_count"),
        "reposts": field("statsV2.shareCount", "stats.shareCount", "statistics.share_count", "share_count"),
        "likes": field("statsV2.diggCount", "stats.diggCount", "statistics.digg_count", "like_count"),
        "followers": field("authorStats.followerCount"),
    },
)
