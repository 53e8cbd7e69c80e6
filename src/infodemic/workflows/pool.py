"""Long-lived workers on Ray, one for each core or GPU, that each hold a copy of one object and run its methods."""

import logging
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from logging.handlers import BufferingHandler
from typing import Any

from infodemic.errors import InfodemicError
from infodemic.workflows.cluster import connected

log = logging.getLogger(__name__)

_MOST_DEATHS = 10
"""Beyond one for each worker. A post that kills every worker that takes it must not go round for ever."""

_Job = tuple[int, tuple[Any, ...]]


class _Worker:
    def __init__(self, task: object) -> None:
        self._task, self._notes = task, BufferingHandler(sys.maxsize)
        logging.getLogger("infodemic").addHandler(self._notes)

    def ready(self) -> None:
        """Answers once Ray has found a place for this worker."""

    def run(self, method: str, arguments: tuple[Any, ...]) -> tuple[Any, list[str]]:
        """Return the result or a user's error, which Ray would bury in a traceback, and any warnings."""
        self._notes.flush()
        try:
            result = getattr(self._task, method)(*arguments)
        except (InfodemicError, OSError, MemoryError) as error:
            result = error
        return result, [record.getMessage() for record in self._notes.buffer]


class Pool:
    """Only a worker that is running gets a job, so a busy cluster or a lost node slows the work and never stalls it."""

    def __init__(self, ray: Any, task: object, size: int, on_gpu: bool) -> None:
        self.size = size
        self._ray, self._task, self._deaths = ray, task, 0
        self._kind = ray.remote(num_cpus=1, num_gpus=int(on_gpu))(_Worker)
        self._idle: list[Any] = []
        self._busy: dict[Any, tuple[Any, _Job | None]] = {}
        for _ in range(size):
            self._start_worker()

    def map(self, method: str, jobs: Iterable[tuple[Any, ...]], ahead: int) -> Iterator[Any]:
        """Yield the results in order, with at most `ahead` jobs taken from `jobs` and not yet yielded."""
        numbered = enumerate(jobs)
        waiting, done = deque(islice(numbered, ahead)), dict[int, Any]()
        turn, taken = 0, len(waiting)
        while turn < taken:
            while waiting and self._idle:
                worker, job = self._idle.pop(), waiting.popleft()
                self._busy[worker.run.remote(method, job[1])] = worker, job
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
        worker = self._kind.remote(self._task)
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
def pool_on_ray(task: object, address: str | None, workers: int | None, on_gpu: bool) -> Iterator[Pool]:
    with connected(address) as ray:
        resources = ray.cluster_resources()
        on_gpu = on_gpu and resources.get("GPU", 0) >= 1
        pool = Pool(ray, task, workers or max(1, int(resources.get("GPU" if on_gpu else "CPU", 1))), on_gpu)
        try:
            yield pool
        finally:
            pool.close()
