"""What the report is made from."""

from dataclasses import dataclass, field

import numpy as np

from infodemic.claims.records import Claims
from infodemic.claims.stream import Stream
from infodemic.detect.detector import Detector
from infodemic.detect.evaluation.held_out import HeldOut
from infodemic.quality.auditing.findings import Finding
from infodemic.store.shares import DayShare


@dataclass(frozen=True)
class Run:
    detector: Detector
    name: str
    """The files of posts, without their folders."""
    inputs: list[tuple[str, str, str]]
    """For each: its role, its name and what it held."""
    findings: list[Finding]
    stream: Stream
    """The target, or for `train` a sample of the training posts."""
    flags: np.ndarray
    held_out: HeldOut | None = None
    budget: int | None = None
    claims: Claims | None = None
    warnings: list[str] = field(default_factory=list)
    shares: list[DayShare] = field(default_factory=list)
    """Oldest first, and this run's last."""

    @property
    def labels(self) -> np.ndarray:
        return self.stream.labels_of(np.arange(len(self.flags)))
