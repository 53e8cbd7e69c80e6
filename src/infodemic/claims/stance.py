"""Whether a post repeats a claim or disputes it."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from infodemic.claims.cues import ACCUSATION, CORRECTION, NEGATION, REPLY
from infodemic.methods.fast.traits import traits_of
from infodemic.models.embedding import Embedder
from infodemic.text.cleaning import clean

Stance = Literal["repeats", "disputes", "unclear"]


def stances(
    posts: Sequence[str],
    claims: Sequence[str],
    embedder: Embedder | None,
    post_embeddings: np.ndarray | None = None,
    claim_embeddings: np.ndarray | None = None,
) -> list[Stance]:
    """Return each post's stance towards the claim at the same place in `claims`."""
    post, claim = denial_chances(posts, embedder, post_embeddings), denial_chances(claims, embedder, claim_embeddings)
    opposed = post * (1 - claim) + claim * (1 - post)
    return ["disputes" if chance > 0.55 else "repeats" if chance < 0.45 else "unclear" for chance in opposed]


def denial_chances(posts: Sequence[str], embedder: Embedder | None, embeddings: np.ndarray | None = None) -> np.ndarray:
    """Return the chance that each post denies or debunks something. With no embedder, its words alone speak."""
    cleaned = [clean(post, "light") for post in posts]
    patterns = (NEGATION, CORRECTION, ACCUSATION, REPLY)
    cues = np.array([[bool(p.search(text.lower())) for p in patterns] for text in cleaned]).reshape(-1, len(patterns))
    if embedder is None or not cleaned:
        return expit(cues @ [1.5, 3.0, 1.5, 3.0] - 1.7)
    denial = traits_of(embedder, embedder(cleaned) if embeddings is None else embeddings).denial
    return expit(cues @ [0.4, 1.6, 0, 1.7] + logit(denial.clip(1e-6, 1 - 1e-6)) + 1)
