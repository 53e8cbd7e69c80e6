"""The address and key of a language model's server, checked before anything is sent."""

import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from infodemic.errors import InputError

KEY_VARIABLE = "INFODEMIC_API_KEY"
_SHORTEST_SECRET = 6
"""A shorter key is taken for a placeholder. Set by eye."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    """Empty for a server that needs none."""
    on_this_machine: bool

    @classmethod
    def of(cls, url: str, key: str) -> "Endpoint":
        """No message repeats the address or the key, since a wrong address may hold a secret too."""
        url, key = url.strip().rstrip("/").removesuffix("/chat/completions"), key.strip()
        scheme, host = _scheme_and_host(url)
        if any(mark in url for mark in "@?#"):
            raise InputError(f"--url: expected no password or query in the address. Put a key in {KEY_VARIABLE}.")
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"Expected a key of one line, in ASCII, but {KEY_VARIABLE} holds more. Copy it again.")
        try:
            address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
            # A server that listens on every interface prints its address as 0.0.0.0.
            loopback, private = address.is_loopback or address.is_unspecified, not address.is_global
        except ValueError:
            loopback = private = False
        if key and scheme == "http" and not private:
            raise InputError(
                f"--url begins with http://, so the key in {KEY_VARIABLE} would travel unencrypted. Use https://, "
                "or the private IP address of a server on your own network."
            )
        return cls(url, key, loopback)

    def without_key(self, text: str) -> str:
        """Servers quote a wrong key in their errors. A placeholder such as "x" stays, or it would spoil answers."""
        if len(self.key) < _SHORTEST_SECRET:
            return text
        return re.sub(r"\\?".join(map(re.escape, self.key)), "[key]", text)  # JSON may escape a slash or a quote


def _scheme_and_host(url: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return parts.scheme, parts.hostname
    except ValueError:
        pass
    raise InputError("--url: expected an http:// or https:// address, such as http://localhost:11434/v1 for Ollama.")
