"""Scoring the requests that arrive together as one batch."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from infodemic.text.cleaning import MAX_CHARACTERS

MOST_WAITING_CHARACTERS = 2_000_000
"""About 10,000 tweets: minutes of work for an encoder on a laptop."""

_BATCH_POSTS = 256
_LEAST_COST = 50
_LINGER, _MOST_LINGER_SECONDS = 0.25, 0.1


class Busy(Exception):
    """Too much is waiting already."""


class Batcher:
    """While one batch is scored the next one gathers. A lone request never waits for company."""

    def __init__(self, score: Callable[[list[str]], np.ndarray]) -> None:
        self._score = score
        self._waiting: deque[tuple[list[str], asyncio.Future[np.ndarray]]] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._load = 0
        self._thread = ThreadPoolExecutor(1)  # always the same one, since each thread starts its own OpenMP processes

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
            started = time.monotonic()
            work = asyncio.get_running_loop().run_in_executor(self._thread, self._score, texts)
            await asyncio.wait([work])
            for result, rows in batch:
                if result.done():  # its client has gone
                    continue
                if error := work.exception():
                    result.set_exception(error)
                else:
                    result.set_result(work.result()[rows])
            await self._linger(len(batch) + len(self._waiting), _LINGER * (time.monotonic() - started))

    async def _linger(self, clients: int, seconds: float) -> None:
        """Let the clients just answered ask again. Otherwise they split into small batches that take turns."""
        deadline = time.monotonic() + min(seconds, _MOST_LINGER_SECONDS)
        while len(self._waiting) < clients and time.monotonic() < deadline:
            await asyncio.sleep(0.001)
