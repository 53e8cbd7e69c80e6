"""ONNX Runtime on the CPU."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")


def onnx_runtime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # its official builds report to their maker unless this is set first
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Session:
    """A graph that runs on the calling thread. One pass for each core is faster than all cores on each pass."""

    def __init__(self, graph: bytes, weights: Mapping[str, np.ndarray] | None = None) -> None:
        """A graph that comes with `weights` is one of ours, which is already as it should run."""
        runtime = onnx_runtime()
        options = runtime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = 1
        if weights:
            options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
            self._values = [runtime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
            options.add_external_initializers(list(weights), self._values)
        self._session = runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, **inputs: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, inputs)


def on_all_cores(run: Callable[[Item], np.ndarray], items: Sequence[Item]) -> np.ndarray:
    """Return the joined results, in order."""
    if len(items) == 1:
        return run(items[0])
    threads = os.environ.get("OMP_NUM_THREADS", "")  # how Ray and job schedulers share out the cores
    with ThreadPoolExecutor((int(threads) if threads.isdecimal() else 0) or os.cpu_count()) as pool:
        return np.concatenate(list(pool.map(run, items)))
