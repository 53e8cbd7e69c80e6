"""Meltwater's exports, which mix articles with social posts and hold only passages of each."""

from infodemic.io.platforms.layout import Layout
from infodemic.io.post_text import titled
from infodemic.io.records import Record, text_at


def _text(mention: Record) -> str:
    """The hit sentence is the passage that matched the search, and for a social post often all that there is."""
    hit, opening = text_at(mention, "hit_sentence"), text_at(mention, "opening_text")
    return titled(text_at(mention, "headline", "title"), opening if hit.strip(".… ") in opening else hit)


LAYOUT = Layout(
    "Meltwater", marks=("hit_sentence", "opening_text headline"), reads="headline hit_sentence opening_text", text=_text
)
