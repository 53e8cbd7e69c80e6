"""Labels that the rest of the file contradicts."""

from collections.abc import Iterator

import numpy as np

from infodemic.auditing.findings import CLASS_NAMES, Audited, Finding, quoted
from infodemic.data.cleaning import clean
from infodemic.evaluation.metrics import auroc
from infodemic.shift.calibration import calibrate

_LEAST_POSTS = 20
_LEAST_AUROC = 0.75
_MOST_BELIEF = 0.1
_LEAST_SHARE = 0.005


def check(file: Audited) -> Iterator[Finding]:
    posts = file.distinct_labelled
    if posts.rarest < _LEAST_POSTS:
        return
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    from infodemic.models.ngrams import Ngrams

    texts, labels = [clean(text, "light") for text in posts.texts], posts.labels
    ngrams = Ngrams.fit(texts)
    if not len(ngrams.buckets):
        return
    model, folds = LogisticRegression(class_weight="balanced"), StratifiedKFold(5, shuffle=True, random_state=0)
    margins = cross_val_predict(model, ngrams(texts), labels, cv=folds, method="decision_function")
    # With the classes weighted equally, a post is not doubted merely because its class is rare.
    chances = calibrate(margins, labels).shifted(float(labels.mean()), 0.5)(margins)
    belief = np.where(labels == 1, chances, 1 - chances)
    doubted = np.argsort(belief)[: (belief < _MOST_BELIEF).sum()]
    if auroc(labels, margins) >= _LEAST_AUROC and len(doubted) >= max(1, _LEAST_SHARE * len(posts)):
        examples = "; ".join(f"{quoted([posts.texts[i]])} ({CLASS_NAMES[labels[i]]})" for i in doubted[:3])
        yield Finding(
            "wrong_label",
            "medium" if len(doubted) >= 0.03 * len(posts) else "low",
            f"{file.name}: posts that read strongly like the other class: {len(doubted):,}. Most doubtful: {examples}",
            "Read them again; some will be right. `infodemic cleanse` ranks every row against labels that you trust.",
        )
