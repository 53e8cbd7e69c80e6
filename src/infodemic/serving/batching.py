"""Scoring the requests that arrive together as one batch."""

import asyncio
from collections import deque
from collections.abc import Callable

import numpy as np

from infodemic.data.cleaning import MAX_CHARACTERS

MOST_WAITING_CHARACTERS = 2_000_000
"""About 10,000 tweets: minutes of work for an encoder on a laptop."""

_BATCH_POSTS = 256
_LEAST_COST = 50


class Busy(Exception):
    """Too much is waiting already."""


class Batcher:
    """While one batch is scored the next one gathers, so a lone request never waits for company."""

    def __init__(self, score: Callable[[list[str]], np.ndarray]) -> None:
        self._score = score
        self._waiting: deque[tuple[list[str], asyncio.Future[np.ndarray]]] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._load = 0

    async def score(self, texts: list[str]) -> np.ndarray:
        texts = [text[:MAX_CHARACTERS] for text in texts]
        cost = sum(max(len(text), _LEAST_COST) for text in texts)
        if self._load and self._load + cost > MOST_WAITING_CHARACTERS:
            raise Busy
        result = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, result))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        self._load += cost
        try:
            return await result
        finally:
            self._load -= cost

    async def _work(self) -> None:
        while self._waiting:
            batch, texts = [], list[str]()
            while self._waiting and len(texts) < _BATCH_POSTS:
                own, result = self._waiting.popleft()
                batch.append((result, slice(len(texts), len(texts) + len(own))))
                texts += own
            work = asyncio.ensure_future(asyncio.to_thread(self._score, texts))
            await asyncio.wait([work])
            for result, rows in batch:
                if result.done():  # its client has gone
                    continue
                if error := work.exception():
                    result.set_exception(error)
                else:
                    result.set_result(work.result()[rows])
