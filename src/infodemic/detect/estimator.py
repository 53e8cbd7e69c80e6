"""The methods as a scikit-learn estimator."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from infodemic.detect.detector import masked_flags
from infodemic.detect.methods import DEFAULT, methods_for
from infodemic.detect.methods.fitting import MOST_SCORED, check_not_collapsed, detector_and_margins
from infodemic.detect.methods.interface import Method, Task, require_both_classes
from infodemic.errors import InputError, listing
from infodemic.records.arrays import as_hints, as_labelled, as_labels, as_sources, as_texts
from infodemic.records.labelled import CheckedClaims
from infodemic.text.repeats import sample_of

log = logging.getLogger(__name__)

_NAMED_SETTINGS = ("encoder", "prevalence", "describe_misinfo", "describe_reliable", "seed", "device")
_SCORE_WITHOUT_TEXT = 1e-15
"""As low as a score can be while its log-odds stay finite."""


class MisinfoClassifier(ClassifierMixin, BaseEstimator):
    """Scores how much a post reads like misinformation (class 1), from any number of labels, none included.

    Parameters
    ----------
    method : "fast", or any other method of `adapt` or `train`.
    encoder : A Hugging Face encoder's name or folder. By default the method chooses.
    prevalence : The topic's share of misinformation, if it is known.
    describe_misinfo, describe_reliable : For "fast", your own sentences that describe each class.
    labels_random : Whether the labelled posts are a random sample, and so may measure accuracy and prevalence.
    seed : The same seed gives the same result.
    device : "auto" (the default), "cpu", "cuda" or "mps".
    method_settings : The method's other settings by name, such as `{"epochs": 2}`.

    Attributes
    ----------
    detector_ : The fitted `Detector`, which has the model card and can be saved.
    threshold_ : The probability from which `predict` gives 1. It is seldom 0.5.
    classes_ : Always `[0, 1]`.
    """

    def __init__(
        self,
        method: str = DEFAULT,
        *,
        encoder: str | None = None,
        prevalence: float | None = None,
        describe_misinfo: Sequence[str] | None = None,
        describe_reliable: Sequence[str] | None = None,
        labels_random: bool = False,
        seed: int = 0,
        device: str | None = None,
        method_settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.method = method
        self.encoder = encoder
        self.prevalence = prevalence
        self.describe_misinfo = describe_misinfo
        self.describe_reliable = describe_reliable
        self.labels_random = labels_random
        self.seed = seed
        self.device = device
        self.method_settings = method_settings

    def fit(
        self,
        X: Iterable[str],
        y: ArrayLike | None = None,
        sources: Sequence[Any] | None = None,
        *,
        hints: ArrayLike | None = None,
        debunked: Iterable[str] | None = None,
        confirmed: Iterable[str] | None = None,
    ) -> Self:
        """Learn the topic of the posts `X`.

        `y` has 1 for misinformation, 0 for reliable and None or NaN for unlabelled. `hints` likewise has, for each
        post, a guessed chance of misinformation or none. `sources` is labelled posts on older topics: a list with
        `(X, y)`, or a list of `(text, label)` pairs, for each. `debunked` and `confirmed` are fact-checked claims.
        """
        method = self._method()
        settings = method.settings.parse(self._settings(), method.name)
        texts = as_texts(X, "X")
        if not any(texts):
            raise InputError(f"X: expected posts to learn from, but none of its {len(texts)} rows has text.")
        task = Task(
            list(filter(None, texts)),
            as_sources(sources),
            as_labelled(texts, y, "y", self.labels_random),
            hints=as_hints(texts, hints),
            checked=CheckedClaims(_claims(debunked, "debunked"), _claims(confirmed, "confirmed")),
        )
        task = _suited(task, method)
        method.check(task)
        scored = sample_of(task.target, MOST_SCORED, settings.seed)
        detector, margins = detector_and_margins(method.fit(task, settings), method, settings, task, scored)
        check_not_collapsed(detector, method, task, detector.calibration(margins))
        self.detector_, self.threshold_, self.classes_ = detector, detector.threshold, np.array([0, 1])
        return self

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """Return (n,), higher for misinformation, and positive where `predict` gives 1."""
        return self._margins(X) - self.detector_.cut

    def predict_proba(self, X: Iterable[str]) -> np.ndarray:
        """Return (n, 2): the probabilities of reliable and of misinformation, or NaN for a post that it cannot read."""
        margins = self._margins(X)
        misinfo = self.detector_.calibration(margins)
        return np.column_stack([1 - misinfo, misinfo])

    def predict(self, X: Iterable[str]) -> np.ndarray:
        """Return 1 for each post to review first, and 0 for the others. Those that it cannot read are masked."""
        return masked_flags(self.predict_proba(X)[:, 1], self.threshold_)

    def score(self, X: Iterable[str], y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return the accuracy on the posts that have a label and that it can read."""
        predicted = self.predict(X)
        labels = as_labels(y, len(predicted), "y")
        known = ~np.isnan(labels) & ~np.ma.getmaskarray(predicted)
        if not known.any():
            raise InputError(
                "y: expected a label to score against, but found none. If this is a fold, shuffle the rows."
            )
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(accuracy_score(labels[known], predicted[known], sample_weight=weights))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.one_d_array, tags.input_tags.string = False, True, True
        tags.target_tags.required = tags.classifier_tags.multi_class = False
        return tags

    def _margins(self, X: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        # scikit-learn's metrics refuse NaN, so a row with no text counts as surely not misinformation.
        lowest = self.detector_.calibration.margin_of(_SCORE_WITHOUT_TEXT)
        texts = as_texts(X, "X")
        margins = np.where(list(map(bool, texts)), self.detector_.margins(texts), lowest)
        if unread := np.isnan(margins).sum():
            log.warning("Posts that cannot be read, and so have no score: %d. `detector_.unread` says why.", unread)
        return margins

    def _method(self) -> Method:
        methods = methods_for("adapt") | methods_for("train")
        if self.method not in methods:
            raise InputError(f"`method` is one of {listing(methods)}, but it is {self.method!r}.")
        return methods[self.method]

    def _settings(self) -> dict[str, Any]:
        others = dict(self.method_settings or {})
        if twice := [name for name in _NAMED_SETTINGS if name in others]:
            raise InputError(f"`method_settings` holds {listing(twice)}. Give each as the parameter of that name.")
        return others | {name: getattr(self, name) for name in _NAMED_SETTINGS}


def _claims(given: Iterable[str] | None, name: str) -> list[str]:
    return [] if given is None else list(filter(None, as_texts(given, name)))


def _suited(task: Task, method: Method) -> Task:
    """The task of `train` if the labels are all that there is to learn from, and else that of `adapt`."""
    hinted = bool(len(task.hints) or len(task.checked))
    if hinted and not method.takes_hints:
        raise InputError(f"{method.name} cannot learn from hints or checked claims. Use `method` {DEFAULT!r}.")
    if task.sources and "adapt" not in method.commands:
        raise InputError(f"{method.name} cannot learn from sources. Use `method` {DEFAULT!r}.")
    only_labels = not (hinted or task.sources) and len(task.labels) == len(task.target)
    if "adapt" not in method.commands or ("train" in method.commands and only_labels):
        require_both_classes(task.labels, "y")
        return Task([], labels=task.labels)
    return task if method.learns_from_target else Task(task.target, task.sources)
