"""The words of a text, in forms that let it be compared with another in any language."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from infodemic.text.cleaning import clean
from infodemic.text.links import LINK
from infodemic.text.repeats import UNSPACED, decoded

_WRAPPING = re.compile(
    rf"^rt\b(?=\W*@)|{LINK.pattern}|pic\.twitter\.com/\S+|(?<!\w)@\w+|\b_?url_?\b|:[a-z][\w&'’.-]+:", re.IGNORECASE
)
"""Links and emoji also as exports write them: `_URL_` and `:clown_face:`."""
_CLEANED_LINK = re.compile(r"\burl\b|pic\.twitter\.com/\S+")
_EMOJI = re.compile("[\u2190-\u2bff\ufe0f\u200d\U0001f000-\U0001faff]+")
_HASHTAG = re.compile(r"#\w+")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])")
"""Between the words of a hashtag or a handle."""
_INDIC = "\u0900-\u0963\u0966-\u0dff"
"""Without their vowel signs, which `\\w` leaves out, words in these scripts would fall apart."""
_WORD = re.compile(f"[{UNSPACED}]|(?:[^\\W_{UNSPACED}]|[{_INDIC}])+")
_ASCII_WORD = re.compile("[a-z0-9]+")  # the same words, several times as quickly
_PAIR_OR_WORD = re.compile(f"([{UNSPACED}])(?= ([{UNSPACED}]))|([^ {UNSPACED}]+)")
_ACCENT = re.compile("[\u0300-\u036f]")

# All set by eye.
_SHORT_STEM, _TERM_STEM, _LONG_STEM = 4, 5, 6
_LONGEST_GRAMMAR = 3
_MOST_TERMS = 80
"""Any two long essays on one subject share many words, so only a post's opening counts."""
_LEAST_SHARE_SAID = 0.7


@lru_cache(maxsize=1 << 16)
def bare(text: str) -> str:
    """Return what a post says, without the handles, links and emoji around it."""
    text = decoded(text)
    return " ".join(_WRAPPING.sub(" ", text if text.isascii() else _EMOJI.sub(" ", text)).split())


def encoder_text(text: str) -> str:
    """Return the text that the detector embedded, so that the cache serves, unless much of it is wrapping.

    Posts that end in the same row of emoji would otherwise be grouped by it.
    """
    cleaned, said = clean(text, "light"), bare(text)
    return cleaned if len(said) >= _LEAST_SHARE_SAID * len(cleaned) else clean(said, "light")


@lru_cache(maxsize=1 << 16)
def wording(text: str) -> str:
    """Return a post's own words, in lower case and with spaces between. It is empty for a post with none."""
    return " ".join(_split(_HASHTAG.sub(lambda tag: _JOINT.sub(" ", tag[0]), bare(text))))


def terms(words: str) -> set[str]:
    """Return the stems of a wording's words, and its pairs of unspaced characters."""
    opening = words.split()[:_MOST_TERMS]
    if words.isascii():
        return {word[:_TERM_STEM] for word in opening}
    return {stem(word, _TERM_STEM) for word in (*opening, *_paired(opening))}


def words_of(cleaned: str) -> list[str]:
    """Return all the words of a cleaned text, with those in its handles, which may name whom a claim is about."""
    words = _split(_JOINT.sub(" ", _CLEANED_LINK.sub(" ", cleaned)))
    return words if cleaned.isascii() else _paired(words)


def telling_words(cleaned: str) -> list[str]:
    """Most short words of the Latin script are grammar."""
    return [word for word in words_of(cleaned) if len(word) > _LONGEST_GRAMMAR or not word.isascii()]


def stems_of(words: Iterable[str]) -> set[str]:
    """A short and a long stem of each word, so that two forms of a word match at least by half."""
    return {key for word in words for key in (stem(word), stem(word, _LONG_STEM) + "-")}


def stem(word: str, letters: int = _SHORT_STEM) -> str:
    """A word's first letters, without the accents that posts often leave out."""
    return (word if word.isascii() else _unaccented(word))[:letters]


def rarity(counts: np.ndarray, texts: float) -> np.ndarray:
    """Return the smoothed inverse document frequency of terms that are in `counts` of the texts."""
    return np.log((1 + texts) / (1 + counts))


def _split(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.casefold())


def _paired(words: list[str]) -> list[str]:
    """In a script without spaces, each pair of characters is a word."""
    return ["".join(parts) for parts in _PAIR_OR_WORD.findall(" ".join(words))]


@lru_cache(maxsize=1 << 16)
def _unaccented(word: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
