"""Counting a repeated post once."""

import hashlib
import html
import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TypeVar

import ftfy
import numpy as np

from infodemic.text.cleaning import MAX_CHARACTERS, clean
from infodemic.text.links import LINK_START

Item = TypeVar("Item")

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""The scripts that put no space between words: Thai, Lao, Burmese, Khmer, Japanese and Chinese."""

# Links and handles end with the Latin letters, or in an unspaced script they would take the sentence with them.
_LINK_OR_HANDLE = re.compile(rf"{LINK_START}[!-~]+|(?<![a-z0-9_])@[a-z0-9_à-ɏ]+(?:[.@-][a-z0-9_]+)*")
_MARK = re.compile(r"[^\w\s]|_")
_REPOST = re.compile(r"^(?:rt )+")
_NEEDLESS_SPACE = re.compile(f"(?<=[{UNSPACED}]) | (?=[{UNSPACED}])")


def decoded(text: str) -> str:
    """Repair garbled characters and HTML entities, and give each letter its plain form."""
    text = html.unescape(text[:MAX_CHARACTERS])
    return text if text.isascii() else unicodedata.normalize("NFKC", ftfy.fix_encoding(text))


def folded(text: str) -> str:
    return decoded(text).casefold()


@lru_cache(maxsize=1 << 16)
def post_key(text: str) -> str:
    """Return what posts share if they are the same but for handles, links, a repost prefix, case and punctuation.

    A label passes between such posts and no others, since one word can turn a claim into its denial. Run folders
    store these keys, so a change here needs a migration.
    """
    plain = folded(text)
    words = _MARK.sub(lambda mark: _in_place_of(mark[0]), _LINK_OR_HANDLE.sub(" ", plain)).split()
    bare = _NEEDLESS_SPACE.sub("", _REPOST.sub("", " ".join(words))) or plain.strip()
    return hashlib.blake2b(bare.encode(errors="replace"), digest_size=8).hexdigest()


@cache
def _in_place_of(mark: str) -> str:
    """Symbols and emoji say something, and stay. Apostrophes and invisible marks do not end a word."""
    category = unicodedata.category(mark)
    if mark in "'’ʼ\ufe0f" or category in ("Cf", "Cc"):
        return ""
    if category[0] == "S" or mark == "%":
        return f" {mark} "
    return " " if category[0] == "P" else mark


def distinct_texts(texts: Sequence[str]) -> list[str]:
    """Return one cleaned text for each post, in an order that does not depend on the file's."""
    cleaned = sorted({clean(text, "light") for text in set(texts)})
    return list({text.casefold(): text for text in cleaned}.values())


def sample_of(texts: list[Item], most: int, seed: int) -> list[Item]:
    if len(texts) <= most:
        return texts
    return [texts[i] for i in np.random.default_rng(seed).permutation(len(texts))[:most]]
