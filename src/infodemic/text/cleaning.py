"""Text cleaning. A detector stores the name of its style, so a style's output must never change."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

import emoji
import ftfy

from infodemic.text.links import LINK

Style = Literal["none", "light", "canmd", "spaced"]

LINK_TOKEN = "$URL$"
"""What `spaced` puts for a link. The encoder learns it as one new token."""

MAX_CHARACTERS = 20_000
"""Only the start of a longer post is read, which bounds the time that one post can take."""

_REMEMBERED_CHARACTERS = 1000
_MAYBE_EMOJI = re.compile("[\xa9\xae\u203c-\u3299\ufe0e\ufe0f\U0001f000-\U0010ffff]")  # far quicker than looking
_MENTION = re.compile(r"(?<!\w)@\w+")
_HASHTAG = re.compile(r"(?<!\w)#(\w+)")
_TAG_MARK = re.compile("[#@]")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_SENTENCE_MARKS = frozenset(".,!?'\"-:;%$()")


def clean(text: str, style: Style) -> str:
    """Return the text that an encoder reads.

    `none` is for models that read posts as they are. The others repair garbled characters and shorten URLs, and keep
    the letters of every script. `light` turns emoji into words. `spaced` follows the code of Yue et al. 2022: it puts
    spaces around # and @, and removes emoji and special characters. `canmd`, which stored detectors name, is `light`
    without special characters and with a word for each mention and hashtag.
    """
    if style == "none":
        return text
    return (_clean_short if len(text) <= _REMEMBERED_CHARACTERS else _clean)(text, style)


def _clean(text: str, style: Style) -> str:
    if style == "spaced":
        return _spaced(text) or _clean(text, "light")  # or every post of emoji alone would get one arbitrary score
    text = LINK.sub(" url ", _repair(text))
    if _MAYBE_EMOJI.search(text):
        text = emoji.replace_emoji(text, lambda _, data: f" {_emoji_name(data['en'])} ")
    if style == "canmd":
        text = _MENTION.sub(" user ", text)
        text = _HASHTAG.sub(lambda tag: f" hashtag {_WORD_BREAK.sub(' ', tag[1])} ", text)
        text = "".join(c if _is_ordinary(c) else " " for c in text)
    return " ".join(text.split())


def _spaced(text: str) -> str:
    text = LINK.sub(f" {LINK_TOKEN} ", _repair(text))
    if _MAYBE_EMOJI.search(text):
        text = emoji.replace_emoji(text, " ")
    text = "".join(c if c in "#@" or _is_ordinary(c) else " " for c in text)
    return " ".join(_TAG_MARK.sub(r" \g<0> ", text).split())


# The audit, the method and the queue each clean the same posts.
_clean_short = lru_cache(maxsize=1 << 16)(_clean)


def text_key(text: str) -> str:
    """Return what two copies of a post share, whatever their case, spacing or link addresses."""
    return clean(text, "light").casefold()


def whole_characters(text: str) -> str:
    """Replace half an emoji, as JSON from a platform may end a cut-off post with, since UTF-8 cannot hold it."""
    try:
        text.encode()  # quicker than a search
    except UnicodeError:
        return ftfy.fixes.fix_surrogates(text)
    return text


def _repair(text: str) -> str:
    text = text[:MAX_CHARACTERS]
    if text.isascii() and text.isprintable() and "&" not in text:
        return text  # nothing for ftfy to do, and it is the slow step
    return ftfy.fix_text(text, unescape_html=True, normalization="NFKC")


def _emoji_name(code: str) -> str:
    return code.strip(":").replace("_", " ")


def _is_ordinary(character: str) -> bool:
    # Category M holds the vowel signs without which Hindi or Thai words fall apart.
    return character in _SENTENCE_MARKS or unicodedata.category(character)[0] in "LMN"
