"""Who may open the page: the token that `review` makes, and handing it to a browser unseen."""

import hmac
import os
import secrets
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Self

from infodemic.swapping import WORK

_KEY, _LAUNCHER = Path(WORK, "review-key"), "open-review.html"


@dataclass(frozen=True)
class Access:
    """A token that `review` makes is good for one start only.

    Once the server stops, another user can take its port and collect the token from a tab that is still open. So that
    such a tab can carry on after a restart, it keeps `key` in memory, never sends it, and works out the new token from
    the public `nonce`, as `static/api.js` does.
    """

    token: str
    key: str | None = None
    nonce: str | None = None

    @classmethod
    def made(cls, folder: Path, port: int) -> Self:
        with suppress(FileExistsError):
            _write_private(folder / _KEY, secrets.token_hex())
        key, nonce = (folder / _KEY).read_text(), secrets.token_hex(16)
        if not key:  # a kill came between making the file and writing it
            (folder / _KEY).write_text(key := secrets.token_hex())
        return cls(hmac.new(key.encode(), f"{port} {nonce}".encode(), "sha256").hexdigest(), key, nonce)


@contextmanager
def opened_in_browser(folder: Path, link: str) -> Iterator[None]:
    """Anyone can read a browser's command line, so it is given a private file that leads on to the link."""
    launcher = (
        folder.resolve() / _LAUNCHER
    )  # not in a hidden or temporary folder, which a sandboxed browser cannot read
    launcher.unlink(missing_ok=True)
    _write_private(launcher, f'<!doctype html><meta http-equiv="refresh" content="0;url={escape(link)}">')
    try:
        webbrowser.open(launcher.as_uri())
        yield
    finally:
        launcher.unlink(missing_ok=True)


def _write_private(path: Path, text: str) -> None:
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as stream:
        stream.write(text)
