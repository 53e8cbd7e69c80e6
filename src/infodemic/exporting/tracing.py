"""From a PyTorch encoder of any architecture to an ONNX graph with 8-bit weights."""

import copy
import io
import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor, nn

from infodemic.errors import ModelError
from infodemic.extras import import_extra
from infodemic.models.encoder import Encoder
from infodemic.models.int8 import Graph
from infodemic.models.runtime import onnx_runtime


class _Pooling(nn.Module):
    def __init__(self, encoder: Encoder, first_token: bool) -> None:
        super().__init__()
        self.encoder, self._first_token = encoder, first_token

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.encoder.first_token(ids, mask) if self._first_token else self.encoder.token_sums(ids, mask)


def traced_graph(encoder: Encoder, first_token: bool) -> Graph:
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
                _Pooling(encoder, first_token).eval(),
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
