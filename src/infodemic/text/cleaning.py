"""Text cleaning. A detector stores the name of its style, so a style's output must never change."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

import emoji
import ftfy

Style = Literal["none", "light", "canmd"]

MAX_CHARACTERS = 20_000
"""Only the start of a longer post is read, which bounds the time that one post can take."""

_REMEMBERED_CHARACTERS = 1000
_URL = re.compile(r"(?:https?://|\bwww\.)\S+", re.IGNORECASE)
_MAYBE_EMOJI = re.compile("[\xa9\xae\u203c-\u3299\ufe0e\ufe0f\U0001f000-\U0010ffff]")  # far quicker than looking
_MENTION = re.compile(r"(?<!\w)@\w+")
_HASHTAG = re.compile(r"(?<!\w)#(\w+)")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_SENTENCE_MARKS = frozenset(".,!?'\"-:;%$()")


def clean(text: str, style: Style) -> str:
    """Return the text that an encoder reads.

    `none` is for models that read posts as they are. The others repair garbled characters, turn emoji into
    words and shorten URLs to one token. `canmd` (Yue et al. 2022, section 4.1) also turns mentions and hashtags
    into tokens and removes special characters. It keeps a hashtag's words and the letters of every script.
    """
    if style == "none":
        return text
    return (_clean_short if len(text) <= _REMEMBERED_CHARACTERS else _clean)(text, style)


def _clean(text: str, style: Style) -> str:
    text = _URL.sub(" url ", _repair(text))
    if _MAYBE_EMOJI.search(text):
        text = emoji.replace_emoji(text, lambda _, data: f" {_emoji_name(data['en'])} ")
    if style == "canmd":
        text = _MENTION.sub(" user ", text)
        text = _HASHTAG.sub(lambda tag: f" hashtag {_WORD_BREAK.sub(' ', tag[1])} ", text)
        text = "".join(c if _is_ordinary(c) else " " for c in text)
    return " ".join(text.split())


# The audit, the method and the queue each clean the same posts.
_clean_short = lru_cache(maxsize=1 << 16)(_clean)


def text_key(text: str) -> str:
    """Return what two copies of a post share, whatever their case, spacing or link addresses."""
    return clean(text, "light").casefold()


def whole_characters(text: str) -> str:
    """Replace half an emoji, as JSON from a platform may end a cut-off post with, since UTF-8 cannot hold it."""
    return text if text.isascii() else ftfy.fixes.fix_surrogates(text)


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
