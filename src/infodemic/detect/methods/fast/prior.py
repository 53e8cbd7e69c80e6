"""The score from which the labels start."""

from dataclasses import dataclass

import numpy as np

from infodemic.detect.methods.fast.constants import LOG_ODDS_FOR_CONTRARY_HINTS, LOG_ODDS_FOR_HINTS
from infodemic.detect.methods.fast.space import Features, Linear

_TRUSTS = np.linspace(0, 1, 11)


@dataclass(frozen=True)
class Hinted:
    """What was learned from hints."""

    score: Linear
    """Standardised over the target."""
    most_trust: float
    """From 0, for hints that follow no pattern in the text, to 1."""
    is_contrary: bool
    """They run against the built-in score, so only labels can vouch for them."""
    cut: float | None
    """Where the hints pass one half, if there are some on both sides."""


@dataclass(frozen=True)
class Prior:
    score: Linear
    """Without hints. It is standardised over the target."""
    parts: list[Linear]
    sources: list[Linear]
    """What the score was blended from. Labels can change the weight of each."""
    source_weights: list[float]
    """Each source's say, where everything else together has 1."""
    hinted: Hinted | None = None

    def blank(self) -> "Prior":
        """One that knows nothing, for a fit to labels alone."""
        nothing = 0.0 * self.parts[0]
        return Prior(nothing, [nothing], [], [])

    def score_given(self, features: Features, labels: np.ndarray) -> Linear:
        """The score with the hints, as far as these labels let them be trusted."""
        if self.hinted is None:
            return self.score
        trust = self.trust_in_hints(features, labels)
        return (1 - trust) * self.score + trust * self.hinted.score

    def trust_in_hints(self, features: Features, labels: np.ndarray) -> float:
        """The posterior mean of the hints' share in the blend, by how well each blend correlates with the labels."""
        if self.hinted is None:
            return 0.0
        if len(set(labels)) < 2:
            return 0.0 if self.hinted.is_contrary else self.hinted.most_trust
        trusts = self.hinted.most_trust * _TRUSTS
        blends = np.outer(1 - trusts, self.score(features)) + np.outer(trusts, self.hinted.score(features))
        blends -= blends.mean(1, keepdims=True)
        correlations = blends @ labels / (len(labels) * labels.std() * blends.std(1).clip(1e-12))
        # The likelihood of a regression, with the sign kept so that a reversed ranking is the least likely of all.
        evidence = -len(labels) / 2 * np.sign(correlations) * np.log1p(-np.square(correlations).clip(max=0.99))
        evidence += _TRUSTS * (LOG_ODDS_FOR_CONTRARY_HINTS if self.hinted.is_contrary else LOG_ODDS_FOR_HINTS)
        return float(np.average(trusts, weights=np.exp(evidence - evidence.max())))
