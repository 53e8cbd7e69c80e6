"""Long-lived workers on Ray, one for each core or GPU, that keep the last few functions that they were sent."""

import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice, starmap
from logging.handlers import BufferingHandler
from typing import Any, Protocol

from infodemic.errors import InfodemicError
from infodemic.workflows.cluster import connected

log = logging.getLogger(__name__)

_MOST_DEATHS = 10
"""Beyond one for each worker. A post that kills every worker that takes it must not go round for ever."""

_KEPT = 2
"""Functions that a worker holds, with their encoders: the detector's, and whatever else came last."""

_Job = tuple[int, tuple[Any, ...]]


class Pool(Protocol):
    size: int

    def map(self, work: Callable[..., Any], jobs: Iterable[tuple[Any, ...]], ahead: int) -> Iterator[Any]:
        """Yield the results in order, with at most `ahead` jobs taken from `jobs` and not yet yielded."""


class _ThisProcess:
    size = 1

    def map(self, work: Callable[..., Any], jobs: Iterable[tuple[Any, ...]], ahead: int) -> Iterator[Any]:
        return starmap(work, jobs)


class _Worker:
    def __init__(self) -> None:
        import ray

        self._fetched, self._notes = lru_cache(_KEPT)(ray.get), BufferingHandler(sys.maxsize)
        logging.getLogger("infodemic").addHandler(self._notes)

    def ready(self) -> None:
        """Answers once Ray has found a place for this worker."""

    def run(self, work: list[Any], arguments: tuple[Any, ...]) -> tuple[Any, list[str]]:
        """Return the result or a user's error, which Ray would bury in a traceback, and any warnings.

        `work` holds a reference to the function. Outside a list, Ray would unpickle that again for each job.
        """
        self._notes.flush()
        try:
            result = self._fetched(*work)(*arguments)
        except (InfodemicError, OSError, MemoryError) as error:
            result = error
        return result, [record.getMessage() for record in self._notes.buffer]


class _OnRay:
    """Only a worker that is running gets a job, so a busy cluster or a lost node slows the work and never stalls it."""

    def __init__(self, ray: Any, size: int, on_gpu: bool) -> None:
        self.size = size
        self._ray, self._sent, self._deaths = ray, lru_cache(_KEPT)(ray.put), 0
        self._kind = ray.remote(num_cpus=1, num_gpus=int(on_gpu))(_Worker)
        self._idle: list[Any] = []
        self._busy: dict[Any, tuple[Any, _Job | None]] = {}
        for _ in range(size):
            self._start_worker()

    def map(self, work: Callable[..., Any], jobs: Iterable[tuple[Any, ...]], ahead: int) -> Iterator[Any]:
        numbered, sent = enumerate(jobs), [self._sent(work)]
        waiting, done = deque(islice(numbered, ahead)), dict[int, Any]()
        turn, taken = 0, len(waiting)
        while turn < taken:
            while waiting and self._idle:
                worker, job = self._idle.pop(), waiting.popleft()
                self._busy[worker.run.remote(sent, job[1])] = worker, job
            if turn not in done:
                self._collect(waiting, done)
                continue
            yield done.pop(turn)
            turn += 1
            if following := next(numbered, None):
                waiting.append(following)
                taken += 1

    def close(self) -> None:
        for worker in [*self._idle, *(worker for worker, _ in self._busy.values())]:
            self._ray.kill(worker)

    def _start_worker(self) -> None:
        worker = self._kind.remote()
        self._busy[worker.ready.remote()] = worker, None

    def _collect(self, waiting: deque[_Job], done: dict[int, Any]) -> None:
        """Wait for one worker. If it has died, another starts and its job is given out again."""
        (reference,), _ = self._ray.wait(list(self._busy))
        worker, job = self._busy.pop(reference)
        try:
            answer = self._ray.get(reference)
        except self._ray.exceptions.RayError as error:
            self._ray.kill(worker)
            self._deaths += 1
            if self._deaths > self.size + _MOST_DEATHS:
                cause = str(getattr(error, "cause", None) or error).strip().partition("\n")[0]
                advice = "Try fewer --workers, and check that every node has this version of infodemic"
                raise InfodemicError(f"Ray's workers kept failing ({cause}). {advice}.") from None
            waiting.extendleft([job] if job else [])
            self._start_worker()
            return
        self._idle.append(worker)
        if job:
            result, notes = answer
            for note in notes:
                log.warning("%s", note)
            if isinstance(result, Exception):
                raise result
            done[job[0]] = result


@contextmanager
def pool_on_ray(address: str | None, workers: int | None, on_gpu: bool) -> Iterator[Pool]:
    with connected(address) as ray:
        if ray is None:
            yield _ThisProcess()
            return
        resources = ray.cluster_resources()
        on_gpu = on_gpu and resources.get("GPU", 0) >= 1
        pool = _OnRay(ray, workers or max(1, int(resources.get("GPU" if on_gpu else "CPU", 1))), on_gpu)
        try:
            yield pool
        finally:
            pool.close()
