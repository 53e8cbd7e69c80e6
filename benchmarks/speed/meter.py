"""The time and peak memory of a whole process.

On Linux a child's peak starts from its parent's size, so this file, run as a small script, stands between them.
"""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence

COSTS = ("seconds", "CPU seconds", "peak MB")


def measure(arguments: Sequence[object], environment: Mapping[str, str], until: str = "") -> dict[str, float]:
    """Run Python with these arguments. A server is stopped once it has printed `until`."""
    command = [sys.executable, "-I", __file__, until, sys.executable, *map(str, arguments)]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def costs_of(run: Mapping[str, float]) -> list[str]:
    """The cells under `COSTS`, from what `measure` returned."""
    return [f"{run['seconds']:.1f}", f"{run['cpu_seconds']:.1f}", f"{run['megabytes']:,}"]


def _run(until: str, command: list[str]) -> None:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        ready = any(until and until.encode() in line for line in process.stdout or ())
        if ready:
            process.kill()
    if process.returncode and not ready:
        sys.exit(process.returncode)
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    busy = usage.ru_utime + usage.ru_stime
    print(json.dumps({"seconds": round(seconds, 2), "cpu_seconds": round(busy, 2), "megabytes": round(peak)}))


if __name__ == "__main__":
    _run(sys.argv[1], sys.argv[2:])
