"""Running a job for each file on Ray Data, with one long-lived worker for each core or GPU."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any
from unittest import mock

from infodemic.errors import InfodemicError
from infodemic.extras import import_extra
from infodemic.progress import progress

Task = Callable[[str, str], tuple[int, int]]

# Ray reads these when it is imported. Without the second it listens on every interface, whatever address it is given.
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0"}
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_RETRIES = 10
_STORE_BYTES = 200 << 20  # only file names pass through Ray's store


class _Worker:
    def __init__(self, task: Task) -> None:
        self._task = task

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[Any]]:
        (source,), (output,) = batch["source"], batch["output"]
        try:
            counts, fault = self._task(str(source), str(output)), ""
        except (InfodemicError, OSError) as error:  # Ray would bury the message in a traceback
            counts, fault = (0, 0), getattr(error, "for_command_line", str(error))
        return {"rows": [counts[0]], "flagged": [counts[1]], "fault": [fault]}


def run_on_ray(
    task: Task, jobs: list[tuple[str, str]], address: str | None, workers: int | None, on_gpu: bool
) -> list[tuple[int, int]]:
    """Each worker gets its own copy of `task`. Ray restarts one that dies, and gives its job out again."""
    with redirect_stdout(sys.stderr), _connected(address) as ray:
        resources = ray.cluster_resources()
        on_gpu = on_gpu and resources.get("GPU", 0) >= 1
        size = min(len(jobs), workers or max(1, int(resources.get("GPU" if on_gpu else "CPU", 1))))
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        files = ray.data.from_items([{"source": a, "output": b} for a, b in jobs], override_num_blocks=len(jobs))
        done = files.map_batches(
            _Worker,
            fn_constructor_args=(task,),
            batch_size=1,
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=size, initial_size=size),
            num_cpus=1,
            num_gpus=int(on_gpu),
            max_restarts=_RETRIES,
            max_task_retries=_RETRIES,
        )
        counts = []
        with progress("Scoring", len(jobs)) as advance:
            try:
                for row in done.iter_rows():
                    if row["fault"]:
                        raise InfodemicError(row["fault"])
                    counts.append((int(row["rows"]), int(row["flagged"])))
                    advance(1)
            except ray.exceptions.RayError as error:
                cause = str(error).strip().partition("\n")[0]
                raise InfodemicError(f"Ray's workers kept failing ({cause}). Try fewer --workers.") from None
        return counts


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    with mock.patch.dict(os.environ, _QUIET | ({} if address else _LOOPBACK_ONLY)):
        ray = import_extra("ray", "ray", "--engine ray")
        import_extra("ray.data", "ray", "--engine ray")
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        if ray.is_initialized():  # the calling program's own connection
            yield ray
            return
        try:
            if address:
                ray.init(address, logging_level=logging.ERROR)
            else:
                _start_local(ray)
        except (ConnectionError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            advice = "Check --ray-address" if address else "Try --engine local"
            raise InfodemicError(f"Could not reach Ray ({cause}). {advice}.") from None
        try:
            yield ray
        finally:
            ray.shutdown()


def _start_local(ray: Any) -> None:
    # With the dashboard and usage reports off, Ray still starts a process that asks cloud metadata addresses where it
    # runs. No option turns that off, and scoring does not need the process. The constant covers an earlier import.
    with (
        mock.patch("ray._private.node.Node.start_api_server"),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        ray.init("local", include_dashboard=False, logging_level=logging.ERROR, object_store_memory=_STORE_BYTES)
