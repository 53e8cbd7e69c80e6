"""What the fine-tuning methods of adaptation share: their posts, batches, checkpoint and calibration."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from torch import Tensor

from infodemic.detect.bundle import read_manifest
from infodemic.detect.methods.finetune.plain import encoder_name, start_training, with_encoder
from infodemic.detect.methods.finetune.training import supervised
from infodemic.detect.methods.finetune.training.checkpoints import Score, best_epoch
from infodemic.detect.methods.finetune.training.loop import Batch, Stage
from infodemic.detect.methods.finetune.training.network import Helpers
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.interface import Fit, Task
from infodemic.detect.models.classifier import margins_of
from infodemic.detect.shift.calibration import Calibration
from infodemic.detect.shift.correction import em_prevalence
from infodemic.encoders.tokens import chunks

log = logging.getLogger(__name__)


class Adaptation:
    """The target's labels choose the checkpoint and calibrate. This model is never trained on them."""

    def __init__(self, task: Task, settings: TrainingSettings) -> None:
        """Fine-tune on the source, unless `--from` gives a model that has been."""
        settings = with_encoder(task, settings, task.target, task.labels.texts, task.source.texts)
        self.encoder_name = encoder_name(task, settings)
        self.trainer = trainer = start_training(task, "spaced", settings)
        # The seed of the training on the source, so that the same source posts are held out.
        seed = read_manifest(task.start).card.seed if task.start else settings.seed
        self.source, self._source_held = supervised.hold_out(trainer, task.source, seed=seed)
        self.target = supervised.tokens_of(trainer, task.target)
        self.labelled = supervised.examples_of(trainer, task.labels) if len(task.labels) else None
        self.details: dict[str, Any] = {"learning_rate": trainer.rate}
        if not task.start:
            scores = supervised.fine_tune(trainer, self.source, self._source_held, across_topics=True)
            self.details["source_validation"] = scores

    @cached_property
    def unadapted(self) -> Score:
        """Of the source's model on the labels. First read before anything is adapted."""
        assert self.labelled
        return supervised.validation_score(self.trainer, self.labelled)

    def paired_batches(self, rng: np.random.Generator) -> list[Batch]:
        """Every target post once, beside as many source posts: source rows, then target rows."""
        pairs = paired_batches(len(self.target), len(self.source.tokens), self.trainer.settings.batch_size, rng)
        return [[source.tolist(), target.tolist()] for target, source in pairs]

    def forward(self, source_rows: list[int], target_rows: list[int]) -> tuple[Tensor, Tensor]:
        """Return the logits and the features, those of the source rows first."""
        posts = [self.source.tokens[i] for i in source_rows] + [self.target[i] for i in target_rows]
        return self.trainer.forward(posts)

    def adapt(
        self,
        batches: Callable[[np.random.Generator], list[Batch]],
        losses: Callable[[Batch], Iterator[Tensor]],
        helpers: Helpers | None = None,
        prepare: Callable[[], None] = lambda: None,
        self_training: bool = False,
        rounds: int = 1,
    ) -> None:
        """Run `prepare` and then the stage. With labels, the model as it now is stays unless an epoch matches it."""
        trainer, labelled = self.trainer, self.labelled
        epochs = trainer.epochs(len(self.target), across_topics=True)
        stage = Stage("adaptation", epochs, batches, losses, helpers=helpers, rounds=rounds)
        if not labelled:
            prepare()
            trainer.run(stage)
            supervised.check_learned(trainer, self.source)
            return
        unadapted, bar, reach = trainer.copy_of_weights(), self.unadapted, reach_of_chance(labelled.labels)
        log.info("Unadapted: balanced accuracy %.3f and AUROC %.3f on validation posts", *bar)
        if self_training and bar.auroc < 0.5 - reach:
            log.warning(
                "By the labels, the source's model ranks this topic worse than chance, and its pseudo-labels would "
                "make that worse. It is kept unadapted. Use another source, or --teacher fast."
            )
            self._record(bar, [], rounds)
            return
        prepare()
        scores = trainer.run(replace(stage, validate=lambda: supervised.validation_score(trainer, labelled), bar=bar))
        kept = best_epoch(scores, bar)
        if not kept:
            log.warning("Every adapted model is worse on the labels, in accuracy or AUROC. The unadapted one is kept.")
            trainer.model.load_state_dict(unadapted)
        if (auroc := [bar, *scores][kept].auroc) <= 0.5 + reach:
            log.warning(
                "The labels do not show that this detector ranks better than chance: its AUROC on them is %.2f, where "
                "chance is 0.5. Do not rely on its flags. Use another source, or --method fast, which learns from "
                "labels.",
                auroc,
            )
        self._record(bar, scores, rounds)

    def _record(self, bar: Score, scores: list[Score], rounds: int) -> None:
        self.details |= {
            "unadapted_validation": bar.balanced_accuracy,
            "unadapted_auroc": bar.auroc,
            "adaptation_validation": [score.balanced_accuracy for score in scores],
            "adaptation_auroc": [score.auroc for score in scores],
            "kept_round": (kept := best_epoch(scores, bar)),
            "kept_epoch": -(-kept // rounds),
        }

    def estimated_prevalence(self) -> float:
        """The target's share of misinformation, by EM on the model as it now is."""
        calibration, held = supervised.calibrated_on(self.trainer, self._source_held)
        return em_prevalence(calibration(self.target_margins()), float(held.mean()))

    def target_margins(self, rows: np.ndarray | None = None) -> np.ndarray:
        return margins_of(self.trainer.logits(self.target if rows is None else [self.target[i] for i in rows]))

    def rows_of_round(self, rounds: int) -> np.ndarray:
        """The target posts of the round that is starting. The rounds of an epoch hold each post once."""
        epoch, part = divmod(self.trainer.rounds_done, rounds)
        return np.sort(
            np.random.default_rng([self.trainer.settings.seed, epoch]).permutation(len(self.target))[part::rounds]
        )

    def matched(self, target_margins: np.ndarray, prevalence: float) -> Calibration:
        """Calibrate on the source, then move to the target's share of misinformation."""
        return supervised.calibrated_on(self.trainer, self._source_held)[0].matched(target_margins, prevalence)

    def finish(self, prevalence: float | None) -> Fit:
        """Calibrate to `prevalence`, else to the labels' share of misinformation, else to the source's."""
        if prevalence and not self.labelled:
            calibration = self.matched(self.target_margins(), prevalence)
        else:
            held = self.labelled or self._source_held
            share = float(held.labels.mean())
            prevalence = prevalence or share
            calibration = supervised.calibrated_on(self.trainer, held)[0].shifted(share, prevalence)
        details = self.details | {"assumed_prevalence": prevalence}
        model = self.trainer.model.frozen()
        return Fit(model, self.encoder_name, self.trainer.cleaning, calibration, prevalence, details=details)


def class_aware_batches(
    target_labels: np.ndarray, source_labels: np.ndarray, size: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pair each random batch of target rows with source rows of the same classes (Yue et al. 2022, 3.4).

    A source post comes again only when its class has been used up.
    """
    target_rows = rng.permutation(len(target_labels))
    source_rows = np.empty_like(target_rows)
    for label in (0, 1):
        places = np.flatnonzero(target_labels[target_rows] == label)
        source_rows[places] = np.resize(rng.permutation(np.flatnonzero(source_labels == label)), len(places))
    return list(zip(chunks(target_rows, size), chunks(source_rows, size), strict=True))


def paired_batches(count: int, others: int, size: int, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Cover `count` rows once, each beside one of `others` rows, whatever their classes."""
    rows, partners = rng.permutation(count), np.resize(rng.permutation(others), count)
    return list(zip(chunks(rows, size), chunks(partners, size), strict=True))


def reach_of_chance(labels: np.ndarray) -> float:
    """How far from 0.5 a random ranking's AUROC may fall: two standard errors (Mann and Whitney 1947)."""
    return float(2 * np.sqrt((len(labels) + 1) / (12 * np.bincount(labels).prod())))
