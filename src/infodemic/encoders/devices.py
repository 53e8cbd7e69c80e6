"""The choice of device and precision. Importing torch takes seconds, so a machine with no GPU is spared it."""

import importlib.util
import logging
import platform
import re
import shutil
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from infodemic.errors import InputError
from infodemic.extras import require_extra

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)

Precision = Literal["mixed", "fp32", "int8"]
"""Of scoring. `mixed` is fp32 on a CPU and `int8` is 8 bits there, and both are fp16 on a GPU."""

_CPU_BATCH_TOKENS = 1024  # set by eye: a CPU is fastest while the activations fit in its cache
_MOST_BATCH_TOKENS = 65_536  # set by eye, for a GPU with memory to spare
_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA's, AMD's, and that of Linux under Windows
_OUT_OF_MEMORY = re.compile(
    r"out of memory|can't allocate memory|not enough memory|failed to allocate|ALLOC_FAILED|bad.alloc", re.IGNORECASE
)


def uses_gpu(device: str) -> bool:
    if device == "cpu" or (device == "auto" and not _may_have_gpu()):
        return False
    require_extra("torch", "train", f"--device {device}")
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


def choose_device(name: str = "auto") -> "torch.device":
    """`auto` is the first of CUDA, MPS and the CPU on which this build of PyTorch can compute."""
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    kind = next(kind for kind, there in present.items() if there) if name == "auto" else name
    if not present[kind]:
        raise InputError(f"--device {name} was asked for, but PyTorch finds no such device. Use --device cpu.")
    if kind != "cpu" and (fault := _fault_of(kind)):
        if name != "auto":
            raise InputError(f"PyTorch cannot run on this GPU ({fault}). Install a build for it, or use --device cpu.")
        log.warning("PyTorch cannot run on this GPU (%s), so the CPU is used.", fault)
        kind = "cpu"
    return torch.device(kind)


def _fault_of(kind: str) -> str | None:
    """PyTorch calls a card available even when it holds no code for it, and only a computation shows that."""
    import torch

    try:
        square = torch.ones(2, 2, device=kind)
        (square @ square).sum().item()
    except (RuntimeError, AssertionError) as error:  # a build with no CUDA at all asserts
        return str(error).strip().partition("\n")[0]
    return None


def has_fast_bf16(device: "torch.device") -> bool:
    """PyTorch emulates bf16 where the hardware lacks it, over 100 times slower, so ask for the instructions."""
    import torch

    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "mps":
        return torch.backends.mps.is_macos_or_newer(14, 0)
    abilities = torch.cpu.get_capabilities()
    return torch.backends.mkldnn.is_available() and bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


def training_precision(device: "torch.device", name: str) -> "torch.dtype":
    """`auto` is bf16 where the hardware has it, fp16 on an older CUDA card, and else fp32."""
    import torch

    if name == "auto":
        name = "bf16" if has_fast_bf16(device) else "fp16" if device.type == "cuda" else "fp32"
    return {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}[name]


def scoring_precision(device: "torch.device", precision: Precision) -> AbstractContextManager[Any]:
    """fp16 on a GPU, unless fp32 was asked for or training has set a precision. It keeps three bits more than bf16."""
    import torch

    if device.type == "cpu" or precision == "fp32" or torch.is_autocast_enabled(device.type):
        return nullcontext()
    return torch.autocast(device.type, torch.float16)


def batch_tokens_on(device: "torch.device", bytes_for_token: int) -> int:
    """A GPU's batch takes up to a quarter of the memory that is free."""
    import torch

    if device.type == "cpu":
        return _CPU_BATCH_TOKENS
    if device.type == "cuda":
        free = torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device)
        free -= torch.cuda.memory_allocated(device)
    else:
        free = torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    return max(_CPU_BATCH_TOKENS, min(_MOST_BATCH_TOKENS, free // 4 // bytes_for_token))
