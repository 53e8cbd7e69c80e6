"""The choice of device and precision, and what makes a CPU fast."""

import ctypes
import platform
from functools import cache, partial

import torch
from torch import Tensor, nn

from infodemic.errors import InputError

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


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
    abilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and _has_onednn() and bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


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
    if not inputs.is_cpu or torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"):
        return nn.functional.linear(inputs, layer.weight, layer.bias)
    return torch.ops.mkldnn._linear_pointwise(inputs, layer.weight, layer.bias, "none", [], "")


def _has_onednn() -> bool:
    return torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64")
