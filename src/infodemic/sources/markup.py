"""From HTML to the text that a reader would see."""

from selectolax.lexbor import LexborHTMLParser

from infodemic.records.limits import MAX_HTML_TAGS

_BREAKS = "br, p, div, li, tr, td, th, blockquote, pre, figcaption, h1, h2, h3, h4, h5, h6"
_BREAK = "\u2029"
"""Marks where the page starts a line. The line breaks in its source are only spaces."""


def plain_text(html: str) -> str:
    page = LexborHTMLParser("<".join(html.split("<", MAX_HTML_TAGS + 1)[: MAX_HTML_TAGS + 1]))
    page.strip_tags(["script", "style"])
    for node in page.css(_BREAKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    lines = (" ".join(line.split()) for line in page.text().split(_BREAK))
    return "\n".join(filter(None, lines))
