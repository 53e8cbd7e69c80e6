"""From a detector's encoder to an ONNX graph with 8-bit weights."""

import copy
import io
import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from infodemic.errors import ModelError
from infodemic.extras import import_extra
from infodemic.models.encoder import Encoder
from infodemic.models.int8 import Graph, Int8, onnx_runtime
from infodemic.models.ngrams import Ngrams
from infodemic.models.probe import Probe
from infodemic.models.words import Words


def quantised(model: Any) -> Int8:
    """Take a probe or a fine-tuned classifier."""
    if isinstance(model, Probe):
        graph = _graph_of(model.embedder.encoder, first_token=False)
        return Int8(graph, {"prefix": model.embedder.prefix}, model.weights, model.words)
    weights, bias = (np.diff(part.detach().cpu().numpy(), axis=0)[0] for part in (model.head.weight, model.head.bias))
    no_words = Words(Ngrams(np.zeros(0, np.int64), np.zeros(0, np.float32)), np.zeros(0), float(bias))
    return Int8(_graph_of(model.encoder, first_token=True), {"max_tokens": model.max_tokens}, weights, no_words)


class _Pooling(nn.Module):
    def __init__(self, encoder: Encoder, first_token: bool) -> None:
        super().__init__()
        self.encoder, self._first_token = encoder, first_token

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.encoder.first_token(ids, mask) if self._first_token else self.encoder.token_sums(ids, mask)


def _graph_of(encoder: Encoder, first_token: bool) -> Graph:
    onnx_runtime()
    onnx = import_extra("onnx", "onnx", "Exporting to int8")
    from onnxruntime.quantization import quantize_dynamic

    encoder = encoder if encoder.device.type == "cpu" else copy.deepcopy(encoder).cpu()
    sizes = {0: "posts", 1: "tokens"}
    # Of unequal length, so that the trace keeps the mask.
    example = encoder.tensors([windows[0] for windows in encoder.tokenizer.windows(["a b c", "a"], 16)])
    traced, disabled, handlers = io.BytesIO(), logging.root.manager.disable, logging.root.handlers[:]
    logging.disable(logging.WARNING)  # the quantiser gives advice through the root logger, and gives that a handler
    try:
        with warnings.catch_warnings(action="ignore"), encoder.plain_attention(), TemporaryDirectory() as folder:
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
