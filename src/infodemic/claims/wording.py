"""What a post says, without the handles, links and emoji around it."""

import html
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import ftfy

from infodemic.text.cleaning import MAX_CHARACTERS, clean
from infodemic.text.repeats import UNSPACED

_WRAPPING = re.compile(r"^rt\b(?=\W*@)|(?:https?://|\bwww\.)\S+|(?<!\w)@\w+|\b_?url_?\b|:[a-z][\w&'’.-]+:", re.I)
"""Links and emoji also as exports write them: `_URL_` and `:clown_face:`."""
_EMOJI = re.compile("[\u2190-\u2bff\ufe0f\u200d\U0001f000-\U0001faff]+")
_VOWEL_SIGNS = "\u0900-\u0963\u0971-\u0dff"
_WORD = re.compile(f"[{UNSPACED}]|(?:[^\\W_{UNSPACED}]|[{_VOWEL_SIGNS}])+")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]{{2,}}")
_STEM_LETTERS = 5
_MOST_WORDS = 80
"""Any two long essays on one subject share many words, so only a post's opening counts."""
_LEAST_SHARE_SAID = 0.7


@lru_cache(maxsize=1 << 16)
def bare(text: str) -> str:
    text = html.unescape(text[:MAX_CHARACTERS])
    if not text.isascii():
        text = _EMOJI.sub(" ", unicodedata.normalize("NFKC", ftfy.fix_encoding(text)))
    return " ".join(_WRAPPING.sub(" ", text).split())


def wording(text: str) -> str:
    """Return what copies of a post share: its words, in lower case. It is empty for a post with none."""
    return " ".join(_WORD.findall(bare(text).casefold()))


def terms(words: str) -> set[str]:
    """The starts of a wording's words, which stand in for stems in any language, and pairs of unspaced characters."""
    opening = words.split()[:_MOST_WORDS]
    found = {word[:_STEM_LETTERS] for word in opening}
    if not words.isascii():
        found.update(a + b for run in _UNSPACED_RUN.findall("".join(opening)) for a, b in pairwise(run))
    return found


def encoder_text(text: str) -> str:
    """Return the text that the detector embedded, so that the cache serves, unless much of it is wrapping.

    Posts that end in the same row of emoji would otherwise be grouped by it.
    """
    cleaned, said = clean(text, "light"), bare(text)
    return cleaned if len(said) >= _LEAST_SHARE_SAID * len(cleaned) else clean(said, "light")
