"""Instagram's and Threads' posts, as Zeeschuimer and Instaloader save them."""

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import Record, field, get, list_at, text_at


def _text(post: Record) -> str:
    older = next(iter(list_at(post, "edge_media_to_caption.edges")), None)
    reposted = "text_post_app_info.share_info.reposted_post.caption.text"
    return text_at(post, reposted, "caption.text") or text_at(older, "node.text")


def _link(post: Record) -> str | None:
    site = "threads.com/t" if get(post, "text_post_app_info") else "instagram.com/p"
    return f"https://www.{site}/{code}/" if (code := text_at(post, "code", "shortcode")) else None


LAYOUT = Layout(
    "Instagram or Threads",
    marks=("caption.text code", "caption.text pk", "caption.text taken_at", "edge_media_to_caption.edges"),
    reads="caption text",
    text=_text,
    id=field("pk", "id"),
    date=field("taken_at", "taken_at_timestamp"),
    link=_link,
    counts={
        "views": field("play_count", "view_count", "video_view_count"),
        "likes": field("like_count", "edge_media_preview_like.count", "edge_liked_by.count"),
    },
)
