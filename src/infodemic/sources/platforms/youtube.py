"""Comments, comment threads and videos from YouTube's Data API."""

from typing import Any

from infodemic.sources.markup import plain_text
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import titled
from infodemic.sources.records import Record, get, list_at, text_at


def _snippet(item: Record) -> Any:
    return get(item, "snippet.topLevelComment.snippet", "snippet") or item


def _text(item: Record) -> str:
    snippet = _snippet(item)
    comment = text_at(snippet, "textOriginal") or plain_text(text_at(snippet, "textDisplay"))
    return comment or titled(text_at(snippet, "title"), text_at(snippet, "description"))


def _link(item: Record) -> str | None:
    if get(_snippet(item), "title"):
        return f"https://www.youtube.com/watch?v={text_at(item, 'id.videoId', 'snippet.resourceId.videoId', 'id')}"
    video, comment = text_at(item, "snippet.videoId", "videoId"), text_at(item, "id")
    return f"https://www.youtube.com/watch?v={video}&lc={comment}" if video else None


def _unpack(page: Record) -> list[Any] | None:
    threads = [item for item in list_at(page, "items") if get(item, "snippet.topLevelComment")]
    return [comment for thread in threads for comment in (thread, *list_at(thread, "replies.comments"))] or None


LAYOUT = Layout(
    "YouTube",
    marks=(
        *(
            f"{place}{name}"
            for place in ("snippet.topLevelComment.snippet.", "snippet.", "")
            for name in ("textOriginal", "textDisplay")
        ),
        "snippet.channelId snippet.title",
    ),
    reads="textOriginal textDisplay title description",
    text=_text,
    id=lambda item: get(item, "id.videoId", "id"),
    date=lambda item: get(_snippet(item), "publishedAt"),
    link=_link,
    counts={
        "views": lambda item: get(item, "statistics.viewCount"),
        "likes": lambda item: get(item, "statistics.likeCount") or get(_snippet(item), "likeCount"),
    },
    unpack=_unpack,
)
