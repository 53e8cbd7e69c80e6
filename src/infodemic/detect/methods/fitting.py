"""From any method's fit to a detector that records how it was made."""

import logging

import numpy as np
import scipy

from infodemic.detect import bundle
from infodemic.detect.detector import Detector, post_hashes, seen_by
from infodemic.detect.languages import languages_of
from infodemic.detect.manifest import Card, Trust
from infodemic.detect.methods.interface import Fit, Method, Task
from infodemic.errors import CollapseError
from infodemic.files import checksum
from infodemic.records.labelled import content_checksum
from infodemic.settings import MethodSettings
from infodemic.text.cleaning import text_key

log = logging.getLogger(__name__)

_PROBED_POSTS = 200
_LEAST_TO_JUDGE = 20
_LEAST_MARGIN_RANGE = 1e-3


def detector_of(fit: Fit, method: Method, settings: MethodSettings, task: Task) -> Detector:
    seen = post_hashes(task.source.texts + task.labels.texts + task.validation.texts).ravel()
    languages = languages_of(fit.model, task.source.texts, task.labels.texts, unlabelled=task.target)
    budget = len(task.labels) + len(task.validation)
    if task.start:
        seen = np.concatenate([seen, seen_by(task.start)])
        earlier = bundle.read_manifest(task.start).card
        if languages:
            languages = earlier.languages and tuple(sorted({*earlier.languages, *languages}))
        if earlier.target_posts:  # it was itself adapted, and its labels are still at work
            budget += earlier.label_budget
    card = Card(
        method=method.name,
        encoder=fit.encoder,
        seed=settings.seed,
        settings=settings.model_dump(mode="json", exclude={"encoder", "seed", "device"}),
        languages=languages,
        label_budget=budget,
        source_posts=len(task.source),
        target_posts=len(task.target),
        input_checksums=input_checksums(task),
        trust=fit.trust or Trust.of_sample(task.labels.labels[task.labels.sampled]),
        details=fit.details,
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
