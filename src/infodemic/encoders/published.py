"""The default encoders, as their publishers released them."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Published:
    name: str
    revision: str
    digest: str
    """`weights_digest` of its tensors, by which a copy is known under any name."""
    prefix: str = ""
    """What its authors ask to have before each text."""


ENGLISH = Published(
    "intfloat/e5-small-v2",
    "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "430bc1d383b82186cef5c2049ce975d0b055fc03795decd79a3a43fc403ca508",
    prefix="query: ",
)
MULTILINGUAL = Published(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "721c4f0ace605086c774122ee5ccb015f00c254681c7684c4f7e928810963319",
)
BY_DIGEST = {encoder.digest: encoder for encoder in (ENGLISH, MULTILINGUAL)}
REVISIONS = {
    ENGLISH.name: ENGLISH.revision,
    MULTILINGUAL.name: MULTILINGUAL.revision,
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
}


def digested_names(names: Iterable[str]) -> list[str]:
    """The tensors that the output depends on, in order. Copies of one encoder differ in whether they hold the rest."""
    return sorted(name for name in names if not name.startswith("pooler.") and not name.endswith("_ids"))


def weights_digest(parts: Iterable[np.ndarray]) -> str:
    """Hash the fp32 values of the tensors of `digested_names`, which may come in pieces."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(np.ascontiguousarray(part, dtype="<f4").data)
    return digest.hexdigest()
