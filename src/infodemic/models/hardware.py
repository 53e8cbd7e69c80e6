"""The choice of device and precision, and what makes a CPU fast."""

import ctypes
import platform
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn

from infodemic.errors import InputError

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_CPU_BATCH_TOKENS = 1024  # a CPU is fastest while the activations fit in its cache
_MOST_BATCH_TOKENS = 65_536


def choose_device(name: str = "auto") -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, there in present.items() if there)
    if not present[name]:
        raise InputError(f"--device {name} was asked for, but PyTorch finds no such device. Use --device cpu.")
    return torch.device(name)


def has_fast_bf16(device: torch.device) -> bool:
    """PyTorch emulates bf16 where the hardware lacks it, over 100 times slower, so ask for the instructions."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type == "mps":
        return torch.backends.mps.is_macos_or_newer(14, 0)
    abilities = torch.cpu.get_capabilities()
    return _has_onednn() and bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


def training_precision(device: torch.device, name: str) -> torch.dtype:
    """`auto` is bf16 where the hardware has it, fp16 on an older CUDA card, and else fp32."""
    if name == "auto":
        name = "bf16" if has_fast_bf16(device) else "fp16" if device.type == "cuda" else "fp32"
    return {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}[name]


def scoring_precision(device: torch.device) -> AbstractContextManager[Any]:
    """fp16 on a GPU, unless training has set a precision. It keeps three bits more than bf16."""
    if device.type == "cpu" or torch.is_autocast_enabled(device.type):
        return nullcontext()
    return torch.autocast(device.type, torch.float16)


def batch_tokens_on(device: torch.device, bytes_for_token: int) -> int:
    """A GPU's batch takes up to a quarter of the memory that is free."""
    if device.type == "cpu":
        return _CPU_BATCH_TOKENS
    if device.type == "cuda":
        free = torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device)
        free -= torch.cuda.memory_allocated(device)
    else:
        free = torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    return max(_CPU_BATCH_TOKENS, min(_MOST_BATCH_TOKENS, free // 4 // bytes_for_token))


@cache
def reuse_freed_memory() -> None:
    """Stop glibc from handing each freed activation back to the kernel, only to fault it in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 256 << 20)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def use_onednn(network: nn.Module) -> None:
    """Send fp32 inference through oneDNN. MKL, the default, leaves AVX-512 unused on AMD processors."""
    if _has_onednn():
        for layer in network.modules():
            if type(layer) is nn.Linear:
                layer.forward = partial(_linear, layer)  # type: ignore[method-assign]


def _linear(layer: nn.Linear, inputs: Tensor) -> Tensor:
    if torch.jit.is_tracing() or not inputs.is_cpu or torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"):
        return nn.functional.linear(inputs, layer.weight, layer.bias)
    return torch.ops.mkldnn._linear_pointwise(inputs, layer.weight, layer.bias, "none", [], "")


def _has_onednn() -> bool:
    return torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64")
