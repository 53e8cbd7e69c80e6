"""What can be known of the hardware without importing torch, which takes seconds."""

import importlib.util
import platform
import re
import shutil
import sys
from pathlib import Path
from typing import Literal

from infodemic.extras import require_extra

Precision = Literal["mixed", "fp32", "int8"]
"""Of scoring. `mixed` is fp32 on a CPU and `int8` is 8 bits there, and both are fp16 on a GPU."""

_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA's, AMD's, and that of Linux under Windows
_OUT_OF_MEMORY = re.compile(
    r"out of memory|can't allocate memory|not enough memory|failed to allocate|ALLOC_FAILED|bad.alloc", re.IGNORECASE
)


def uses_gpu(device: str) -> bool:
    if device == "cpu" or (device == "auto" and not _may_have_gpu()):
        return False
    require_extra("torch", "train", f"--device {device}")
    from infodemic.encoders.hardware import choose_device

    return choose_device(device).type != "cpu"


def _may_have_gpu() -> bool:
    if not importlib.util.find_spec("torch"):
        return False
    apple = sys.platform == "darwin" and platform.machine() == "arm64"
    driver = any(Path(path).exists() for path in _DRIVERS) or shutil.which("nvidia-smi") is not None
    return apple or driver or "torch" in sys.modules


def is_out_of_memory(error: BaseException) -> bool:
    """Torch and ONNX Runtime have no one class for it: each device's allocator words its own error."""
    return isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)) is not None
