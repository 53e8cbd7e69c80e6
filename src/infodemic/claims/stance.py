"""Whether a post repeats a claim or disputes it.

Two texts on one matter are opposed when one denies and the other does not. So a claim may itself be a denial.
The weights are those of logistic regressions on model-written rumours and debunks, rounded.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import scipy

from infodemic.claims.cues import Cues
from infodemic.methods.fast.traits import traits_of
from infodemic.models.embedding import Embedder
from infodemic.text.cleaning import clean

Stance = Literal["repeats", "disputes", "unclear"]

_PLAIN, _DENYING = -4.0, -0.5
"""The log-odds of denial under which a text plainly asserts, and over which it plainly denies."""
_AGREEING, _GAP, _ONE_DENIES, _ONE_DENIES_A_DENIAL = -2.0, 1.05, 0.8, 2.4
"""The log-odds that two texts are opposed: when both are plain, and what each sign adds."""
_REPEATS_UNDER, _DISPUTES_OVER = -0.4, 0.0
"""A debunk that is said to repeat its claim is the worse mistake, so the doubt is on that side."""

_ALONE = (1.3, 2.5, 1.0)
_BESIDE_ENCODER = (0.4, 1.6, 0.0)
"""What a negation, a correction and an accusation add to the log-odds of denial, without and with an encoder."""
_AMONG_CLAIMS = 1.0
"""Denials are commoner among the posts on one claim than in a whole stream, for which the encoder's odds are set."""


def stances(
    posts: Sequence[str],
    claims: Sequence[str],
    embedder: Embedder | None,
    post_embeddings: np.ndarray | None = None,
    claim_embeddings: np.ndarray | None = None,
) -> list[Stance]:
    """Return each post's stance towards the claim at the same place in `claims`. It takes them to be on one matter."""
    post_cues, claim_cues = _cues(posts), _cues(claims)
    post_odds = _denial_odds(posts, post_cues, embedder, post_embeddings).clip(_PLAIN, _DENYING)
    claim_odds = _denial_odds(claims, claim_cues, embedder, claim_embeddings).clip(_PLAIN, _DENYING)
    return [_stance(*pair) for pair in zip(post_cues, claim_cues, post_odds, claim_odds, strict=True)]


def denial_chances(posts: Sequence[str], embedder: Embedder | None, embeddings: np.ndarray | None = None) -> np.ndarray:
    """Return the chance that each post on a claim denies or debunks it. With no embedder, its words alone speak."""
    cues = _cues(posts)
    odds = _denial_odds(posts, cues, embedder, embeddings) + _AMONG_CLAIMS
    return scipy.special.expit(odds + _weighed(cues, _BESIDE_ENCODER))


def _stance(post: Cues, claim: Cues, post_odds: float, claim_odds: float) -> Stance:
    post_denies, claim_denies = post.denies(claim), claim.denies(post)
    opposed = _AGREEING + _GAP * abs(post_odds - claim_odds)
    if post_denies != claim_denies:
        opposed += _ONE_DENIES
    if post.denies_a_denial != claim.denies_a_denial:
        opposed += _ONE_DENIES_A_DENIAL
    if opposed > _DISPUTES_OVER:
        return "disputes"
    may_debunk = claim_odds < _DENYING and (
        (post_denies and not claim_denies) or (post.corrects and not claim.corrects)
    )
    if opposed > _REPEATS_UNDER or may_debunk or (post.only_asks and not claim.only_asks):
        return "unclear"
    return "repeats"


def _cues(texts: Sequence[str]) -> list[Cues]:
    known = {text: Cues.of(clean(text, "light")) for text in set(texts)}
    return [known[text] for text in texts]


def _denial_odds(
    texts: Sequence[str], cues: list[Cues], embedder: Embedder | None, embeddings: np.ndarray | None
) -> np.ndarray:
    if embedder is None or not cues:
        return _PLAIN + _weighed(cues, _ALONE)
    if embeddings is None:
        embeddings = embedder([clean(text, "light") for text in texts])
    return scipy.special.logit(traits_of(embedder, embeddings).denial)


def _weighed(cues: list[Cues], weights: tuple[float, float, float]) -> np.ndarray:
    return np.array([(one.negates, one.corrects, one.accuses) for one in cues]).reshape(-1, 3) @ weights
