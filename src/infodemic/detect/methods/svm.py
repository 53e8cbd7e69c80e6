"""The baseline of Patwa et al. 2021 and Bang et al. 2021: a linear SVM on TF-IDF features."""

import numpy as np
from pydantic import Field

from infodemic.detect.evaluation.metrics import HeldOut
from infodemic.detect.methods.interface import Fit, Method, Task, require_both_classes_without_repeats
from infodemic.detect.shift.calibration import calibrate_for_cut
from infodemic.errors import InputError
from infodemic.records.labelled import distinct_labels
from infodemic.settings import MethodSettings

_FOLDS = 5
"""scikit-learn's default."""


class SvmSettings(MethodSettings):
    cost: float = Field(1.0, gt=0, description="The SVM's C: higher follows the training labels more closely.")


def fit(task: Task, settings: SvmSettings) -> Fit:
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.svm import LinearSVC

    from infodemic.detect.models.tfidf import Tfidf
    from infodemic.detect.models.words import Words

    known = distinct_labels(task.labels)
    ngrams = Tfidf.fit(known.texts)
    if not len(ngrams.buckets):
        raise InputError("The SVM needs words that come in more than one post, and there are none. Use --method fast.")
    features, labels = ngrams(known.texts), known.labels
    svm = LinearSVC(C=settings.cost, class_weight="balanced", random_state=settings.seed)
    folds = StratifiedKFold(min(_FOLDS, int(np.bincount(labels).min())), shuffle=True, random_state=settings.seed)
    margins = cross_val_predict(svm, features, labels, cv=folds, method="decision_function")
    calibration = calibrate_for_cut(margins, labels)
    svm.fit(features, labels)
    model, held_out = Words(ngrams, svm.coef_[0], float(svm.intercept_[0])), HeldOut(calibration(margins), labels)
    return Fit(model, None, "light", calibration, float(labels.mean()), held_out=held_out)


METHOD = Method("svm", ("train",), SvmSettings, fit, lambda task: require_both_classes_without_repeats(task.labels, 2))
