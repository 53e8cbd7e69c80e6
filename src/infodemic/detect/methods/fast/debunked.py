"""How clearly each post repeats a claim that fact-checkers have debunked."""

import numpy as np

from infodemic.detect.methods.fast.built_in import BuiltIn, chances
from infodemic.detect.methods.fast.constants import (
    CHANCE_SIMILARITY,
    CHECKED_WEIGHT,
    OFF_TOPIC_QUANTILE,
    WHITENING_SHRINKAGE,
)
from infodemic.detect.methods.fast.space import Features, Space
from infodemic.detect.shift.calibration import expit
from infodemic.encoders.whitening import Whitening

_BLOCK = 1024
"""Posts compared at once. Set by eye: it bounds memory, and changes no result."""


def repeats_of_debunked(
    space: Space, posts: Features, built_in: BuiltIn, debunked: np.ndarray, confirmed: np.ndarray
) -> np.ndarray:
    """Return (n,), in standard deviations of the score, for the claims' embeddings. It is 0 for most posts."""
    embeddings, columns = space.embeddings_of(posts), space.last_layer
    least = np.quantile(embeddings[:, columns] @ space.mean[columns], OFF_TOPIC_QUANTILE)
    debunked, confirmed = (own[own[:, columns] @ space.mean[columns] >= least] for own in (debunked, confirmed))
    if not len(debunked):
        return np.zeros(len(posts))

    whitening = Whitening.fit(posts.dense[:, columns], WHITENING_SHRINKAGE)

    def best_similarity(claims: np.ndarray) -> np.ndarray:
        own, blocks = (
            whitening(space(claims)[:, columns]).T,
            np.array_split(posts.dense[:, columns], -(-len(posts) // _BLOCK)),
        )
        return np.concatenate([(whitening(block) @ own).max(1, initial=0) for block in blocks])

    chance = CHANCE_SIMILARITY * np.sqrt(2 * np.log(len(debunked) + 1))  # about the best of that many draws
    past_chance = best_similarity(debunked) - np.maximum(chance, best_similarity(confirmed))
    # A post that is near a claim may also be mocking or correcting it.
    content = space.restated(built_in.content).standardised(posts)(posts)
    asserting = expit(2 * built_in.skill * content) * (1 - chances(built_in.denial, embeddings))
    return CHECKED_WEIGHT * past_chance.clip(min=0) * asserting
