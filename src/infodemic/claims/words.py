"""The words of a text, in a form that lets a post's be compared with a claim's."""

import re
import unicodedata
from collections.abc import Iterable

from infodemic.text.repeats import UNSPACED

_LINK = re.compile(r"\burl\b|pic\.twitter\.com/\S+")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|_")
"""Between the words of a hashtag or a handle."""
_INDIC = "\u0900-\u0963\u0966-\u0dff"
"""Without their vowel signs, which `\\w` leaves out, words in these scripts would fall apart."""
_WORD = re.compile(rf"(?=([{UNSPACED}]{{2}}))|((?:(?![{UNSPACED}])[\w{_INDIC}])+)")
_ASCII_WORD = re.compile(r"\w+")
_ACCENT = re.compile("[\u0300-\u036f]")
_SHORT_STEM, _LONG_STEM = 4, 6
_LONGEST_GRAMMAR = 3


def words_of(cleaned: str) -> list[str]:
    """In a script without spaces, each pair of characters is a word."""
    text = _JOINT.sub(" ", _LINK.sub(" ", cleaned)).lower()
    return _ASCII_WORD.findall(text) if text.isascii() else [pair or word for pair, word in _WORD.findall(text)]


def telling_words(cleaned: str) -> list[str]:
    """Most short words of the Latin script are grammar."""
    return [word for word in words_of(cleaned) if len(word) > _LONGEST_GRAMMAR or not word.isascii()]


def stems_of(words: Iterable[str]) -> set[str]:
    """A short and a long stem of each word, so that two forms of a word match at least by half."""
    return {key for word in words for key in (stem(word), stem(word, _LONG_STEM) + "-")}


def stem(word: str, letters: int = _SHORT_STEM) -> str:
    """A word's first letters, without the accents that posts often leave out."""
    if word.isascii():
        return word[:letters]
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))[:letters]
