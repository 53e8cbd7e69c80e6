"""Which posts a model's answers teach most about."""

import numpy as np

from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.records.labelled import Labelled

# The best of a small grid on nine corpora, with simulated noisy answers. 0.6 and 0.9 still beat a random choice.
_FAVOURED_QUANTILE = 0.75
_SPREAD = 0.2


def choose_posts(posts: dict[str, str], asked: set[str], count: int, settings: FastSettings) -> list[str]:
    """Return `count` texts to ask about next. `posts` maps keys to texts, and `asked` holds some of those keys.

    Posts that were asked about stay in the draw, so that a run which goes on chooses as an unbroken one would.
    """
    keys = list(posts)
    if len(asked) + count < len(posts):
        from infodemic.detect.methods.fast.topic import Topic

        enough = {"max_target_posts": max(settings.max_target_posts, len(asked) + count)}
        topic = Topic.of(list(posts.values()), Labelled.of(), settings.model_copy(update=enough))
        scores = topic.prior([], Labelled.of()).score(topic.posts)
        keys = [topic.texts[i].casefold() for i in teaching_order(scores, settings.seed)]
    return [posts[key] for key in keys if key not in asked][:count]


def teaching_order(scores: np.ndarray, seed: int) -> np.ndarray:
    """Draw every row in turn, at random, and more often where the first score is most in doubt.

    Misinformation is the rarer class, so that place is well above the middle. A narrow band would teach nothing
    about the rest of the file. Sorting by log weight plus Gumbel noise is a weighted draw without replacement.
    """
    quantiles = scores.argsort(kind="stable").argsort() / len(scores)
    log_weights = -np.abs(quantiles - _FAVOURED_QUANTILE) / _SPREAD
    return np.argsort(-log_weights - np.random.default_rng(seed).gumbel(size=len(scores)))
