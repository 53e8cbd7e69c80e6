"""A FastAPI app that is safe by default, and running it."""

import hmac
import socket
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from infodemic.app.web.address import is_loopback
from infodemic.app.web.stalling import TimedConnection
from infodemic.app.web.stopping import PromptServer, Stoppable
from infodemic.errors import InfodemicError

MOST_BODY_BYTES = 8 << 20

_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_TOO_LARGE = f"The request is over {MOST_BODY_BYTES >> 20} MB. Send fewer or shorter posts at a time."


class Guard:
    """Refuses other websites, requests without the token, and bodies past the limit."""

    def __init__(self, app: ASGIApp, token: str | None, public: Collection[str]) -> None:
        self._app, self._token, self._public = app, token, public

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MOST_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", []), *_HEADERS]
            await send(message)

        refusal = self._refusal(Headers(scope=scope), scope["path"] in self._public)
        app = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        return await app(scope, limited, with_headers)

    def _refusal(self, headers: Headers, public: bool) -> tuple[int, str] | None:
        host = headers.get("host", "")
        # A site can point its own name at 127.0.0.1, and would then count as the same origin.
        if not self._token and not is_loopback(host if host.endswith("]") else host.rsplit(":", 1)[0]):
            return 403, "This server answers only to localhost."
        if public:
            return None
        if _is_cross_site(headers):
            return 403, "Requests from other websites are refused. A proxy must pass on the Host header."
        if self._token and not hmac.compare_digest(
            headers.get("authorization", "").encode(), f"Bearer {self._token}".encode()
        ):
            return 401, "This server needs its token, as the header 'Authorization: Bearer TOKEN'."
        length = headers.get("content-length", "")
        return (413, _TOO_LARGE) if length.isdecimal() and int(length) > MOST_BODY_BYTES else None


def _is_cross_site(headers: Headers) -> bool:
    """A browser's own word comes first, since a proxy may have rewritten the Host header."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("none", "same-origin")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


def guarded_app(title: str, token: str | None, public: Collection[str], **options: Any) -> FastAPI:
    """`public` paths need no token, and must hold no posts."""
    # FastAPI's documentation pages load their scripts from elsewhere, so they are off.
    app = FastAPI(title=title, version=version("infodemic"), docs_url=None, redoc_url=None, **options)
    app.add_middleware(Guard, token=token, public=public)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]  # without its input, which may be a post
        reason = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."
        if problem["type"] == "json_invalid":
            reason = "The body is not valid JSON."
        is_json = "json" in request.headers.get("content-type", "")
        return JSONResponse({"detail": reason if is_json else "Send JSON, with 'Content-Type: application/json'."}, 422)

    @app.exception_handler(400)
    def unreadable(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"detail": "The body is not JSON in UTF-8, or is nested too deeply."}, 422)

    @app.exception_handler(InfodemicError)
    def failed(request: Request, error: InfodemicError) -> JSONResponse:
        return JSONResponse({"detail": error.for_command_line}, 409)

    return app


def run(app: FastAPI, listener: socket.socket) -> None:
    config = uvicorn.Config(
        Stoppable(app),
        http=TimedConnection,
        ws="none",
        lifespan="off",
        log_level="warning",
        access_log=False,
        server_header=False,
    )
    PromptServer(config).run([listener])
