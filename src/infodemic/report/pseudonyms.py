"""Keeping accounts' names out of a report that goes outside."""

import re
from collections.abc import Iterable

from infodemic.text.links import LINK

_LETTER = r"[^\W_\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af]"
"""One that would make a name part of a longer word. Thai, Chinese, Japanese and Korean run straight on from a name."""
_LINK = rf"{LINK.pattern}|(?<![a-z\d.@-])(?:[a-z\d-]+\.)+[a-z]{{2,}}/\S+"
"""It may name its account, also where it has no `https://`, as in `t.me/name`."""
_HANDLE = r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.]*\w|[@＠][\w.@-]*\w|@\u2068[^\u2069\n]+\u2069"
"""An email address, a handle, or a mention in WhatsApp, which puts those two marks round the name."""
_DIGITS = r"\d(?:[^\S\n]?[().\u2010-\u2013-]?[^\S\n]?\d)"
_DATE_OR_AMOUNT = r"\d{4}[.-]\d\d[.-]\d\d\b|\d\d?[.-]\d\d?[.-]\d{4}\b|[1-9]\d{0,2}(?:[\s.]\d{3})+(?![\s.-]?\d)"
_TELEPHONE = rf"\+\(?{_DIGITS}{{7,}}|(?<!\d)(?<!\d[\s.,:-])(?!{_DATE_OR_AMOUNT})\(?{_DIGITS}{{8,}}"
"""Eight digits after a plus, or else nine."""
_GAP = r"[\s_]+"
_LEAST_NAME = 4
"""A shorter name is too often an ordinary word, so it is looked for only if it has a capital, and only as spelt."""


class Pseudonyms:
    """Numbers accounts in the order in which they appear, so nothing can be worked back from a number."""

    def __init__(self, authors: Iterable[str]) -> None:
        bare = (_bare(author).strip("_ ") for author in authors)
        names = {name for name in bare if len(name) >= _LEAST_NAME or _is_short_name(name)}
        self._names = [(name, _folded(name)) for name in sorted(names, key=len, reverse=True)]
        self._numbers: dict[str, int] = {}

    def account(self, name: str) -> str:
        bare = _bare(name)
        key = re.sub(r"\D", "", bare) if re.fullmatch(_TELEPHONE, bare) else bare.casefold()
        return f"Account {self._numbers.setdefault(key, len(self._numbers) + 1)}"

    def text(self, text: str) -> str:
        folded = _folded(text)
        names = [_pattern(name) for name, sought in self._names if sought in folded]
        hidden = "|".join([f"(?P<link>{_LINK})", _HANDLE, _TELEPHONE, *names])
        return re.sub(
            hidden, lambda found: f"[{'link' if found['link'] else self.account(found[0])}]", text, flags=re.I
        )


def _bare(name: str) -> str:
    """WhatsApp puts a tilde before a name that is not among the contacts."""
    return re.sub(r"^[@＠~\s\u2068]+|\u2069$", "", name)


def _folded(text: str) -> str:
    return re.sub(_GAP, " ", text).casefold()


def _is_short_name(name: str) -> bool:
    return len(name) > 1 and name.isalpha() and not name.islower()


def _pattern(name: str) -> str:
    words = _GAP.join(map(re.escape, re.split(_GAP, name)))
    before = f"(?<!{_LETTER})" if re.match(_LETTER, name[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, name[-1]) else ""
    return before + (words if len(name) >= _LEAST_NAME else f"(?-i:{words})") + after
