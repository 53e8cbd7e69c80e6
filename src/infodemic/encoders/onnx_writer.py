"""Writing an ONNX graph whose weights are bound at load.

The `onnx` package would do this, but importing it takes longer than all the rest of scoring a post. The numbers
below are the field numbers in its `onnx.proto`, and a test reads the result back with that package.
"""

import struct
from collections.abc import Sequence

import numpy as np

MICROSOFT = "com.microsoft"
"""The domain of ONNX Runtime's fused operators."""

_IR_VERSION, _OPSETS = 8, {"": 17, MICROSOFT: 1}
_TYPES = {"float32": 1, "int8": 3}
_FLOAT_ATTRIBUTE, _INT_ATTRIBUTE, _EXTERNAL = 1, 2, 1


class GraphWriter:
    def __init__(self) -> None:
        self.weights: dict[str, np.ndarray] = {}
        self._nodes: list[bytes] = []

    def add(self, operator: str, *inputs: str | np.ndarray, domain: str = "", **attributes: float) -> str:
        """Add a node, and return its output's name. An input is a name, an array of weights, or "" for none."""
        output = f"value{len(self._nodes)}"
        names = [(1, one if isinstance(one, str) else self._named(one)) for one in inputs]
        settings = [(5, _attribute(name, value)) for name, value in attributes.items()]
        self._nodes.append(_message(*names, (2, output), (4, operator), *settings, (7, domain)))
        return output

    def model(self, inputs: Sequence[str], outputs: Sequence[str]) -> bytes:
        """The inputs and outputs are fp32 tensors."""
        graph = _message(
            *((1, node) for node in self._nodes),
            (2, "encoder"),
            *((5, _placeholder(name, array)) for name, array in self.weights.items()),
            *((11, _float_tensor(name)) for name in inputs),
            *((12, _float_tensor(name)) for name in outputs),
        )
        opsets = ((8, _message((1, domain), (2, version))) for domain, version in _OPSETS.items())
        return _message((1, _IR_VERSION), (7, graph), *opsets)

    def _named(self, array: np.ndarray) -> str:
        name = f"weights{len(self.weights)}"
        self.weights[name] = np.ascontiguousarray(array)
        return name


def _attribute(name: str, value: float) -> bytes:
    if isinstance(value, int):
        return _message((1, name), (3, value), (20, _INT_ATTRIBUTE))
    return _message((1, name), (2, value), (20, _FLOAT_ATTRIBUTE))


def _placeholder(name: str, array: np.ndarray) -> bytes:
    sizes, location = ((1, size) for size in array.shape), _message((1, "location"), (2, name))
    return _message(*sizes, (2, _TYPES[array.dtype.name]), (8, name), (13, location), (14, _EXTERNAL))


def _float_tensor(name: str) -> bytes:
    return _message((1, name), (2, _message((1, _message((1, _TYPES["float32"]))))))


def _message(*fields: tuple[int, float | str | bytes]) -> bytes:
    """Protocol Buffers' encoding: each field is its number and wire type, then its value."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
