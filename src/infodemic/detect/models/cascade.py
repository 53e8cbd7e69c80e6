"""A student that scores every post, and its teacher, which rescores those near the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.detect.detector import Model, load_model, margins_by
from infodemic.detect.models.student import Student
from infodemic.text.cleaning import Style


@dataclass
class Cascade:
    student: Student
    teacher: Model
    cleaning: Style
    """The teacher's."""
    low: float
    high: float
    """The student's margins between which the teacher decides."""
    kind: str = "cascade"

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        margins = self.student.margins(texts)
        near = np.flatnonzero((self.low <= margins) & (margins <= self.high))
        margins[near] = margins_by(self.teacher, self.cleaning, [texts[i] for i in near.tolist()])
        return margins

    def save(self, folder: Path) -> dict[str, Any]:
        teacher = {"kind": self.teacher.kind, "cleaning": self.cleaning, "model": self.teacher.save(folder)}
        return self.student.save(folder) | {"teacher": teacher, "band": [self.low, self.high]}

    @classmethod
    def load(cls, folder: Path, config: dict[str, Any], device: str) -> "Cascade":
        stored = config["teacher"]
        teacher = load_model(stored["kind"], folder, stored["model"], device)
        return cls(Student.load(folder, config, device), teacher, stored["cleaning"], *config["band"])
