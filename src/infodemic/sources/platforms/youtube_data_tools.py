"""The comments that YouTube Data Tools saves, which are HTML."""

from infodemic.sources.markup import plain_text
from infodemic.sources.platforms.layout import Layout
from infodemic.sources.records import text_at

LAYOUT = Layout(
    "YouTube Data Tools",
    marks=("text isReply authorName",),
    reads="text",
    text=lambda comment: plain_text(text_at(comment, "text")),
)
