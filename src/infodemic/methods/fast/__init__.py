"""The default: CANMD's idea of learning from the target's own posts, on embeddings that are computed once."""

import logging

from infodemic.methods.fast.settings import FastSettings
from infodemic.methods.interface import Fit, Method, Task, require_both_classes_without_repeats, require_variety

log = logging.getLogger(__name__)


def fit(task: Task, settings: FastSettings) -> Fit:
    from infodemic.methods.fast.topic import Topic
    from infodemic.models.hub import public_name

    topic = Topic.of(task.target, task.labels, settings)
    prior = topic.prior(task.sources, task.labels)
    outcome = topic.learn(prior, task.labels)
    if outcome.cross_validation:
        figures = ", ".join(f"{name} {value:.2f}" for name, value in outcome.cross_validation.items())
        reason = (
            "no baseline beat it by more than chance" if outcome.chosen == "adapted" else "it clearly beat 'adapted'"
        )
        log.info("Chose '%s': %s in cross-validation on the labels (%s).", outcome.chosen, reason, figures)
    elif len(task.labels):
        log.warning("The labels are used, but checking against the baselines needs 3 posts of each class.")
    details = {
        "chosen": outcome.chosen,
        "cross_validation": outcome.cross_validation,
        "source_weights": prior.source_weights,
        "distinct_posts": len(topic.posts),
    }
    held_out = outcome.sample if task.target else outcome.held_out
    model, encoder = topic.probe(outcome.score), public_name(topic.encoder)
    return Fit(model, encoder, "light", outcome.calibration, outcome.threshold, outcome.trust, details, held_out)


def check(task: Task) -> None:
    require_variety(task.target or task.labels.texts)
    if not task.target:
        require_both_classes_without_repeats(task.labels, 1)


METHOD = Method("fast", ("adapt", "train"), FastSettings, fit, check, takes_hints=True)
