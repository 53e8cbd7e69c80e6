"""Links in a post's text."""

import re
from functools import lru_cache

LINK_STARTS = (r"https?://", r"www\.")
LINK_START = rf"(?:{LINK_STARTS[0]}|\b{LINK_STARTS[1]})"
"""Cleaning styles, post keys and hashed n-grams are stored and are built on these, so they must never change."""

LINK = re.compile(rf"{LINK_START}\S+", re.IGNORECASE)
"""A link and whatever clings to it, for taking links out of a text."""

WEB_ADDRESS = re.compile(rf"{LINK_STARTS[0]}[^\s/?#<>\"][^\s<>\"]*", re.IGNORECASE)
"""A cell that matches this in full is safe to link to."""

# Scripts without spaces, and their punctuation, run straight on from a link.
_IN_TEXT = re.compile(
    rf"{LINK_START}[^\s<>\"“”«»\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef\u2600-\u27bf\U0001f000-\U0001faff]+",
    re.IGNORECASE,
)
_CUT_OFF = ("…", "...")
_OPENING = {")": "(", "]": "[", "}": "{"}


@lru_cache(maxsize=1 << 15)
def links_in(text: str) -> tuple[str, ...]:
    """Return each link once, in order, without the sentence's punctuation. One that was cut off leads nowhere."""
    links = (_trimmed(link) for link in _IN_TEXT.findall(text) if not link.endswith(_CUT_OFF))
    return tuple(dict.fromkeys(link for link in links if LINK.fullmatch(link)))


def _trimmed(link: str) -> str:
    """A closing bracket belongs to a link only if the link opened it, as Wikipedia's do."""
    link = link.replace("&amp;", "&").partition("](")[0].rstrip(".,;:!?'’*")
    while (last := link[-1]) in _OPENING and link.count(last) > link.count(_OPENING[last]):
        link = link[:-1].rstrip(".,;:!?'’*")
    return link
