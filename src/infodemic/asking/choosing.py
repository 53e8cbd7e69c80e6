"""Which posts a model's answers teach most about."""

import numpy as np

from infodemic.methods.fast.settings import FastSettings
from infodemic.text.cleaning import clean
from infodemic.text.labelled import Labelled
from infodemic.text.repeats import sample_of

# Both come from a small grid on nine corpora with simulated answers; docs/hints.md has the comparison.
_FAVOURED_QUANTILE = 0.75
_SPREAD = 0.2


def choose_posts(texts: list[str], count: int, settings: FastSettings) -> list[str]:
    """Return `count` of these distinct posts, in the order to ask about them."""
    if len(texts) <= count:
        return texts
    from infodemic.methods.fast.topic import Topic

    # Sorted first, so that the same posts in another order give the same choice.
    candidates = sample_of(sorted(texts), max(count, settings.max_target_posts), settings.seed)
    topic = Topic.of(candidates, Labelled.of(), settings)
    scores = topic.prior([], Labelled.of()).score(topic.features([clean(text, "light") for text in candidates]))
    return [candidates[i] for i in teaching_order(scores, settings.seed)[:count]]


def teaching_order(scores: np.ndarray, seed: int) -> np.ndarray:
    """Draw every row in turn, at random, and more often where the first score is most in doubt.

    Misinformation is the rarer class, so that place is well above the middle. A narrow band would teach nothing
    about the rest of the file. Sorting by log weight plus Gumbel noise is a weighted draw without replacement.
    """
    quantiles = scores.argsort(kind="stable").argsort() / len(scores)
    log_weights = -np.abs(quantiles - _FAVOURED_QUANTILE) / _SPREAD
    return np.argsort(-log_weights - np.random.default_rng(seed).gumbel(size=len(scores)))
