"""The one training loop. A method says what a stage's batches, loss and validation score are."""

import logging
import math
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from infodemic.detect import losses
from infodemic.detect.methods.finetune.training.checkpoints import Checkpoint, Score, best_epoch
from infodemic.detect.methods.finetune.training.network import Helpers, TrainableClassifier
from infodemic.detect.methods.finetune.training.processes import ProcessGroup
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.encoders.devices import training_precision
from infodemic.encoders.tokens import Tokens, chunks
from infodemic.errors import CollapseError
from infodemic.progress import progress
from infodemic.text.cleaning import Style

log = logging.getLogger(__name__)

SECONDS_BETWEEN_CHECKPOINTS = 120.0  # set by eye: the most work that a kill may lose
_ADAM_EPSILON, _MOST_GRADIENT_NORM = 1e-6, 1.0  # as in the code of Yue et al., which has no weight decay either

Batch = list[list[int]]
"""Row numbers and labels, in an order that the stage chooses. Plain lists, so that a checkpoint can hold them."""


@dataclass(frozen=True)
class Stage:
    name: str
    epochs: int
    batches: Callable[[np.random.Generator], list[Batch]]
    """Called at the start of each round."""
    losses: Callable[[Batch], Iterator[Tensor]]
    """Yields a batch's loss. After each one that it yields, the weights that the loss reaches take a step."""
    validate: Callable[[], Score] | None = None
    """Called after each round. The best round's weights are kept; without it, the last."""
    helpers: Helpers | None = None
    bar: Score | None = None
    """A round below it cannot be the best."""
    rounds: int = 1
    """In each epoch."""

    def name_of(self, done: int) -> str:
        """Of the round that follows `done` rounds."""
        epoch, part = divmod(done, self.rounds)
        return f"epoch {epoch + 1} of {self.epochs}" + f", round {part + 1} of {self.rounds}" * (self.rounds > 1)


@dataclass
class _Position:
    epoch: int = 0
    """The rounds that are done."""
    step: int = 0
    batches: list[Batch] | None = None
    measures: list[list[float]] = field(default_factory=list)
    """Each round's score, as a checkpoint can hold it."""
    best: dict[str, Tensor] | None = None

    @property
    def scores(self) -> list[Score]:
        return [Score(*one) for one in self.measures]


class Trainer:
    def __init__(
        self, model: TrainableClassifier, cleaning: Style, settings: TrainingSettings, folder: Path | None
    ) -> None:
        self._processes = ProcessGroup(settings.device)
        device = self._processes.device
        self.model = model.to(device)
        model.encoder.precision = "fp32" if settings.precision == "fp32" else "mixed"
        self.cleaning = cleaning
        self.settings = settings
        self.rate = settings.rate_for(model.encoder.width)
        self.progress = 0.0
        """How much of the running stage is done, from 0 to 1."""
        self.rounds_done = 0
        self._folder = folder
        self._precision = training_precision(device, settings.precision)
        # fp16 has so little range that small gradients vanish unless the loss is scaled up.
        self._scaler = torch.amp.GradScaler(device.type, enabled=self._precision == torch.float16)

    def forward(self, sequences: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Return fp32 logits and features, with gradients and dropout."""
        with self.autocast():
            return self.model(sequences)

    def features_with_dropout(self, sequences: Sequence[Tokens]) -> Tensor:
        """Return the features as a training step would see them, on the CPU and with no gradients."""
        with torch.no_grad(), self._training():
            return torch.cat([self.forward(batch)[1].cpu() for batch in chunks(sequences, self.settings.batch_size)])

    def autocast(self) -> AbstractContextManager[Any]:
        """The precision of training, for a method that calls the encoder itself."""
        mixed = self._precision != torch.float32
        return torch.autocast(self._processes.device.type, self._precision if mixed else None, enabled=mixed)

    def loss(self, logits: Tensor, labels: Sequence[int]) -> Tensor:
        """The classification loss that the settings name."""
        truth, s = torch.tensor(labels, device=logits.device), self.settings
        match s.loss:
            case "sce":
                return losses.symmetric_cross_entropy(logits, truth, s.sce_alpha, s.sce_beta, s.sce_log_zero)
            case "gce":
                return losses.generalised_cross_entropy(logits, truth, s.gce_q)
            case "cl":
                return losses.curriculum_loss(logits, truth, s.cl_noise_rate)
        return losses.cross_entropy(logits, truth)

    def logits(self, sequences: Sequence[Tokens]) -> np.ndarray:
        """Score at the precision of training."""
        with self.autocast():
            return self._processes.shared_out(self.model.logits, sequences)

    def epochs(self, posts: int, across_topics: bool) -> int:
        return self.settings.epochs_for(self.model.encoder.width, posts, across_topics)

    def run(self, stage: Stage) -> list[Score]:
        """Train, or carry on from the stage's checkpoint. Return each round's validation score."""
        rounds, optimizer = stage.epochs * stage.rounds, self._optimizer(stage.helpers)
        helpers = stage.helpers.module if stage.helpers else nn.Module()
        checkpoint = Checkpoint(self._folder if self._processes.rank == 0 else None, stage.name)
        at = _Position()
        if saved := self._processes.from_first(checkpoint.read):
            self.model.load_state_dict(saved["model"])
            if "optimizer" not in saved:
                log.info("Resuming: the %s stage is already done.", stage.name)
                return _Position(measures=saved["measures"]).scores
            optimizer.load_state_dict(saved["optimizer"])
            helpers.load_state_dict(saved["helpers"])
            if saved["scaler"]:  # empty unless the precision was fp16
                self._scaler.load_state_dict(saved["scaler"])
            at = _Position(**saved["position"])
            log.info("Resuming the %s stage at %s, step %d.", stage.name, stage.name_of(at.epoch), at.step + 1)
        del saved

        def save() -> None:
            parts: dict[str, Any] = {"model": self.model, "helpers": helpers, "optimizer": optimizer}
            parts["scaler"] = self._scaler
            checkpoint.write({name: part.state_dict() for name, part in parts.items()} | {"position": vars(at)})

        while at.epoch < rounds and not self._out_of_patience(at.scores, stage.rounds):
            title = f"{stage.name.capitalize()} {stage.name_of(at.epoch)}"
            self._run_round(stage, at, optimizer, title, save)
            if stage.validate:
                at.measures.append(list(stage.validate()))
                log.info("%s: balanced accuracy %.3f and AUROC %.3f on validation posts", title, *at.scores[-1])
                if best_epoch(at.scores, stage.bar) == len(at.scores):
                    at.best = self.copy_of_weights()
            at.epoch, at.step, at.batches = at.epoch + 1, 0, None
            if at.epoch < rounds:
                save()
        optimizer.zero_grad()
        if at.best:
            self.model.load_state_dict(at.best)
            kept = stage.name_of(best_epoch(at.scores, stage.bar) - 1)
            log.info("Keeping %s %s, the best on validation posts.", stage.name, kept)
        checkpoint.write({"model": self.model.eval().state_dict(), "measures": at.measures})
        return at.scores

    def copy_of_weights(self) -> dict[str, Tensor]:
        return {name: value.to("cpu", copy=True) for name, value in self.model.state_dict().items()}

    def _optimizer(self, helpers: Helpers | None) -> torch.optim.Optimizer:
        own = list(self.model.parameters())
        groups: list[dict[str, Any]] = [{"params": own, "lr": self.rate}]
        if helpers:
            shared = set(own)
            added = [weights for weights in helpers.module.to(own[0].device).parameters() if weights not in shared]
            groups.append({"params": added, "lr": helpers.rate})
        groups = [group | {"initial_lr": group["lr"]} for group in groups]
        return torch.optim.AdamW(groups, eps=_ADAM_EPSILON, weight_decay=0, fused=True)

    def _out_of_patience(self, scores: list[Score], rounds: int) -> bool:
        patience, found = self.settings.patience, [score.balanced_accuracy for score in scores]
        return bool(patience and found and len(found) - 1 - found.index(max(found)) >= patience * rounds)

    def _run_round(self, stage: Stage, at: _Position, optimizer: Any, title: str, save: Callable[[], None]) -> None:
        # Each step's randomness follows from its place, so a resumed run repeats an unbroken one exactly.
        place = [self.settings.seed, zlib.crc32(stage.name.encode()), at.epoch]
        self.rounds_done = at.epoch
        if at.batches is None:
            at.batches = stage.batches(np.random.default_rng(place))
        batches, processes, saved_at = at.batches, self._processes, time.monotonic()
        steps = -(-len(batches) // processes.size)  # in each, every process takes one batch
        with progress(title, steps, at.step) as advance, self._training():
            while at.step < steps:
                own = at.step * processes.size + processes.rank
                torch.manual_seed(np.random.default_rng([*place, own + 1]).integers(2**63))
                self.progress = (at.epoch + at.step / steps) / (stage.epochs * stage.rounds)
                for loss in stage.losses(batches[own % len(batches)]):
                    processes.average([seen := loss.detach().clone()])
                    if not math.isfinite(seen.item()):
                        raise CollapseError(
                            f"{title}: the loss is no longer finite. Lower --learning-rate, or the loss's weights."
                        )
                    self._step(loss, optimizer)
                at.step += 1
                advance(1)
                if time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
                    save()
                    saved_at = time.monotonic()

    def _step(self, loss: Tensor, optimizer: torch.optim.Optimizer) -> None:
        optimizer.zero_grad()
        self._scaler.scale(loss).backward()
        reached = [w for group in optimizer.param_groups for w in group["params"] if w.grad is not None]
        self._processes.average([weights.grad for weights in reached])
        self._scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(reached, _MOST_GRADIENT_NORM)
        if self.settings.decay:
            for group in optimizer.param_groups:
                group["lr"] = group["initial_lr"] * (1 - self.progress)
        self._scaler.step(optimizer)
        self._scaler.update()

    @contextmanager
    def _training(self) -> Iterator[None]:
        self.model.train()
        try:
            yield
        finally:
            self.model.eval()
