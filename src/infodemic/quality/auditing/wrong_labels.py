"""Labels that the rest of the file contradicts."""

from collections.abc import Iterator

import numpy as np

from infodemic.detect.evaluation.metrics import auroc
from infodemic.quality.auditing.findings import CLASS_NAMES, Audited, Finding, quoted
from infodemic.text.cleaning import clean

_LEAST_POSTS = 20
_LEAST_AUROC = 0.75
_LEAST_DEVIATIONS = 3.5
_LEAST_SHARE = 0.004


def check(file: Audited) -> Iterator[Finding]:
    posts = file.distinct_labelled
    if posts.rarest < _LEAST_POSTS:
        return
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    from infodemic.detect.models.tfidf import Tfidf

    texts, labels = [clean(text, "light") for text in posts.texts], posts.labels
    ngrams = Tfidf.fit(texts)
    if not len(ngrams.buckets):
        return
    model, folds = LogisticRegression(class_weight="balanced"), StratifiedKFold(5, shuffle=True, random_state=0)
    margins = cross_val_predict(model, ngrams(texts), labels, cv=folds, method="decision_function")
    doubts = _doubts(margins, labels)
    doubted = np.argsort(-doubts)[: (doubts > _LEAST_DEVIATIONS).sum()]
    if auroc(labels, margins) >= _LEAST_AUROC and len(doubted) >= _LEAST_SHARE * len(posts):
        examples = "; ".join(
            f"{quoted([posts.texts[i]])}, labelled {CLASS_NAMES[labels[i]]}{file.where([file.distinct[i]])}"
            for i in doubted[:3]
        )
        yield Finding(
            "wrong_label",
            "medium" if len(doubted) >= 0.03 * len(posts) else "low",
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
        spread = 1.4826 * np.median(np.abs(own - np.median(own))) + 1e-9
        doubts[labels == label] = (np.median(own) - own) / spread * (own <= np.quantile(other, 0.75))
    return doubts
