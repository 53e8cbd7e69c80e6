"""CANMD (Yue et al. 2022): train on the source, then adapt on corrected pseudo-labels with a contrastive loss."""

import logging

import numpy as np
from pydantic import Field

from infodemic.methods.finetune import start_training
from infodemic.methods.interface import Fit, Method, Task, require_both_classes, require_variety
from infodemic.methods.source_only import require_source
from infodemic.settings import AdaptingSettings
from infodemic.shift.calibration import Calibration
from infodemic.shift.correction import PseudoLabels, fit_vector_scaling, select_pseudo_labels
from infodemic.shift.prevalence import EM_BOUNDS, em_prevalence
from infodemic.training.sampling import class_aware_batches
from infodemic.training.settings import TrainingSettings

log = logging.getLogger(__name__)


class CanmdSettings(TrainingSettings, AdaptingSettings):
    confidence_threshold: float = Field(0.6, ge=0.5, lt=1, description="τ: the least confidence of a pseudo-label.")
    contrastive_weight: float = Field(0.01, ge=0, description="λ: the weight of the contrastive loss.")


def check(task: Task) -> None:
    require_source(task)
    require_variety(task.target)
    if len(task.labels):
        require_both_classes(task.labels, "--labels, for canmd's label correction")


def fit(task: Task, settings: CanmdSettings) -> Fit:
    import torch

    from infodemic.losses.contrastive import contrastive_loss
    from infodemic.models.classifier import margins_of
    from infodemic.training import supervised
    from infodemic.training.loop import Batch, Stage

    trainer, encoder = start_training(task, "canmd", settings)
    source, source_held = supervised.hold_out(trainer, task.source)
    source_scores = [] if task.start else supervised.fine_tune(trainer, source, source_held, "source")
    target = supervised.tokens_of(trainer, task.target)
    labelled = supervised.examples_of(trainer, task.labels)

    def correct_without_labels(target_logits: np.ndarray) -> tuple[Calibration, float]:
        calibration, held = supervised.calibrated_on(trainer, source_held)
        margins = margins_of(target_logits)
        prevalence = settings.prevalence or em_prevalence(calibration(margins), float(held.mean()))
        return calibration.matched(margins, prevalence), prevalence

    def pseudo_label() -> PseudoLabels:
        logits = trainer.logits(target)
        if not len(task.labels):
            calibration, prevalence = correct_without_labels(logits)
            return select_pseudo_labels([calibration(margins_of(logits))], prevalence, settings.confidence_threshold)
        known, share = trainer.logits(labelled.tokens), float(labelled.labels.mean())
        prevalence = settings.prevalence or share
        corrections = [fit_vector_scaling(known, labelled.labels, with_bias) for with_bias in (True, False)]
        shift = Calibration().shifted(share, prevalence)
        candidates = [shift(correction(logits)) for correction in corrections]
        return select_pseudo_labels(candidates, prevalence, settings.confidence_threshold)

    def batches(rng: np.random.Generator) -> list[Batch]:
        kept = pseudo_label()
        log.info(
            "Pseudo-labelled %d of %d posts, %d as misinformation",
            len(kept.rows),
            len(target),
            kept.labels.sum(),
        )
        pairs = class_aware_batches(kept.labels, source.labels, settings.batch_size, rng)
        return [[kept.rows[t].tolist(), s.tolist(), kept.labels[t].tolist()] for t, s in pairs]

    def loss(batch: Batch) -> torch.Tensor:
        """Equation 10. Both halves of the batch have the same labels, in the same order."""
        target_rows, source_rows, labels = batch
        logits, features = trainer.forward([source.tokens[i] for i in source_rows] + [target[i] for i in target_rows])
        classes, (from_source, from_target) = torch.tensor(labels), features.chunk(2)
        contrastive = contrastive_loss(from_source, classes, from_target, classes)
        return trainer.loss(logits, labels + labels) + settings.contrastive_weight * contrastive

    validate = (lambda: supervised.validation_score(trainer, labelled)) if len(task.labels) else None
    scores = trainer.run(Stage("adaptation", trainer.epochs(len(target), across_topics=True), batches, loss, validate))
    supervised.check_learned(trainer, source)

    if len(task.labels):
        share = float(labelled.labels.mean())
        prevalence = settings.prevalence or share
        calibration = supervised.calibrated_on(trainer, labelled)[0].shifted(share, prevalence)
    else:
        calibration, prevalence = correct_without_labels(trainer.logits(target))
        if not settings.prevalence and prevalence in EM_BOUNDS:
            log.warning("EM ran to its bound of %.1f misinformation. Give --prevalence or --labels.", prevalence)
    details = {
        "learning_rate": settings.rate_for(trainer.model.encoder.width),
        "source_validation": source_scores,
        "adaptation_validation": scores,
        "assumed_prevalence": prevalence,
    }
    return Fit(trainer.model, encoder, trainer.cleaning, calibration, prevalence, details=details)


METHOD = Method("canmd", ("adapt",), CanmdSettings, fit, check, takes_start=True)
