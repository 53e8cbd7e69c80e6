"""Which encoder the frozen methods use."""

import logging
import re
from typing import TYPE_CHECKING

from infodemic.models.cache import EmbeddingCache
from infodemic.models.embedding import Embedder
from infodemic.text.language import english_share

if TYPE_CHECKING:
    from infodemic.models.encoder import Encoder

log = logging.getLogger(__name__)

ENGLISH_ENCODER = "intfloat/e5-small-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def choose_encoder(posts: list[str], named: str | None) -> str:
    if named or english_share(posts) >= 0.5:
        return named or ENGLISH_ENCODER
    log.warning(
        "Most posts are not in English, so the encoder is %s. Its accuracy is unmeasured.", MULTILINGUAL_ENCODER
    )
    return MULTILINGUAL_ENCODER


def load_embedder(name: str, prefix: str | None = None, device: str = "auto") -> "Embedder[Encoder]":
    from infodemic.models.encoder import Encoder
    from infodemic.models.hardware import choose_device

    if prefix is None:
        prefix = "query: " if re.search(r"\be5\b", name, re.IGNORECASE) else ""  # E5's authors ask for it
    cache, place = EmbeddingCache(), choose_device(device)
    return Embedder(Encoder.load(name).to(place), prefix, cache)
