"""Closing the connections of clients that have stalled."""

import asyncio
from typing import Any

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

STALL_SECONDS = 15.0
"""How long a client may take over each kilobyte of a request, and over reading the answer."""

_KILOBYTE = 1024


class TimedConnection(H11Protocol):
    """Uvicorn times a connection only between two requests, and not before the first or during one."""

    _timer: asyncio.TimerHandle | None = None
    _received = 0

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._restart_timer()

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        if self._received >= _KILOBYTE:
            self._restart_timer()
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._restart_timer()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._timer:
            self._timer.cancel()

    def _restart_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._received = self.loop.call_later(STALL_SECONDS, self._close_if_stalled), 0

    def _close_if_stalled(self) -> None:
        if self.conn.their_state in (h11.IDLE, h11.SEND_BODY) or self.transport.get_write_buffer_size():
            self.transport.abort()
        else:  # it is the client that waits
            self._restart_timer()
