"""What a method is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from infodemic.detect.detector import EmbeddingModel
from infodemic.detect.evaluation.metrics import HeldOut
from infodemic.detect.manifest import Trust
from infodemic.detect.shift.calibration import Calibration
from infodemic.errors import InputError
from infodemic.records.hints import Hints
from infodemic.records.labelled import CheckedClaims, Labelled, distinct_labels
from infodemic.settings import MethodSettings
from infodemic.text.cleaning import Style, text_key

Command = Literal["adapt", "train"]


@dataclass(frozen=True)
class Task:
    """The posts, as they were given. There is no place here for the target file's own labels."""

    target: list[str]
    """Empty for `train`."""
    sources: list[Labelled] = field(default_factory=list)
    labels: Labelled = field(default_factory=Labelled.of)
    """On the detector's own topic: `--labels`, or the file of `train`."""
    validation: Labelled = field(default_factory=Labelled.of)
    """For `train`: posts that choose the checkpoint and the calibration, and are not trained on."""
    hints: Hints = field(default_factory=dict)
    checked: CheckedClaims = field(default_factory=CheckedClaims)
    start: Path | None = None
    """The folder of a fine-tuned detector to begin from."""
    workspace: Path | None = None
    """For checkpoints. The same command gets the same folder."""

    @property
    def source(self) -> Labelled:
        return Labelled.joined(self.sources)


@dataclass(frozen=True)
class Fit:
    model: EmbeddingModel
    encoder: str | None
    cleaning: Style
    calibration: Calibration
    threshold: float
    trust: Trust | None = None
    details: dict[str, Any] = field(default_factory=dict)
    held_out: HeldOut | None = None


@dataclass(frozen=True)
class Method:
    name: str
    commands: tuple[Command, ...]
    settings: type[MethodSettings]
    fit: Callable[[Task, Any], Fit]
    check: Callable[[Task], None] = lambda task: None
    """Refuses a task that the method cannot do, before any model is loaded."""
    takes_start: bool = False
    takes_validation: bool = False
    takes_hints: bool = False
    """Checked claims too."""
    learns_from_target: bool = True


def require_both_classes(posts: Labelled, what: str, least: int = 1) -> None:
    if posts.rarest < least:
        misinfo = int(posts.labels.sum())
        raise InputError(
            f"{what}: expected at least {least} labelled post{'s' * (least > 1)} of each class, but found {misinfo:,} "
            f"misinformation and {len(posts) - misinfo:,} reliable. Add posts of the missing class."
        )


def require_both_classes_without_repeats(posts: Labelled, least: int) -> None:
    known = distinct_labels(posts)
    what = "The training file, with repeats counted once and tied labels set aside"
    require_both_classes(Labelled.of(known.texts, known.labels), what, least)


def require_variety(texts: list[str]) -> None:
    first = text_key(texts[0])
    if all(text_key(text) == first for text in texts):
        raise InputError(
            "Expected many different posts on the topic, but found only one. Add posts, or check --text-column."
        )
