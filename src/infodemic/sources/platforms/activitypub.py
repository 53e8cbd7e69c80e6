"""ActivityPub's notes, as in the outbox.json of a Mastodon archive. A boost there holds only a link."""

from infodemic.sources.markup import plain_text
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import titled
from infodemic.sources.records import field, list_at, text_at

LAYOUT = Layout(
    "ActivityPub",
    marks=("content attributedTo",),
    reads="summary content",
    text=lambda note: titled(plain_text(text_at(note, "summary")), plain_text(text_at(note, "content"))),
    id=field("id"),
    date=field("published"),
    link=field("url", "id"),
    counts={"reposts": field("shares.totalItems"), "likes": field("likes.totalItems")},
    unpack=lambda outbox: list_at(outbox, "orderedItems") or None,
)
