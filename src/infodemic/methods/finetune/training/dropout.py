"""Dropout that is cheap on a CPU, where PyTorch's own takes a fifth of a training step."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

_LEVELS = 1 << 16


class CheapDropout(TorchFunctionMode):
    """While active, dropout cuts each 64-bit random number into four, and does not draw one per element."""

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        return (_dropout if func is torch.nn.functional.dropout else func)(*args, **kwargs or {})


def _dropout(values: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    if not training or not 0 < p < 1 or not values.is_cpu:
        return torch.nn.functional.dropout(values, p, training, inplace)
    bits = torch.empty(-(-values.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
    return (values * (draws >= int(p * _LEVELS) - _LEVELS // 2).to(values.dtype)).mul_(1 / (1 - p))
