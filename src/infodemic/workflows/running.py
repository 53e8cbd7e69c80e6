"""What `adapt` and `train` share: the folder, the audit, the fit, and the warnings for the report."""

import logging
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.detect.detector import Detector
from infodemic.detect.manifest import FORMAT_VERSION
from infodemic.detect.methods.finetune.training.settings import TrainingSettings
from infodemic.detect.methods.fitting import check_not_collapsed, detector_and_margins, input_checksums
from infodemic.detect.methods.interface import Fit, Method, Task
from infodemic.errors import InputError
from infodemic.launch import is_first_process, process_count
from infodemic.quality.auditing import run_checks
from infodemic.quality.auditing.findings import Audited, Finding
from infodemic.records.labelled import content_checksum
from infodemic.settings import MethodSettings
from infodemic.store.run_folder import RunFolder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fitted:
    task: Task
    fit: Fit
    detector: Detector
    margins: np.ndarray
    """Of the task's target."""
    findings: list[Finding]


class Warnings(logging.Handler):
    """Collects this thread's warnings, but for those that are logged with `for_editors` false."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._thread, self._messages = threading.get_ident(), list[str]()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread and getattr(record, "for_editors", True):
            self._messages.append(record.getMessage())

    def without_folders(self, paths: Iterable[Path]) -> list[str]:
        """A report gets passed around, so it names files and not where they lie."""
        messages = self._messages
        for path in paths:
            messages = [message.replace(str(path), path.name) if path.name else message for message in messages]
        return list(dict.fromkeys(messages))


@contextmanager
def collected_warnings() -> Iterator[Warnings]:
    logger, collected = logging.getLogger("infodemic"), Warnings()
    # Python prints warnings by itself only while no handler is set, and this one must not silence them.
    handlers = [collected, *([] if logger.hasHandlers() or not logging.lastResort else [logging.lastResort])]
    for handler in handlers:
        logger.addHandler(handler)
    try:
        yield collected
    finally:
        for handler in handlers:
            logger.removeHandler(handler)


def run_folder(out: object, inputs: Sequence[Path], settings: MethodSettings) -> RunFolder | None:
    """Of several processes that share fine-tuning, each reads the folder and the first writes it."""
    if out is None:
        return None
    if not isinstance(out, str | os.PathLike):
        raise InputError(f"--out: expected the name of a folder, but found a {type(out).__name__}.")
    encoder = getattr(settings, "encoder", None)
    return RunFolder(out, [*inputs, *([Path(encoder)] if encoder else [])])


def fit(
    method: Method, settings: MethodSettings, task: Task, folder: RunFolder | None, files: Sequence[Audited]
) -> Fitted:
    """Audit the files and fit. The first process has claimed the folder."""
    if process_count() > 1 and not isinstance(settings, TrainingSettings):
        raise InputError(
            f"This is one of {process_count()} processes (WORLD_SIZE). They can share fine-tuning, but not --method "
            f"{method.name}. Run it alone."
        )
    findings = run_checks(files, quick=True)
    for finding in findings:
        if finding.severity != "low":
            # The evidence quotes posts, which stay out of logs. The report gives it in full.
            note = "Audit: %s (%s). The report has the details."
            log.warning(note, finding.title, finding.severity, extra={"for_editors": False})
    command = [FORMAT_VERSION, method.name, process_count(), settings.model_dump(mode="json"), input_checksums(task)]
    checkpoints = folder.checkpoints / content_checksum(command)[:16] if folder and is_first_process() else None
    result = method.fit(replace(task, workspace=checkpoints), settings)
    detector, margins = detector_and_margins(result, method, settings, task, task.target if is_first_process() else [])
    if is_first_process():
        check_not_collapsed(detector, method, task, detector.calibration(margins))
    return Fitted(task, result, detector, margins, findings)


def figures_of(detector: Detector) -> dict[str, Any]:
    """What `--json` says of a detector."""
    card, trust = detector.card, detector.card.trust
    return {
        "method": card.method,
        "encoder": card.encoder,
        "threshold": detector.threshold,
        "cut": card.details.get("cut"),
        "accuracy_needs": card.details.get("accuracy_needs"),
        "calibrated": trust.calibrated,
        "label_budget": card.label_budget,
        "balanced_accuracy": trust.balanced_accuracy and asdict(trust.balanced_accuracy),
    }
