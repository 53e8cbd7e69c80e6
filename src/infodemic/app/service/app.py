"""The service's routes."""

import asyncio
import math
import time
from collections.abc import Coroutine
from functools import partial
from typing import Any

import numpy as np
import prometheus_client as prometheus
from fastapi import FastAPI, HTTPException, Request, Response
from pydantic import BaseModel, Field
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from infodemic.app.service.batching import Batcher, Busy
from infodemic.app.web.server import guarded_app
from infodemic.detect.detector import SCORE_DIGITS, Detector
from infodemic.text.cleaning import whole_characters

MOST_TEXTS = 1000
"""In one request: seconds of an encoder's work. Set by eye."""
_CLIENT_GONE = 499  # nginx's status, which only the metrics see


class ScoreRequest(BaseModel):
    texts: list[str | None] = Field(description=f"At most {MOST_TEXTS:,} posts.", fail_fast=True)


class Result(BaseModel):
    misinfo_score: float | None = Field(description="From 0 to 1; null for a post with no text, or an unread one.")
    misinfo_flag: int | None = Field(description="1 means review this first. It does not mean that the post is false.")
    misinfo_unread: str = Field("", description="Only for a post that the detector cannot read: why it has no score.")


class ScoreResponse(BaseModel):
    results: list[Result]


class Refusal(BaseModel):
    detail: str


class _Measured:
    """Counts and times the answers to /score, refusals included."""

    def __init__(self, app: ASGIApp, registry: prometheus.CollectorRegistry) -> None:
        self._app = app
        self._requests = prometheus.Counter("infodemic_requests", "Requests to score", ["status"], registry=registry)
        self._delay = prometheus.Histogram("infodemic_request_seconds", "Time to answer", registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start" and scope["path"] == "/score":
                self._requests.labels(message["status"]).inc()
                self._delay.observe(time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, counting)


def scoring_app(detector: Detector, token: str | None) -> FastAPI:
    app, registry = guarded_app("infodemic", token, ["/health"]), prometheus.CollectorRegistry()
    app.add_middleware(_Measured, registry=registry)
    posts = prometheus.Counter("infodemic_posts", "Posts scored", registry=registry)
    flagged = prometheus.Counter("infodemic_flagged_posts", "Posts flagged", registry=registry)
    sizes = prometheus.Histogram(
        "infodemic_batch_posts", "Posts in a batch", buckets=[1, 4, 16, 64, 256], registry=registry
    )

    def score_batch(texts: list[str]) -> np.ndarray:
        scores = detector.score_texts(texts)
        sizes.observe(len(texts))
        posts.inc(int(np.isfinite(scores).sum()))
        flagged.inc(int((scores >= detector.threshold).sum()))
        return scores

    batcher = Batcher(score_batch)
    refusals = {413: "Too large", 422: "Malformed", 429: "Too many posts are waiting", 503: "The server is stopping"}

    responses: dict[int | str, Any] = {code: {"model": Refusal, "description": why} for code, why in refusals.items()}

    @app.post("/score", responses=responses, response_model_exclude_unset=True)
    async def score(request: ScoreRequest, connection: Request) -> ScoreResponse:
        if len(request.texts) > MOST_TEXTS:
            raise HTTPException(413, f"A request may hold {MOST_TEXTS:,} posts, and this has {len(request.texts):,}.")
        texts = [whole_characters(text) if text and text.strip() else "" for text in request.texts]
        try:
            scores = await _unless_abandoned(batcher.score(texts), connection)
        except Busy:
            raise HTTPException(429, "Too many posts are waiting. Try again shortly.", {"Retry-After": "5"}) from None
        return ScoreResponse(results=list(map(partial(_result, detector), texts, scores.tolist())))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/model")
    async def model() -> dict[str, Any]:
        """How the detector was made, and how far it was measured."""
        return detector.card.model_dump(mode="json") | {"threshold": detector.threshold}

    @app.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """In Prometheus' text format."""
        return Response(prometheus.generate_latest(registry), media_type=prometheus.CONTENT_TYPE_LATEST)

    return app


async def _unless_abandoned(work: Coroutine[Any, Any, np.ndarray], connection: Request) -> np.ndarray:
    # The body has been read, so the only message that can still come is that the client has gone.
    scoring, gone = asyncio.create_task(work), asyncio.ensure_future(connection.receive())
    try:
        await asyncio.wait([scoring, gone], return_when=asyncio.FIRST_COMPLETED)
        if not scoring.done():
            raise HTTPException(_CLIENT_GONE, "The client has gone.")
        return scoring.result()
    finally:
        scoring.cancel()
        gone.cancel()


def _result(detector: Detector, text: str, score: float) -> Result:
    if not math.isnan(score):
        return Result(misinfo_score=round(score, SCORE_DIGITS), misinfo_flag=int(score >= detector.threshold))
    if text:
        return Result(misinfo_score=None, misinfo_flag=None, misinfo_unread=detector.unread([text])[0])
    return Result(misinfo_score=None, misinfo_flag=None)
