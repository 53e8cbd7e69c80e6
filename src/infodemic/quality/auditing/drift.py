"""New posts that no longer resemble those that the labels were drawn from."""

from collections.abc import Iterator

import numpy as np

from infodemic.detect.evaluation.metrics import auroc
from infodemic.quality.auditing.findings import Finding, held_out_margins, quoted
from infodemic.text.repeats import distinct_texts, sample_of

_LEAST_POSTS, _MOST_POSTS = 20, 1000
_LEAST_AUROC, _HIGH_AUROC = 0.7, 0.9
"""These four were set by eye."""


def check(earlier: list[str], new: list[str]) -> Iterator[Finding]:
    """The posts have drifted if a model of their words can tell them from the earlier ones."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    old, recent = (sample_of(distinct_texts(texts), _MOST_POSTS, 0) for texts in (earlier, new))
    if min(len(old), len(recent)) < _LEAST_POSTS:
        return
    is_new, words = np.repeat([0, 1], [len(old), len(recent)]), TfidfVectorizer(token_pattern=r"\w+|\S", binary=True)
    features = words.fit_transform(old + recent)
    told_apart = auroc(is_new, held_out_margins(features, is_new))
    chance = 0.5 + 3 * np.sqrt((1 / len(old) + 1 / len(recent)) / 12)  # three standard errors of a blind AUROC
    if told_apart >= max(_LEAST_AUROC, chance):
        weights = LogisticRegression(class_weight="balanced").fit(features, is_new).coef_[0]
        typical = words.get_feature_names_out()[np.argsort(-weights)]
        yield Finding(
            "drift",
            "high" if told_apart >= _HIGH_AUROC else "medium",
            "The new posts have drifted from the labelled ones: given one of each, their words tell which is which "
            f"{told_apart:.0%} of the time. Newly common: {quoted((word for word in typical if word.isalpha()), 6)}",
            "The earlier labels are still used, but may not cover these posts. Label some of them in review.",
        )
