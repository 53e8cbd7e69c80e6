"""Keeping accounts' names out of a report that goes outside."""

import re
from collections.abc import Iterable

from infodemic.text.links import LINK

_HANDLE_OR_NUMBER = re.compile(r"(?<![\w@])@[\w.@-]*\w|[\w.+-]+@[\w-]+\.[\w.]*\w|(?<![\w+])\+\d[\d ()-]{6,}\d")
"""Handles, email addresses, and telephone numbers as chats give them."""
_LEAST_NAME = 4
"""The characters of a name that is looked for in the posts' words. Shorter ones are too often ordinary words."""


class Pseudonyms:
    """Numbers accounts in the order in which they appear, so nothing can be worked back from a number."""

    def __init__(self, authors: Iterable[str]) -> None:
        self._authors = sorted({author for author in authors if len(author) >= _LEAST_NAME}, key=len, reverse=True)
        self._numbers: dict[str, int] = {}

    def account(self, name: str) -> str:
        return f"Account {self._numbers.setdefault(name.removeprefix('@').casefold(), len(self._numbers) + 1)}"

    def text(self, text: str) -> str:
        """A link may name its account, and so goes too."""
        text = _HANDLE_OR_NUMBER.sub(lambda found: f"[{self.account(found[0])}]", LINK.sub("[link]", text))
        if names := [re.escape(name) for name in self._authors if name in text]:
            return re.sub(rf"(?<!\w)(?:{'|'.join(names)})(?!\w)", lambda found: f"[{self.account(found[0])}]", text)
        return text
