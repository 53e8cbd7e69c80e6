"""Where a server listens."""

import ipaddress
import os
import re
import socket
from typing import Self

from pydantic import Field

from infodemic.errors import InputError
from infodemic.settings import Settings

LOOPBACK = "127.0.0.1"
_LEAST_TOKEN_LENGTH = 16


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Address(Settings):
    host: str = "127.0.0.1"
    port: int = Field(ge=0, le=65535)
    token: str | None = None

    @classmethod
    def checked(cls, host: str, port: int, token: str | None) -> Self:
        address = cls.parse(
            {"host": host, "port": port, "token": token or os.environ.get("INFODEMIC_TOKEN") or None}, "a server"
        )
        if address.token and not re.fullmatch(r"[!-$&-~]+", address.token):
            raise InputError("A token may hold ASCII letters, digits and marks, but no spaces and no '%'.")
        if not is_loopback(host) and len(address.token or "") < _LEAST_TOKEN_LENGTH:
            raise InputError(
                f"--host {host} lets other machines connect, so it needs a token of at least {_LEAST_TOKEN_LENGTH} "
                "characters. Set INFODEMIC_TOKEN, or give --token."
            )
        return address

    def bind(self) -> socket.socket:
        """Take the port now, so that one in use is reported before a model is loaded."""
        # Naming TCP is what makes asyncio turn off Nagle's delay on each connection.
        listener = socket.socket(socket.AF_INET6 if ":" in self.host else socket.AF_INET, proto=socket.IPPROTO_TCP)
        try:
            if os.name == "posix":
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((self.host, self.port))
        except OSError as error:
            listener.close()
            raise InputError(
                f"Cannot listen on {self.host}, port {self.port} ({error.strerror}). Try another --port."
            ) from None
        return listener

    def url(self, listener: socket.socket) -> str:
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{listener.getsockname()[1]}/"
