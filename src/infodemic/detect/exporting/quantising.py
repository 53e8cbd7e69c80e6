"""The same model with 8-bit weights."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from infodemic.detect.models.classifier import Classifier
from infodemic.detect.models.int8 import Int8
from infodemic.detect.models.probe import Probe
from infodemic.detect.models.tfidf import Tfidf
from infodemic.detect.models.words import Words
from infodemic.encoders.bert import BertEncoder

log = logging.getLogger(__name__)


def quantised(model: Any) -> Probe | Classifier | Int8:
    """Take a probe or a fine-tuned classifier. A BERT is rounded as it loads, and any other encoder is traced."""
    encoder = model.embedder.encoder if isinstance(model, Probe) else model.encoder
    if isinstance(encoder, BertEncoder):
        if encoder.precision == "int8":
            log.warning("This detector already runs in 8 bits, so its export is no faster. A cascade or a student is.")
            return model
        rounded = encoder.in_8_bits()
        if isinstance(model, Probe):
            return replace(model, embedder=replace(model.embedder, encoder=rounded, cache=None))
        return replace(model, encoder=rounded)

    from infodemic.detect.exporting.tracing import traced_graph

    if isinstance(model, Probe):
        reading = {"prefix": model.embedder.prefix, "max_windows": model.embedder.max_windows}
        return Int8(traced_graph(encoder), reading, model.weights, model.words)
    weights, bias = (np.diff(model.head[part], axis=0)[0] for part in ("weight", "bias"))
    no_words = Words(Tfidf(np.zeros(0, np.int64), np.zeros(0, np.float32)), np.zeros(0), float(bias))
    return Int8(traced_graph(encoder, model.head), {"max_tokens": model.max_tokens}, weights, no_words)


def shifted(model: Probe | Classifier | Int8, shift: float) -> Probe | Classifier | Int8:
    """Add `shift` to every margin."""
    if isinstance(model, Classifier):
        return replace(model, head=model.head | {"bias": model.head["bias"] + np.array([0, shift], np.float32)})
    return replace(model, words=replace(model.words, bias=model.words.bias + shift))
