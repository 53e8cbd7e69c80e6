"""Putting a post's text together from what an export holds: pieces, a title, HTML or a placeholder."""

import re
from typing import Any

from infodemic.records.cells import as_text
from infodemic.sources.markup import plain_text

_PLACEHOLDER = re.compile(r"\[ ?(?:removed|deleted)(?: by \w+| by Reddit .*)? ?\]\s*", re.IGNORECASE)
_PARAGRAPHS = re.compile(r"<(?:p|div)[ >].*</(?:p|div|ul|ol|blockquote|figure)>\s*", re.DOTALL)
_REPOST_PREFIX = re.compile(r"^RT @\w+: ?")


def post_text(cell: Any) -> str:
    """Return the post in a cell of any file, whatever its layout."""
    if not isinstance(cell, str):
        return joined(cell) if isinstance(cell, list) else as_text(cell)
    if cell[:1] == "<" and _PARAGRAPHS.fullmatch(cell):
        return plain_text(cell)
    return "" if cell[:1] == "[" and _PLACEHOLDER.fullmatch(cell) else cell


def joined(pieces: list[Any]) -> str:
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
