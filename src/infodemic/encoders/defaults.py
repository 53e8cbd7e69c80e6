"""Which encoder the default method uses, and how it is run."""

import logging
import re
from typing import Literal

from infodemic.encoders.bert import BertEncoder
from infodemic.encoders.cache import EmbeddingCache
from infodemic.encoders.embedding import MAX_WINDOWS, Embedder
from infodemic.encoders.frozen import FrozenEncoder, load_frozen
from infodemic.encoders.published import BY_DIGEST, ENGLISH, MULTILINGUAL
from infodemic.text.language import is_mixed

log = logging.getLogger(__name__)

ENGLISH_ENCODER, MULTILINGUAL_ENCODER = ENGLISH.name, MULTILINGUAL.name
_E5 = re.compile(r"(?<![a-z0-9])e5(?![a-z0-9])", re.IGNORECASE)


def choose_encoder(posts: list[str], named: str | None, english: str = ENGLISH_ENCODER) -> str:
    """The one that the user named, else the method's `english` one, unless the posts need a multilingual one."""
    if named or not is_mixed(posts):
        return named or english
    log.warning(
        "Some posts are not in English, so the encoder is %s. On English posts it ranks less well than %s.",
        MULTILINGUAL_ENCODER,
        english,
    )
    return MULTILINGUAL_ENCODER


def load_embedder(
    name: str,
    prefix: str | None = None,
    device: str = "auto",
    precision: Literal["auto", "fp32"] = "auto",
    max_windows: int = MAX_WINDOWS,
) -> Embedder[FrozenEncoder]:
    """With no `prefix`, an encoder gets the one that its authors ask for.

    On a CPU, `auto` is 8 bits for the default encoders, whose loss by it is measured, and fp32 for any other.
    """
    cache, encoder = EmbeddingCache(), load_frozen(name, device, "fp32" if precision == "fp32" else "mixed")
    if published := BY_DIGEST.get(encoder.digest_by(cache) if isinstance(encoder, BertEncoder) else encoder.digest):
        encoder.revision = published.revision
        if precision == "auto" and isinstance(encoder, BertEncoder):
            encoder = encoder.in_8_bits(cache)
    if prefix is None:
        prefix = published.prefix if published else ENGLISH.prefix if _E5.search(name) else ""
    return Embedder(encoder, prefix, cache, max_windows)
