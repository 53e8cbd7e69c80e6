"""Scoring waiting requests in short turns, so that small ones share a batch and none waits for a large one."""

import asyncio
import itertools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from infodemic.text.cleaning import MAX_CHARACTERS

MOST_WAITING_CHARACTERS = 2_000_000
"""About 10,000 tweets: minutes of work for an encoder on a laptop."""

_BATCH_CHARACTERS = 8000
"""About 40 tweets: enough to score at full speed, and half a second of an encoder's time on a laptop."""

_LEAST_COST = 50
"""In characters: a short post still takes a row of a batch. Set by eye."""
_LINGER, _MOST_LINGER_SECONDS = 0.25, 0.1
"""The wait for more requests, as a share of the last batch's time and at most. Set by eye."""


class Busy(Exception):
    """Too much is waiting already."""


@dataclass(eq=False)
class _Request:
    texts: list[str]
    left: int
    """The cost of the posts that have no score yet."""
    result: asyncio.Future[np.ndarray]
    scores: list[float] = field(default_factory=list)


class Batcher:
    """While one batch is scored the next one gathers. A lone request never waits for company."""

    def __init__(self, score: Callable[[list[str]], np.ndarray]) -> None:
        self._score = score
        self._waiting: list[_Request] = []
        self._worker: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1)  # always the same one, since each thread starts its own OpenMP threads

    async def score(self, texts: list[str]) -> np.ndarray:
        """Cancelling this drops the posts that are not yet in a batch."""
        if not texts:
            return np.zeros(0)
        texts = [text[:MAX_CHARACTERS] for text in texts]
        cost = sum(map(_cost, texts))
        # A larger request counts only as this one's size, since this one will pass it.
        ahead = sum(min(other.left, cost) for other in self._waiting)
        if ahead and ahead + cost > MOST_WAITING_CHARACTERS:
            raise Busy
        self._waiting.append(request := _Request(texts, cost, asyncio.get_running_loop().create_future()))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        try:
            return await request.result
        finally:
            self._waiting.remove(request)

    def _unanswered(self) -> list[_Request]:
        return [request for request in self._waiting if not request.result.done()]

    async def _work(self) -> None:
        # Turns go to the smallest requests and to the oldest in alternation, so neither kind can starve the other.
        for smallest_first in itertools.cycle((True, False)):
            if not (waiting := self._unanswered()):
                return
            batch = _next_batch(sorted(waiting, key=lambda request: request.left) if smallest_first else waiting)
            started = time.monotonic()
            await self._run(batch)
            answered = len({request for request, _ in batch if request.result.done()})
            await self._linger(len(self._unanswered()) + answered, _LINGER * (time.monotonic() - started))

    async def _run(self, batch: list[tuple[_Request, str]]) -> None:
        work = asyncio.get_running_loop().run_in_executor(self._thread, self._score, [text for _, text in batch])
        await asyncio.wait([work])
        for place, (request, text) in enumerate(batch):
            if request.result.done():  # its client has gone
                continue
            if error := work.exception():
                request.result.set_exception(error)
                continue
            request.scores.append(work.result()[place])
            request.left -= _cost(text)
            if not request.left:
                request.result.set_result(np.array(request.scores))

    async def _linger(self, clients: int, seconds: float) -> None:
        """Let the clients just answered ask again. Otherwise they split into small batches that take turns."""
        deadline = time.monotonic() + min(seconds, _MOST_LINGER_SECONDS)
        while len(waiting := self._unanswered()) < clients and time.monotonic() < deadline:
            if sum(request.left for request in waiting) >= _BATCH_CHARACTERS:
                return
            await asyncio.sleep(0.001)


def _cost(text: str) -> int:
    return max(len(text), _LEAST_COST)


def _next_batch(requests: list[_Request]) -> list[tuple[_Request, str]]:
    """The next posts of these requests that fit in one batch, and always at least one."""
    batch, room = list[tuple[_Request, str]](), _BATCH_CHARACTERS
    for request in requests:
        for text in request.texts[len(request.scores) :]:
            room -= _cost(text)
            if room < 0 and batch:
                return batch
            batch.append((request, text))
    return batch
