"""From any method's fit to a detector that records how it was made."""

import logging
from dataclasses import replace
from itertools import compress

import numpy as np
import scipy

from infodemic.detect import bundle
from infodemic.detect.detector import Detector, is_seen, post_hashes, seen_by
from infodemic.detect.languages import languages_of
from infodemic.detect.manifest import Card, Trust
from infodemic.detect.methods.interface import Fit, Method, Task
from infodemic.detect.shift.thresholds import (
    MOST_COMPARED,
    Cut,
    balanced_threshold,
    can_place_alone,
    has_both_classes,
    is_like_a_draw,
    top_share_threshold,
)
from infodemic.errors import CollapseError, InputError
from infodemic.files import checksum
from infodemic.records.labelled import Labelled, content_checksum
from infodemic.settings import MethodSettings
from infodemic.text.cleaning import clean, text_key
from infodemic.text.repeats import post_key, sample_of

log = logging.getLogger(__name__)

MOST_SCORED = 10_000
"""Target posts that place the cut, where the caller has no use for their scores. They tell a tenth to half a point."""
_PROBED_POSTS, _LEAST_TO_JUDGE, _LEAST_MARGIN_RANGE = 200, 20, 1e-3
"""For telling a collapse: labelled posts that are scored, different target posts that it takes, and the range of
margins that is more than rounding. Set by eye."""


def detector_of(fit: Fit, method: Method, settings: MethodSettings, task: Task, scored: int = MOST_SCORED) -> Detector:
    return detector_and_margins(fit, method, settings, task, sample_of(task.target, scored, settings.seed))[0]


def detector_and_margins(
    fit: Fit, method: Method, settings: MethodSettings, task: Task, posts: list[str]
) -> tuple[Detector, np.ndarray]:
    """`posts` are the target or a random sample of it. Their margins place the cut."""
    detector = _recorded(fit, method, settings, task)
    margins = detector.margins(posts)
    if posts and np.isnan(margins).all():
        raise InputError(
            f"No post of the target gets a score. {detector.unread(posts[:1])[0]}. Leave out --encoder, or name one "
            "for that language."
        )
    if "cut" in fit.details:  # the method placed it, and may have seen only a sample of the target
        cut: Cut = fit.details["cut"]
    elif not (method.learns_from_target and posts):
        cut = "labels" if method.learns_from_target and not task.sources else "source"
    else:
        detector, cut = _cut_by_labels(
            detector, fit, task.labels, posts, margins, getattr(settings, "prevalence", None)
        )
    if cut == "top tenth":
        detector = _cut_at(detector, top_share_threshold(margins[_different(posts, margins)]))
    own = {} if "cut" in fit.details or detector.threshold == fit.threshold else {"method_threshold": fit.threshold}
    card = detector.card.model_copy(update={"details": fit.details | own | {"cut": cut}})
    return replace(detector, card=card), margins


def _cut_by_labels(
    detector: Detector, fit: Fit, labels: Labelled, posts: list[str], margins: np.ndarray, prevalence: float | None
) -> tuple[Detector, Cut]:
    """For a method that holds its labels out and cuts by them all, as is right if they stand for the target."""

    def vectors(texts: list[str], rows: np.ndarray) -> np.ndarray:
        return fit.model.vectors([clean(texts[row], fit.cleaning) for row in sample_of(list(rows), MOST_COMPARED, 0)])

    own = detector.margins(labels.texts)
    labelled, target = _different(labels.texts, own), _different(posts, margins)
    sample, classes = labelled[labels.sampled[labelled]], labels.labels[labelled]
    if has_both_classes(classes) and (
        labels.sampled.all()
        or is_like_a_draw(
            classes, own[labelled], vectors(labels.texts, labelled), margins[target], vectors(posts, target)
        )
    ):
        return detector, "labels"
    if can_place_alone(labels.labels[sample]):
        return _cut_at(detector, balanced_threshold(own[sample], labels.labels[sample])), "labels"
    if prevalence and len(labels):
        detector = replace(detector, calibration=detector.calibration.matched(margins[target], prevalence))
    return detector, "prevalence" if prevalence else "top tenth"


def _cut_at(detector: Detector, margin: float) -> Detector:
    return replace(detector, threshold=float(detector.calibration(np.array(margin))))


def _different(texts: list[str], margins: np.ndarray) -> np.ndarray:
    """The highest row of each different post that has a margin."""
    rows = [row for row in np.argsort(margins).tolist() if not np.isnan(margins[row])]
    return np.sort(np.fromiter({post_key(texts[row]): row for row in rows}.values(), np.int64))


def _recorded(fit: Fit, method: Method, settings: MethodSettings, task: Task) -> Detector:
    labelled = task.labels.texts + task.validation.texts
    seen, earlier_budget = post_hashes(task.source.texts + labelled).ravel(), 0
    languages: tuple[str, ...] | None = languages_of(
        fit.model, task.source.texts, task.labels.texts, unlabelled=task.target
    )
    if task.start:
        earlier, seen_earlier = bundle.read_manifest(task.start).card, seen_by(task.start)
        seen = np.concatenate([seen, seen_earlier])
        if languages:
            languages = earlier.languages and tuple(sorted({*earlier.languages, *languages}))
        if earlier.target_posts:  # it was itself adapted, and its labels are still at work
            earlier_budget = earlier.label_budget
            labelled = list(compress(labelled, ~is_seen(labelled, seen_earlier)))
    card = Card(
        method=method.name,
        encoder=fit.encoder,
        seed=settings.seed,
        settings=settings.model_dump(mode="json", exclude={"encoder", "seed", "device"}),
        languages=languages,
        label_budget=earlier_budget + len(set(map(post_key, labelled))),
        source_posts=len(task.source),
        target_posts=len(task.target),
        input_checksums=input_checksums(task),
        trust=fit.trust or Trust.of_sample(task.labels.labels[task.labels.sampled]),
    )
    return Detector(fit.model, fit.cleaning, fit.calibration, fit.threshold, card, seen)


def input_checksums(task: Task) -> dict[str, str]:
    """The SHA-256 of what the method was given, which does not depend on a file's name or format."""
    found = {"target": content_checksum(task.target)} if task.target else {}
    labelled = {"source": task.source, "labels": task.labels, "validation": task.validation}
    found |= {name: posts.checksum() for name, posts in labelled.items() if len(posts)}
    if len(task.hints):
        found["hints"] = content_checksum({text: vars(hint) for text, hint in task.hints.items()})
    if len(task.checked):
        found["fact_checks"] = content_checksum([task.checked.debunked, task.checked.confirmed])
    return found | ({"from": checksum(task.start / bundle.MANIFEST)} if task.start else {})


def check_not_collapsed(detector: Detector, method: Method, task: Task, target_scores: np.ndarray) -> None:
    """Refuse a detector that gives one answer to posts that it was meant to tell apart."""
    if len(set(map(text_key, task.target))) >= _LEAST_TO_JUDGE:
        if not _tells_apart(detector, target_scores):
            # On a quiet day, flagging nothing is right. Only labels can show that this is one.
            if method.learns_from_target and not task.labels.rarest:
                raise _collapse("target")
            log.warning("The detector gives every target post the same flag. Check the top of the queue.")
        elif method.learns_from_target:
            return
    for name, posts in (("labelled", task.labels), ("source", task.source)):
        if posts.rarest:
            rows = np.concatenate([np.flatnonzero(posts.labels == k)[: _PROBED_POSTS // 2] for k in (0, 1)])
            if not _tells_apart(detector, detector.score_texts(posts.take(rows).texts)):
                raise _collapse(name)
            return


def _tells_apart(detector: Detector, scores: np.ndarray) -> bool:
    scores = scores[~np.isnan(scores)]
    # A threshold in the midst of rounding noise gives both flags, though the model has learned nothing.
    margins = scipy.special.logit(np.clip(scores, 1e-12, 1 - 1e-12)) / detector.calibration.slope
    return 0 < (scores >= detector.threshold).sum() < len(scores) and np.ptp(margins) > _LEAST_MARGIN_RANGE


def _collapse(posts: str) -> CollapseError:
    return CollapseError(
        f"The model collapsed: it gives every {posts} post the same answer, so it was not saved. Check the labels "
        "and any descriptions, and try more labelled posts or, when fine-tuning, another --learning-rate."
    )
