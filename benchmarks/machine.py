"""The hardware that a figure was measured on."""

import os
import platform
import re
from pathlib import Path

from infodemic.encoders.devices import uses_gpu

_INSTRUCTIONS = {"avx2": "AVX2", "avx512f": "AVX-512", "avx512_vnni": "VNNI", "avx512_bf16": "bf16", "amx_int8": "AMX"}


def hardware() -> str:
    """The GPU, or else the processor with the instructions on which the encoder's speed depends."""
    if uses_gpu("auto"):
        import torch

        return torch.cuda.get_device_name() if torch.cuda.is_available() else f"{platform.machine()} with MPS"
    cpuinfo = Path("/proc/cpuinfo")
    described = cpuinfo.read_text() if cpuinfo.exists() else ""
    named = re.search(r"model name\s*: (.+)", described)
    name = named[1] if named else platform.processor() or platform.machine()
    instructions = ", ".join(shown for flag, shown in _INSTRUCTIONS.items() if flag in described.split())
    cores = f"{os.environ.get('OMP_NUM_THREADS') or os.cpu_count()} of {os.cpu_count()} cores"
    return f"{name} ({instructions}), {cores}" if instructions else f"{name}, {cores}"
