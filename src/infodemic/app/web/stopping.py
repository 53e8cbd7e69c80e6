"""Stopping promptly and quietly on Ctrl-C, with an answer for every request."""

import asyncio
import socket

import uvicorn
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

GRACE_SECONDS = 3
"""How long requests have to finish once the server is told to stop."""

_STOPPING = "The server is stopping. Send this again later."


class PromptServer(uvicorn.Server):
    """Cancels the requests itself, since uvicorn's own time limit reports an ordinary stop as an error."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._cancel_requests)
        await super().shutdown(sockets)

    def _cancel_requests(self) -> None:
        for task in self.server_state.tasks:
            task.cancel()


class Stoppable:
    """Answers a request that the server's stop cuts short, in place of a traceback."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answered = False

        async def noting(message: Message) -> None:
            nonlocal answered
            answered = True
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except asyncio.CancelledError:
            if not answered:
                await JSONResponse({"detail": _STOPPING}, 503)(scope, receive, send)
