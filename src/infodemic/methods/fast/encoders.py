"""Which encoder the frozen methods use."""

import logging
import re

from infodemic.models.cache import EmbeddingCache
from infodemic.models.embedding import Embedder
from infodemic.models.frozen import FrozenEncoder, load_frozen
from infodemic.models.published import BY_DIGEST, ENGLISH, MULTILINGUAL
from infodemic.text.language import english_share

log = logging.getLogger(__name__)

ENGLISH_ENCODER, MULTILINGUAL_ENCODER = ENGLISH.name, MULTILINGUAL.name
_E5 = re.compile(r"(?<![a-z0-9])e5(?![a-z0-9])", re.IGNORECASE)


def choose_encoder(posts: list[str], named: str | None) -> str:
    if named or english_share(posts) >= 0.5:
        return named or ENGLISH_ENCODER
    log.warning(
        "Most posts are not in English, so the encoder is %s. Its accuracy is unmeasured.", MULTILINGUAL_ENCODER
    )
    return MULTILINGUAL_ENCODER


def load_embedder(name: str, prefix: str | None = None, device: str = "auto") -> Embedder[FrozenEncoder]:
    """With no `prefix`, an encoder gets the one that its authors ask for."""
    cache, encoder = EmbeddingCache(), load_frozen(name, device)
    if published := BY_DIGEST.get(encoder.digest):
        encoder.revision = published.revision
    if prefix is None:
        prefix = published.prefix if published else ENGLISH.prefix if _E5.search(name) else ""
    return Embedder(encoder, prefix, cache)
