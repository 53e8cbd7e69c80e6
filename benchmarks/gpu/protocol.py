"""The cells."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.context import Context
from benchmarks.gpu import checks
from benchmarks.machine import hardware
from benchmarks.store import Cell, Row
from infodemic.detect.methods import methods_for
from infodemic.detect.methods.finetune.plain import PAPER_ENCODER
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.encoders.defaults import ENGLISH_ENCODER
from infodemic.encoders.devices import choose_device
from infodemic.errors import InputError
from infodemic.quality.cleansing.estimators import ESTIMATORS
from infodemic.settings import EncoderSettings, MethodSettings

log = logging.getLogger(__name__)

EPOCHS, TIMED_STEPS = 2, 50
# Between them these take the scaled loss of fp16, plain fp32, and each robust loss.
_VARIANTS = ({"precision": "fp16", "loss": "sce"}, {"precision": "fp32", "loss": "gce"}, {"loss": "cl"})


def cells(context: Context) -> list[Cell]:
    device, machine, found = _gpu(), hardware(), []
    frozen, tuned = context.encoder or ENGLISH_ENCODER, context.encoder or PAPER_ENCODER

    def add(check: Callable[..., Row], needs: str | None = None, **arguments: Any) -> None:
        key = {"experiment": check.__name__, "on": machine} | arguments
        found.append(Cell(key, partial(_attempt, check, arguments), needs))

    def settings_for(kind: type[MethodSettings]) -> dict[str, Any]:
        return {"encoder": tuned, "epochs": EPOCHS} if issubclass(kind, TrainingSettings) else {"encoder": frozen}

    for command in ("adapt", "train"):
        for name, method in methods_for(command).items():
            if issubclass(method.settings, EncoderSettings):
                add(
                    checks.detecting,
                    command=command,
                    method=name,
                    device=device,
                    settings=settings_for(method.settings),
                )
    published = settings_for(TrainingSettings) | {"published": True}  # for the contrastive loss
    add(checks.detecting, command="adapt", method="canmd", device=device, settings=published)
    for variant in _VARIANTS:
        settings = settings_for(TrainingSettings) | variant
        add(checks.detecting, command="train", method="finetune", device=device, settings=settings)
    for name, estimator in ESTIMATORS.items():
        add(checks.cleansing, method=name, device=device, settings=settings_for(estimator.settings))
    add(checks.scoring_speed, "sentence_transformers", encoder=frozen, device=device)
    add(checks.training_speed, encoder=tuned, steps=TIMED_STEPS)
    return found


def _gpu() -> str:
    if (kind := choose_device().type) == "cpu":
        raise InputError("This checks a GPU, and PyTorch finds none that it can use. Install a build for your card.")
    return kind


def _attempt(check: Callable[..., Row], arguments: dict[str, Any]) -> Row:
    try:
        return check(**arguments)
    except Exception as error:  # a fault is what this looks for, and one run should show them all
        log.exception("The check failed.")
        return {"passed": False, "error": f"{type(error).__name__}: {error}".partition("\n")[0][:200]}
