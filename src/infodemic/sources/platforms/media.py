"""YouTube, TikTok, Instagram and Threads."""

from typing import Any

from infodemic.sources.markup import attributes, plain_text, titled
from infodemic.sources.platforms.layout import OWN_ID, Layout, Record, first_at, get, list_at, text_at


def _snippet(item: Record) -> Any:
    return get(item, "snippet.topLevelComment.snippet", "snippet") or item


def _youtube_text(item: Record) -> str:
    snippet = _snippet(item)
    comment = text_at(snippet, "textOriginal") or plain_text(text_at(snippet, "textDisplay"))
    return comment or titled(text_at(snippet, "title"), text_at(snippet, "description"))


def _youtube_link(item: Record) -> str | None:
    if get(_snippet(item), "title"):
        return "https://www.youtube.com/watch?v=" + text_at(item, "id.videoId", "snippet.resourceId.videoId", *OWN_ID)
    video, comment = text_at(item, "snippet.videoId", "videoId"), text_at(item, *OWN_ID)
    return f"https://www.youtube.com/watch?v={video}&lc={comment}" if video else None


def _youtube_threads(page: Record) -> list[Any] | None:
    threads = [item for item in list_at(page, "items") if get(item, "snippet.topLevelComment")]
    return [comment for thread in threads for comment in (thread, *list_at(thread, "replies.comments"))] or None


# Comments, comment threads and videos from YouTube's Data API.
YOUTUBE = Layout(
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
    text=_youtube_text,
    id="id.videoId id",
    date=lambda item: get(_snippet(item), "publishedAt"),
    link=_youtube_link,
    views="statistics.viewCount",
    likes=lambda item: get(item, "statistics.likeCount") or get(_snippet(item), "likeCount"),
    author=lambda item: get(_snippet(item), "authorDisplayName", "videoOwnerChannelTitle", "channelTitle"),
    images="snippet.thumbnails.high snippet.thumbnails.default",
    unpack=_youtube_threads,
)


# The comments that YouTube Data Tools saves, which are HTML.
YOUTUBE_DATA_TOOLS = Layout(
    "YouTube Data Tools",
    marks=("text isReply authorName",),
    reads="text",
    expanded_links=lambda comment: attributes(text_at(comment, "text"), "a", "href"),
    text=lambda comment: plain_text(text_at(comment, "text")),
)


def _tiktok_link(video: Record) -> str | None:
    author = text_at(video, "author.uniqueId", "author.unique_id", "username")
    made = f"https://www.tiktok.com/@{author}/video/{text_at(video, 'aweme_id', 'id')}" if author else None
    return get(video, "share_url") or made


def _tiktok_images(video: Record) -> list[Any]:
    """A slide show's pictures, or else a video's cover. Each is listed at several servers."""
    slides = [first_at(image, "imageURL.urlList") for image in list_at(video, "imagePost.images")]
    return slides or [first_at(video, "video.cover.url_list") or get(video, "video.cover")]


# TikTok's videos: from its website, as Zeeschuimer saves them, from its app, and from its Research API.
TIKTOK = Layout(
    "TikTok",
    marks=(
        "desc createTime",
        "desc aweme_id",
        "desc author.uniqueId",
        "desc stats.playCount",
        "video_description create_time",
    ),
    reads="desc video_description",
    text="desc video_description",
    id="aweme_id id",
    date="createTime create_time",
    link=_tiktok_link,
    images=_tiktok_images,
    views="statsV2.playCount stats.playCount statistics.play_count view_count",
    reposts="statsV2.shareCount stats.shareCount statistics.share_count share_count",
    likes="statsV2.diggCount stats.diggCount statistics.digg_count like_count",
    followers="authorStats.followerCount",
)


def _instagram_text(post: Record) -> str:
    older = first_at(post, "edge_media_to_caption.edges")
    reposted = "text_post_app_info.share_info.reposted_post.caption.text"
    return text_at(post, reposted, "caption.text") or text_at(older, "node.text")


def _instagram_link(post: Record) -> str | None:
    site = "threads.com/t" if get(post, "text_post_app_info") else "instagram.com/p"
    return f"https://www.{site}/{code}/" if (code := text_at(post, "code", "shortcode")) else None


def _instagram_images(post: Record) -> list[Any]:
    """Each picture is listed in several sizes, the largest first."""
    older = [get(edge, "node") for edge in list_at(post, "edge_sidecar_to_children.edges")]
    slides = list_at(post, "carousel_media") or older or [post]
    return [first_at(slide, "image_versions2.candidates") or get(slide, "display_url") for slide in slides]


# Instagram's and Threads' posts, as Zeeschuimer and Instaloader save them.
INSTAGRAM = Layout(
    "Instagram or Threads",
    marks=("caption.text code", "caption.text pk", "caption.text taken_at", "edge_media_to_caption.edges"),
    reads="caption text",
    text=_instagram_text,
    id="pk id",
    date="taken_at taken_at_timestamp",
    link=_instagram_link,
    attached_links="text_post_app_info.link_preview_attachment.url",
    images=_instagram_images,
    views="play_count view_count video_view_count",
    likes="like_count edge_media_preview_like.count edge_liked_by.count",
)
