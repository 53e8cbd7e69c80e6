"""CANMD (Yue et al. 2022): train on the source, then adapt on corrected pseudo-labels with a contrastive loss."""

import logging
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field

from infodemic.detect.detector import margins_by
from infodemic.detect.methods import fast
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.finetune.source_only import check_adaptation
from infodemic.detect.methods.finetune.training.settings import AdaptationSettings
from infodemic.detect.methods.interface import Fit, Method, Task
from infodemic.detect.shift.calibration import Calibration
from infodemic.detect.shift.correction import EM_BOUNDS, PseudoLabels, confident, fit_corrections, select_pseudo_labels
from infodemic.errors import CollapseError, InputError

if TYPE_CHECKING:
    from infodemic.detect.methods.finetune.training.adaptation import Adaptation

log = logging.getLogger(__name__)

_PUBLISHED = {"confidence_threshold": 0.6, "contrastive_weight": 0.01, "teacher": "source", "round_posts": 0}
_UNCORRECTED = {"confidence_threshold": 0.6, "teacher": "source"}  # raw scores seldom reach more than the paper's τ
_LEAST_ROUND = 100  # set by eye: fewer posts cannot show a rare class's share
_LEAST_TEACHING_AUROC = 0.6
"""On the targets' labels, self-training gained nothing from models near 0.45 and 0.59, and much from one at 0.66.
The labels must show it by one standard error."""


class CanmdSettings(AdaptationSettings):
    # On the labelled posts of three targets, a τ of 0.7 or 0.8 does best, and 0.8 is quicker. No λ does better than 0.
    confidence_threshold: float = Field(0.8, ge=0.5, lt=1, description="τ: the least confidence of a pseudo-label.")
    contrastive_weight: float = Field(0.0, ge=0, description="λ: the weight of the contrastive loss. 0 turns it off.")
    # Not tuned: it is the size of the targets on which τ and λ were chosen.
    round_posts: int = Field(
        2000,
        ge=0,
        description="About how many target posts the source teacher labels at a time, from 100 up. 0 is all.",
    )
    published: bool = Field(False, description="Default to the paper's τ of 0.6, λ of 0.01, teacher and whole epochs.")
    teacher: Literal["auto", "source", "fast"] = Field(
        "auto",
        description="What gives the pseudo-labels: source (the model itself, as in the paper), fast (the default "
        "method, with any hints), or auto (source, unless the labels show that it ranks the topic poorly).",
    )
    teacher_encoder: str | None = Field(None, description="The encoder of the fast teacher. Default: that method's.")
    label_correction: Literal["on", "off"] = Field(
        "on", description="on, or off to keep the raw pseudo-labels. τ then defaults to 0.6, and the teacher to source."
    )
    sampling: Literal["class-aware", "random"] = Field(
        "class-aware", description="How a batch's source posts are drawn: class-aware, or random."
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any], owner: str) -> Self:
        parsed = super().parse(values, owner)
        if 0 < parsed.round_posts < _LEAST_ROUND:
            raise InputError(f"--round-posts: expected 0, or {_LEAST_ROUND} or more, but it is {parsed.round_posts}.")
        defaults = _PUBLISHED if parsed.published else _UNCORRECTED if parsed.label_correction == "off" else {}
        return cls(**defaults | parsed.model_dump(exclude_unset=True))


def fit(task: Task, settings: CanmdSettings) -> Fit:
    import torch

    from infodemic.detect.losses import contrastive_loss
    from infodemic.detect.methods.finetune.training.adaptation import Adaptation, class_aware_batches, paired_batches
    from infodemic.detect.methods.finetune.training.loop import Batch
    from infodemic.detect.models.classifier import margins_of

    run = Adaptation(task, settings)
    trainer, source, tau = run.trainer, run.source, settings.confidence_threshold
    prevalence = settings.prevalence or (float(run.labelled.labels.mean()) if run.labelled else None)
    taught = None
    if _is_taught_by_fast(run, settings):
        taught, prevalence = _taught_by_fast(task, settings, prevalence)
        if settings.round_posts not in (0, CanmdSettings().round_posts):
            log.warning("The default method's pseudo-labels never change, so --round-posts is not used.")
    elif len(task.hints) or len(task.checked):
        log.warning("canmd learns from hints and fact-checks only with --teacher fast, so they only shape the claims.")
    run.details["teacher"] = "source" if taught is None else "fast"
    if prevalence is None:
        # Estimated once. A model that has learned from pseudo-labels echoes their share, and EM then feeds on itself.
        prevalence = run.estimated_prevalence()
        if prevalence in EM_BOUNDS:
            log.warning("EM ran to its bound of %.1f misinformation. Give --prevalence or --labels.", prevalence)
    # Beside a better teacher the source's labels only hold the model back: by 0.02 and 0.04 on two targets' labels.
    uses_source = taught is None or settings.contrastive_weight > 0

    rounds = max(1, round(len(run.target) / settings.round_posts)) if settings.round_posts and taught is None else 1

    def pseudo_label(rows: np.ndarray) -> PseudoLabels:
        if taught is not None:  # the same in every epoch: a model that went on by itself stopped improving
            return select_pseudo_labels([taught[rows]], prevalence, tau)
        margins = run.target_margins(rows)
        if settings.label_correction == "off":
            return confident(Calibration()(margins), tau)
        if not run.labelled:
            return select_pseudo_labels([run.matched(margins, prevalence)(margins)], prevalence, tau)
        corrections = fit_corrections(margins_of(trainer.logits(run.labelled.tokens)), run.labelled.labels)
        share = float(run.labelled.labels.mean())
        return select_pseudo_labels([one.shifted(share, prevalence)(margins) for one in corrections], prevalence, tau)

    def batches(rng: np.random.Generator) -> list[Batch]:
        kept = pseudo_label(rows := run.rows_of_round(rounds))
        count, misinfo = len(kept.rows), kept.labels.sum()
        how = "by rank, since too few of a class reach the threshold" if kept.by_rank else f"at a confidence of {tau:g}"
        log.info("Pseudo-labelled %d of %d posts, %d as misinformation, %s", count, len(rows), misinfo, how)
        if not count:
            raise CollapseError("No target post is confident enough to train on. Lower --confidence-threshold.")
        if settings.sampling == "random":
            pairs = paired_batches(count, len(source.labels), settings.batch_size, rng)
        else:
            pairs = class_aware_batches(kept.labels, source.labels, settings.batch_size, rng)
        chosen = rows[kept.rows]
        return [[s.tolist() if uses_source else [], chosen[t].tolist(), kept.labels[t].tolist()] for t, s in pairs]

    def losses(batch: Batch) -> Iterator[torch.Tensor]:
        """Equation 10."""
        source_rows, target_rows, pseudo_labels = batch
        labels = source.labels[source_rows].tolist() + pseudo_labels
        logits, features = run.forward(source_rows, target_rows)
        loss = trainer.loss(logits, labels)
        if settings.contrastive_weight:
            (from_source, from_target), classes = features.chunk(2), torch.tensor(labels).chunk(2)
            loss = loss + settings.contrastive_weight * contrastive_loss(
                from_source, classes[0], from_target, classes[1]
            )
        yield loss

    run.adapt(batches, losses, self_training=taught is None, rounds=rounds)
    return run.finish(prevalence)


def _is_taught_by_fast(run: "Adaptation", settings: CanmdSettings) -> bool:
    from infodemic.detect.methods.finetune.training.adaptation import reach_of_chance

    if settings.teacher != "auto" or not run.labelled:
        return settings.teacher == "fast"
    if is_poor := (auroc := run.unadapted.auroc) < _LEAST_TEACHING_AUROC + reach_of_chance(run.labelled.labels) / 2:
        log.warning(
            "The source's model ranks the labels too poorly to teach itself (AUROC %.2f), so the default method gives "
            "the pseudo-labels. To keep the source's, give --teacher source.",
            auroc,
        )
    return is_poor


def _taught_by_fast(task: Task, settings: CanmdSettings, prevalence: float | None) -> tuple[np.ndarray, float]:
    """Return the default method's probabilities for the target, and the prevalence that they are matched to."""
    own = settings.model_dump(include={"seed", "device", "prevalence"})
    teacher = fast.fit(task, FastSettings(encoder=settings.teacher_encoder, **own))
    margins = margins_by(teacher.model, teacher.cleaning, task.target)
    margins = np.nan_to_num(margins, nan=np.nanmedian(margins))
    prevalence = prevalence or float(np.clip(np.mean(teacher.calibration(margins) >= teacher.threshold), *EM_BOUNDS))
    return teacher.calibration.matched(margins, prevalence)(margins), prevalence


METHOD = Method("canmd", ("adapt",), CanmdSettings, fit, check_adaptation, takes_start=True, takes_hints=True)
