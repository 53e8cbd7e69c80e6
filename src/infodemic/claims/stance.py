"""Whether a post repeats a claim or disputes it.

Two texts on one matter are opposed when one denies and the other does not. So a claim may itself be a denial.
The weights were fitted to pairs of model-written rumours and debunks, and rounded.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import scipy

from infodemic.claims.cues import Cues
from infodemic.detect.methods.fast.traits import traits_of
from infodemic.encoders.embedding import Embedder
from infodemic.text.cleaning import clean

Stance = Literal["repeats", "disputes", "unclear"]

_BASE, _NEGATION, _NEGATION_OF_ITS_WORD, _CORRECTION, _ACCUSATION = 1.8, 0.3, 2.0, 3.6, 3.0
"""What is added to the encoder's log-odds of denial, which are set for a whole stream and not for one claim's posts."""
_SHORT_STEMS = 8
"""In a longer text a negation or an accusation counts for less, since it may be about anything."""
_REPEATS_UNDER, _DISPUTES_OVER = 0.4, 0.5
"""For the difference between the two texts' chances of denying."""
_WORDLESS_DENIAL = -1.0
"""Under these log-odds, a dispute with no denying word was more often wrong than right."""

_PLAIN, _WITH_NEGATION = -4.5, -3.0
"""The encoder's usual log-odds for a text without and with a negation, which stand in when there is no encoder."""
_BASE_ALONE = 1.0
"""As `_BASE`, for a post that is not held against one claim."""


def stances(
    posts: Sequence[str],
    claims: Sequence[str],
    embedder: Embedder | None,
    post_embeddings: np.ndarray | None = None,
    claim_embeddings: np.ndarray | None = None,
) -> list[Stance]:
    """Return each post's stance towards the claim at the same place in `claims`. It takes them to be on one matter."""
    post_cues, claim_cues = _cues(posts), _cues(claims)
    post_odds = _denial_odds(posts, post_cues, embedder, post_embeddings)
    claim_odds = _denial_odds(claims, claim_cues, embedder, claim_embeddings)
    return [_stance(*pair) for pair in zip(post_cues, claim_cues, post_odds, claim_odds, strict=True)]


def denial_chances(posts: Sequence[str], embedder: Embedder | None, embeddings: np.ndarray | None = None) -> np.ndarray:
    """Return the chance that each post on a claim denies or debunks it. With no embedder, its words alone speak."""
    cues = _cues(posts)
    corrections = _CORRECTION * np.array([one.corrects for one in cues])
    return scipy.special.expit(_denial_odds(posts, cues, embedder, embeddings) + _BASE_ALONE + corrections)


def _stance(post: Cues, claim: Cues, post_odds: float, claim_odds: float) -> Stance:
    post_denial, claim_denial = _denial(post, claim, post_odds), _denial(claim, post, claim_odds)
    if not claim.motive.isdisjoint(post.stems) and not post.denies_a_denial:
        # Those who believe in "a hoax to delay the vote" often tell of the delay, and leave the hoax unsaid.
        claim_denial = min(claim_denial, post_denial)
    if post.negates_as(claim):
        post_denial = claim_denial
    if (difference := abs(post_denial - claim_denial)) > _DISPUTES_OVER:
        is_evident = post.denies(claim) or claim.denies(post) or max(post_odds, claim_odds) > _WORDLESS_DENIAL
        return "disputes" if is_evident else "unclear"
    # A debunk that is said to repeat its claim is the worse mistake, so any sign of one is enough for doubt.
    denies_more = post.denies(claim) and not claim.denies(post) and claim_denial < _DISPUTES_OVER
    corrects_more = post.corrects and not claim.corrects and claim_odds < 0  # a negative claim can be debunked too
    if difference > _REPEATS_UNDER or denies_more or corrects_more or (post.only_asks and not claim.only_asks):
        return "unclear"
    return "repeats"


def _denial(text: Cues, other: Cues, odds: float) -> float:
    """The chance that a text denies the matter that it shares with the other."""
    if text.denies_a_denial:
        return 0.0
    signs = _NEGATION * text.negates + _NEGATION_OF_ITS_WORD * text.negates_word_of(other) + _ACCUSATION * text.accuses
    shortness = _SHORT_STEMS / max(len(text.stems), _SHORT_STEMS)
    return scipy.special.expit(odds + _BASE + _CORRECTION * text.corrects + shortness * signs)


def _cues(texts: Sequence[str]) -> list[Cues]:
    known = {text: Cues.of(clean(text, "light")) for text in set(texts)}
    return [known[text] for text in texts]


def _denial_odds(
    texts: Sequence[str], cues: list[Cues], embedder: Embedder | None, embeddings: np.ndarray | None
) -> np.ndarray:
    if embedder is None or not cues:
        return np.where([one.negates for one in cues], _WITH_NEGATION, _PLAIN)
    if embeddings is None:
        embeddings = embedder([clean(text, "light") for text in texts])
    return scipy.special.logit(traits_of(embedder, embeddings).denial)
