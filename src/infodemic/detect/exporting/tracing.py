"""From a PyTorch encoder of any architecture to an ONNX graph with 8-bit weights."""

import copy
import io
import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn

from infodemic.detect.models.int8 import Graph
from infodemic.encoders.encoder import Encoder
from infodemic.encoders.runtime import onnx_runtime
from infodemic.errors import ModelError
from infodemic.extras import import_extra


class _Pooling(nn.Module):
    def __init__(self, encoder: Encoder, head: dict[str, np.ndarray] | None) -> None:
        super().__init__()
        self.encoder = encoder
        self._head = {name: torch.tensor(values) for name, values in (head or {}).items()}

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        if not self._head:
            return self.encoder.token_sums(ids, mask)
        first = self.encoder.first_token(ids, mask)
        if "hidden_weight" not in self._head:
            return first
        return nn.functional.linear(first, self._head["hidden_weight"], self._head["hidden_bias"]).tanh()


def traced_graph(encoder: Encoder, head: dict[str, np.ndarray] | None = None) -> Graph:
    """The graph gives what a probe reads or, with a classifier's `head`, what its last layer reads."""
    onnx_runtime()
    onnx = import_extra("onnx", "train", "Exporting this encoder to int8")
    from onnxruntime.quantization import quantize_dynamic

    encoder = copy.deepcopy(encoder).cpu()
    encoder.network.set_attn_implementation("eager")
    sizes = {0: "posts", 1: "tokens"}
    # Of unequal length, so that the trace keeps the mask.
    example = encoder.tensors([windows[0] for windows in encoder.tokenizer.windows(["a b c", "a"], 16)])
    traced, disabled, handlers = io.BytesIO(), logging.root.manager.disable, logging.root.handlers[:]
    logging.disable(logging.WARNING)  # the quantiser gives advice through the root logger, and gives that a handler
    try:
        with warnings.catch_warnings(action="ignore"), TemporaryDirectory() as folder:
            torch.onnx.export(
                _Pooling(encoder, head).eval(),
                example,
                traced,  # type: ignore[arg-type]
                dynamo=False,
                input_names=["ids", "mask"],
                output_names=["pooled"],
                dynamic_axes={"ids": sizes, "mask": sizes, "pooled": {0: "posts"}},
                opset_version=17,
            )
            path = Path(folder, "model.onnx")
            # Processors without VNNI overflow on full 8-bit weights, so one bit is left unused.
            quantize_dynamic(onnx.load_from_string(traced.getvalue()), path, ["MatMul"], True, reduce_range=True)
            return Graph(path.read_bytes(), encoder.tokenizer, encoder.width)
    except RuntimeError as error:
        cause = str(error).partition("\n")[0][:200]
        raise ModelError(f"This encoder cannot be exported to ONNX ({cause}). Try --kind student.") from None
    finally:
        logging.disable(disabled)
        logging.root.handlers[:] = handlers
