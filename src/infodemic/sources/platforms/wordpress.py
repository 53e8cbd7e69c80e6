"""Posts and comments from WordPress's REST API."""

from infodemic.sources.markup import plain_text
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import titled
from infodemic.sources.records import Record, field, text_at


def _text(post: Record) -> str:
    return titled(plain_text(text_at(post, "title.rendered")), plain_text(text_at(post, "content.rendered")))


LAYOUT = Layout(
    "WordPress",
    marks=("content.rendered",),
    reads="title content",
    text=_text,
    id=field("id"),
    date=field("date_gmt", "date"),
    link=field("link"),
)
