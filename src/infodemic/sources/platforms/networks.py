"""Reddit, Mastodon, Bluesky and WordPress."""

import re
from typing import Any

from infodemic.records.cells import decoded
from infodemic.sources.markup import attributes, plain_text, titled
from infodemic.sources.platforms.layout import Layout, Record, first_at, get, list_at, text_at


def _reddit_text(post: Record) -> str:
    original = first_at(post, "crosspost_parent_list")
    return titled(text_at(post, "title"), text_at(post, "selftext", "body") or text_at(original, "selftext"))


def _reddit_link(post: Record) -> str:
    """A submission's `url` is the page that it points to."""
    link = text_at(post, "permalink", "full_link")
    return f"https://www.reddit.com{link}" if link.startswith("/") else link


def _reddit_target(post: Record) -> str:
    """The `url` of a submission that points nowhere is its own page."""
    url = text_at(post, "url")
    return "" if f"/comments/{text_at(post, 'id')}/" in url else url


def _reddit_images(post: Record) -> list[str]:
    gallery = decoded(get(post, "media_metadata"))
    pictures = gallery.values() if isinstance(gallery, dict) else ()
    return [text_at(post, "url"), *(text_at(picture, "s.u").replace("&amp;", "&") for picture in pictures)]


def _listing(listing: Any) -> list[Any] | None:
    """Each comment holds a listing of its replies."""
    if get(listing, "kind") != "Listing":
        return None
    children = list_at(listing, "data.children")
    return [post for child in children for post in (child, *(_listing(get(child, "data.replies")) or []))]


# Reddit's submissions and comments: its API's listings, PRAW's tables, and the Pushshift and Arctic Shift dumps.
REDDIT = Layout(
    "Reddit",
    marks=(
        "title selftext",
        "subreddit body",
        "link_id body",
        "title body score num_comments",
        "title body score comms_num",
    ),
    reads="title selftext body",
    text=_reddit_text,
    id="id",
    date="created_utc created",
    link=_reddit_link,
    upvotes="score ups",
    attached_links=_reddit_target,
    images=_reddit_images,
    unpack=_listing,
)


def _mastodon_text(status: Record) -> str:
    original = get(status, "reblog") if get(status, "reblog.content") else status
    return titled(text_at(original, "spoiler_text"), plain_text(text_at(original, "content")))


def _mastodon_thread(context: Record) -> list[Any] | None:
    """The statuses above and below one in its thread."""
    is_context = context.keys() == {"ancestors", "descendants"}
    return list_at(context, "ancestors") + list_at(context, "descendants") if is_context else None


# Mastodon's statuses, as its API gives them, and those of the servers built on it, such as Truth Social and Gab.
MASTODON = Layout(
    "Mastodon",
    marks=("content spoiler_text", "content account.acct", "content reblogs_count", "reblog.content"),
    reads="spoiler_text content text",
    text=_mastodon_text,
    id="id",
    link="reblog.url url uri",
    reposts="reblog.reblogs_count reblogs_count",
    likes="reblog.favourites_count favourites_count",
    attached_links="reblog.card.url",
    images="reblog.media_attachments media_attachments",
    is_repost="reblog.content",
    unpack=_mastodon_thread,
)


# ActivityPub's notes, as in the outbox.json of a Mastodon archive. A boost there holds only a link.
ACTIVITYPUB = Layout(
    "ActivityPub",
    marks=("content attributedTo",),
    reads="summary content",
    text=lambda note: titled(plain_text(text_at(note, "summary")), plain_text(text_at(note, "content"))),
    id="id",
    date="published",
    link="url id",
    reposts="shares.totalItems",
    likes="likes.totalItems",
    unpack=lambda outbox: list_at(outbox, "orderedItems") or None,
)


def _bluesky_link(post: Record) -> str | None:
    found = re.fullmatch(r"at://([^/]+)/app\.bsky\.feed\.post/(\w+)", text_at(post, "uri"))
    return f"https://bsky.app/profile/{found[1]}/post/{found[2]}" if found else None


def _bluesky_links(post: Record) -> list[Any]:
    """The text shows only the start of each."""
    return [get(feature, "uri") for facet in list_at(post, "record.facets") for feature in list_at(facet, "features")]


def _bluesky_thread(view: Any) -> list[Any]:
    """Return the posts above this one, itself, and its replies. One that is deleted or blocked has no `post`."""
    if not get(view, "post"):
        return []
    replies = [post for reply in list_at(view, "replies") for post in _bluesky_thread(reply)]
    return [*_bluesky_thread(get(view, "parent")), {"post": get(view, "post")}, *replies]


# Bluesky's feeds, searches and threads, from its API or its Python client.
BLUESKY = Layout(
    "Bluesky",
    marks=("uri record.text",),
    reads="text",
    text="record.text",
    id="uri",
    date="record.createdAt record.created_at indexedAt",
    link=_bluesky_link,
    expanded_links=_bluesky_links,
    attached_links="record.embed.external.uri record.embed.media.external.uri embed.external.uri",
    images="embed.images embed.media.images",
    unpack=lambda page: _bluesky_thread(page["thread"]) if get(page, "thread.post.record") else None,
)


def _wordpress_text(post: Record) -> str:
    return titled(plain_text(text_at(post, "title.rendered")), plain_text(text_at(post, "content.rendered")))


# Posts and comments from WordPress's REST API.
WORDPRESS = Layout(
    "WordPress",
    marks=("content.rendered",),
    reads="title content",
    text=_wordpress_text,
    id="id",
    date="date_gmt date",
    link="link",
    author=lambda post: get(first_at(post, "_embedded.author"), "name") or get(post, "author_name", "author"),
    attached_links=lambda post: attributes(text_at(post, "content.rendered"), "a", "href"),
    images=lambda post: [
        get(post, "jetpack_featured_media_url"),
        *attributes(text_at(post, "content.rendered"), "img", "src"),
    ],
)
