"""From what exports wrap a post in (HTML, pieces, a title, a repost's prefix) to the text that a reader would see."""

import re
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from infodemic.records.cells import as_text
from infodemic.records.limits import MAX_HTML_TAGS

_BREAKS = "br, p, div, li, tr, td, th, blockquote, pre, figcaption, h1, h2, h3, h4, h5, h6"
_BREAK = "\u2029"
"""Marks where the page starts a line. The line breaks in its source are only spaces."""
_PLACEHOLDER = re.compile(r"\[ ?(?:removed|deleted)(?: by \w+| by Reddit .*)? ?\]\s*", re.IGNORECASE)
_PARAGRAPHS = re.compile(r"<(?:p|div)[ >].*</(?:p|div|ul|ol|blockquote|figure)>\s*", re.DOTALL)
_REPOST_PREFIX = re.compile(r"^RT @\w+: ?")


def post_text(cell: Any) -> str:
    """Return the post in a cell of any file, whatever its layout."""
    if not isinstance(cell, str):
        return _joined(cell) if isinstance(cell, list) else as_text(cell)
    if cell[:1] == "<" and _PARAGRAPHS.fullmatch(cell):
        return plain_text(cell)
    return "" if cell[:1] == "[" and _PLACEHOLDER.fullmatch(cell) else cell


def _joined(pieces: list[Any]) -> str:
    """Pieces of formatted text carry their own spaces. Bare words, sentences and paragraphs need them put in."""
    texts = [piece.get("text") if isinstance(piece, dict) else piece for piece in pieces]
    if not all(isinstance(text, str) for text in texts):
        return as_text(pieces)
    bare = all(isinstance(piece, str) and piece == piece.strip() for piece in pieces)
    return (" " if bare else "").join(map(str, texts))


def titled(title: str, body: str) -> str:
    title, body = post_text(title).strip(), post_text(body).strip()
    return body if body.startswith(title) else f"{title}\n\n{body}".strip()


def without_repost_prefix(text: str) -> str:
    return _REPOST_PREFIX.sub("", text)


def has_repost_prefix(text: str) -> bool:
    return bool(_REPOST_PREFIX.match(text))


def plain_text(html: str) -> str:
    page = _page(html)
    page.strip_tags(["script", "style"])
    for node in page.css(_BREAKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    lines = (" ".join(line.split()) for line in page.text().split(_BREAK))
    return "\n".join(filter(None, lines))


def attributes(html: str, tag: str, name: str) -> list[str | None]:
    return [node.attrs.get(name) for node in _page(html).css(tag)] if f"<{tag} " in html else []


def _page(html: str) -> LexborHTMLParser:
    return LexborHTMLParser("<".join(html.split("<", MAX_HTML_TAGS + 1)[: MAX_HTML_TAGS + 1]))
