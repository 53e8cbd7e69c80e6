"""Checks on the labels: one text with both, a rare class, and labels that the rest of the file contradicts.

No threshold here is fitted. Each was set by eye, to say what is worth an analyst's attention.
"""

from collections.abc import Iterator

import numpy as np

from infodemic.detect.evaluation.metrics import auroc
from infodemic.quality.auditing.findings import CLASS_NAMES, Audited, Finding, held_out_margins, quoted
from infodemic.text.cleaning import clean

_MANY_CONFLICTS = 0.01
_RARE_SHARE, _FEW_LABELS = 0.15, 30
_LEAST_POSTS, _LEAST_AUROC = 20, 0.75
"""With fewer posts in a class, or a weaker model, the model's doubts say little."""
_LEAST_DOUBTED, _MANY_DOUBTED = 0.004, 0.03
_LEAST_DEVIATIONS = 3.5
"""The usual cut for an outlier by the median absolute deviation (Iglewicz and Hoaglin 1993)."""
_DEVIATIONS_IN_A_MAD = 1.4826
"""For a normal distribution."""


def conflicts(file: Audited) -> Iterator[Finding]:
    reliable, misinfo = ({key: i for i, key in enumerate(file.keys) if file.labels[i] == k} for k in (0, 1))
    if both := [(post, reliable[key]) for key, post in misinfo.items() if key in reliable]:
        examples = "; ".join(quoted([file.texts[pair[0]]]) + file.where(sorted(pair)) for pair in both[:3])
        yield Finding(
            "conflict",
            "high" if len(both) >= _MANY_CONFLICTS * len(file.texts) else "medium",
            f"{file.name}: texts labelled both misinformation and reliable: {len(both):,}. For example {examples}",
            "Decide which label is right for each, and correct the others.",
        )


def imbalance(file: Audited) -> Iterator[Finding]:
    counts = [file.labels.count(k) for k in (0, 1)]
    rare, total = min(counts), sum(counts)
    if rare < _RARE_SHARE * total:
        yield Finding(
            "imbalance",
            "high" if not rare else "medium" if rare < _FEW_LABELS else "low",
            f"{file.name}: {rare:,} of {total:,} labels are {CLASS_NAMES[counts.index(rare)]}. Always giving the "
            f"other answer would be right {1 - rare / total:.0%} of the time.",
            f"Label more posts that are {CLASS_NAMES[counts.index(rare)]}, and do not judge a detector by the share "
            "of all posts that it gets right.",
        )


def wrong_labels(file: Audited) -> Iterator[Finding]:
    posts = file.distinct_labelled
    if posts.rarest < _LEAST_POSTS:
        return
    from infodemic.detect.models.tfidf import Tfidf

    texts, labels = [clean(text, "light") for text in posts.texts], posts.labels
    ngrams = Tfidf.fit(texts)
    if not len(ngrams.buckets):
        return
    margins = held_out_margins(ngrams(texts), labels)
    doubts = _doubts(margins, labels)
    doubted = np.argsort(-doubts)[: (doubts > _LEAST_DEVIATIONS).sum()]
    if auroc(labels, margins) >= _LEAST_AUROC and len(doubted) >= _LEAST_DOUBTED * len(posts):
        examples = "; ".join(
            f"{quoted([posts.texts[i]])}, labelled {CLASS_NAMES[labels[i]]}{file.where([file.distinct[i]])}"
            for i in doubted[:3]
        )
        yield Finding(
            "wrong_label",
            "medium" if len(doubted) >= _MANY_DOUBTED * len(posts) else "low",
            f"{file.name}: posts that read strongly like the other class: {len(doubted):,}. Most doubtful: {examples}",
            "Read them again; some will be right. `infodemic cleanse` ranks every row against labels that you trust.",
        )


def _doubts(margins: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For a post that scores like the other class, how many standard deviations it lies from its own.

    Where the classes merely overlap, such posts are near their own class too. Medians keep the wrong
    labels from widening the spread that they are judged by.
    """
    doubts = np.zeros(len(labels))
    for label, towards_own in ((0, -margins), (1, margins)):
        own, other = towards_own[labels == label], towards_own[labels != label]
        spread = _DEVIATIONS_IN_A_MAD * np.median(np.abs(own - np.median(own))) + 1e-9
        doubts[labels == label] = (np.median(own) - own) / spread * (own <= np.quantile(other, 0.75))
    return doubts
