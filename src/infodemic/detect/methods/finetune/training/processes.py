"""The processes that train one model together under `accelerate launch`. Alone, a process is a group of one."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, TypeVar

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object, reduce
from torch import Tensor

from infodemic.encoders.devices import choose_device
from infodemic.launch import process_count

Value = TypeVar("Value")

_LONGEST_WAIT = timedelta(hours=2)  # set by eye: the others wait while the first process works alone


class ProcessGroup:
    def __init__(self, device_name: str) -> None:
        self.device, self.size, self.rank = choose_device(device_name), 1, 0
        if process_count() > 1:
            # Not an Accelerator, which would fix one precision for the whole process, and clash with other users of it.
            state = PartialState(cpu=self.device.type != "cuda", timeout=_LONGEST_WAIT)
            self.device, self.size, self.rank = state.device, state.num_processes, state.process_index

    def from_first(self, make: Callable[[], Value]) -> Value:
        """Only the first process calls `make`, and all get its result."""
        if self.size == 1:
            return make()
        return broadcast_object_list([make() if self.rank == 0 else None])[0]

    def shared_out(self, compute: Callable[[Sequence[Any]], np.ndarray], items: Sequence[Any]) -> np.ndarray:
        """Return `compute(items)`, of which each process does a part. All get the very same numbers."""
        if self.size == 1:
            return compute(items)
        parts = gather_object([compute(items[self.rank :: self.size])])
        result = np.zeros((len(items), *parts[0].shape[1:]), dtype=parts[0].dtype)
        for rank, part in enumerate(parts):
            result[rank :: self.size] = part
        return result

    def average(self, tensors: list[Tensor]) -> None:
        """Give each tensor, in place, its mean over the processes."""
        if self.size > 1:
            mean = reduce(torch.cat([tensor.flatten() for tensor in tensors]), "mean")
            for tensor, part in zip(tensors, mean.split([tensor.numel() for tensor in tensors]), strict=True):
                tensor.copy_(part.view_as(tensor))
