"""The int8 export: the same model with 8-bit weights, and its original's calibration and threshold."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from infodemic.detect.detector import Detector, margins_by
from infodemic.detect.exporting.agreement import agreement_of
from infodemic.detect.manifest import Export
from infodemic.detect.models.classifier import Classifier
from infodemic.detect.models.int8 import Int8
from infodemic.detect.models.probe import Probe
from infodemic.detect.models.tfidf import Tfidf
from infodemic.detect.models.words import Words
from infodemic.encoders.bert import BertEncoder

log = logging.getLogger(__name__)


def int8_of(original: Detector, texts: list[str], margins: np.ndarray) -> Detector:
    model = quantised(original.model)
    found = margins_by(model, original.cleaning, texts)
    shift = float(np.mean(margins - found))  # rounding moves every embedding a little the same way
    export = Export(kind="int8", agreement=agreement_of(original, margins, found + shift))
    return replace(original, model=shifted(model, shift), card=original.card.model_copy(update={"export": export}))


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
