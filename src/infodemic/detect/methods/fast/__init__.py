"""The default method, on embeddings that are computed once. `algorithm.py` is the method itself."""

import logging
from typing import Any

from infodemic.detect.evaluation.intervals import missing_for_accuracy
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.interface import Fit, Method, Task, require_both_classes_without_repeats, require_variety

log = logging.getLogger(__name__)


def fit(task: Task, settings: FastSettings) -> Fit:
    from infodemic.detect.methods.fast.topic import Topic
    from infodemic.encoders.hub import public_name

    topic = Topic.of(task.target, task.labels, settings)
    prior = topic.prior(task.sources, task.labels, task.hints, task.checked)
    evidence = topic.evidence(task.labels)
    outcome = topic.learn_from(prior, evidence)
    if tied := len(task.labels) - int(evidence.copies.sum()):
        log.warning("%d labels are not learned from: copies of the same post have opposite labels.", tied)
    if outcome.cross_validation:
        figures = ", ".join(f"{name} {value:.2f}" for name, value in outcome.cross_validation.items())
        reason = (
            "no baseline beat it by more than chance" if outcome.chosen == "adapted" else "it clearly beat 'adapted'"
        )
        log.info("Chose '%s': %s in cross-validation on the labels (%s).", outcome.chosen, reason, figures)
    elif len(task.labels):
        log.warning("The labels are used, but checking against the baselines needs 3 posts of each class.")
    if outcome.cross_validation and outcome.cut != "labels":
        log.info("The labels improve the ranking, but are not spread as the posts are, so they do not place the cut.")
    details: dict[str, Any] = {
        "cut": outcome.cut,
        "chosen": outcome.chosen,
        "cross_validation": outcome.cross_validation,
        "source_weights": prior.source_weights,
        "distinct_posts": len(topic.posts),
    }
    if task.target and (missing := missing_for_accuracy(task.labels.labels[task.labels.sampled])):
        details["accuracy_needs"] = missing
    if len(task.hints):
        details["hints"] = {"count": len(task.hints), "trust": prior.trust_in_hints(evidence.features, evidence.labels)}
        if prior.hinted and task.labels.rarest:
            log.info("Beside the labels, the hints get %.0f%% of their full say.", 100 * details["hints"]["trust"])
    held_out = outcome.sample if task.target else outcome.held_out
    model, encoder = topic.probe(outcome.score), public_name(topic.encoder)
    return Fit(model, encoder, "light", outcome.calibration, outcome.threshold, outcome.trust, details, held_out)


def check(task: Task) -> None:
    require_variety(task.target or task.labels.texts)
    if not task.target:
        require_both_classes_without_repeats(task.labels, 1)


METHOD = Method("fast", ("adapt", "train"), FastSettings, fit, check, takes_hints=True)
