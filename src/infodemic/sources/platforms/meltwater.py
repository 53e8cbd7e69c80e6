"""Meltwater's exports, which mix articles with social posts and hold only passages of each."""

from infodemic.sources.platforms.layout import Layout
from infodemic.sources.post_text import has_repost_prefix, titled, without_repost_prefix
from infodemic.sources.records import Record, text_at


def _text(mention: Record) -> str:
    """The hit sentence is the passage that matched the search, and for a social post often all that there is."""
    hit, opening = text_at(mention, "hit_sentence"), text_at(mention, "opening_text")
    passage = opening if hit.strip(".… ") in opening else hit
    return titled(without_repost_prefix(text_at(mention, "headline", "title")), without_repost_prefix(passage))


LAYOUT = Layout(
    "Meltwater",
    marks=("hit_sentence", "opening_text headline"),
    reads="headline hit_sentence opening_text",
    text=_text,
    is_repost=lambda mention: has_repost_prefix(text_at(mention, "hit_sentence", "opening_text")),
)
