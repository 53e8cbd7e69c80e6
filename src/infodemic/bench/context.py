"""What every benchmark is given, and the steps that they share."""

import shutil
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import filelock
import numpy as np

from infodemic.data import corpora
from infodemic.data.posts import Labelled, content_checksum
from infodemic.methods import find_method
from infodemic.methods.fitting import fit_detector, input_checksums
from infodemic.methods.interface import Command, Task
from infodemic.models import bundle
from infodemic.models.detector import Detector


@dataclass(frozen=True)
class Context:
    data_dir: Path | None
    out: Path
    work: Path
    """For checkpoints, and models that several cells share."""
    profile: str
    encoder: str | None
    """In place of the profile's encoders."""

    def corpus(self, spec: str) -> Labelled:
        name, split = spec.split(":")
        rows = [row for row in self.splits(name)[split] if row.text.strip()]
        return Labelled.of((row.text for row in rows), (row.is_misinfo for row in rows))

    def splits(self, name: str) -> corpora.Splits:
        return _splits(name, self.data_dir)

    def fit(self, command: Command, name: str, task: Task, **settings: object) -> Detector:
        """Run a method as `adapt` or `train` would, with checkpoints that go once it is done."""
        method = find_method(name, command)
        workspace = self._folder("checkpoints", name, task, settings)
        detector = fit_detector(method, method.settings.parse(settings, name), replace(task, workspace=workspace))
        shutil.rmtree(workspace, ignore_errors=True)
        return detector

    def shared_model(self, command: Command, name: str, task: Task, **settings: object) -> Path:
        """Fit once for all the cells that ask, and return the detector's folder."""
        folder = self._folder("models", name, task, settings)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder.with_suffix(".lock")):
            if not bundle.holds_detector(folder):
                self.fit(command, name, task, **settings).save(folder)
        return folder

    def _folder(self, kind: str, name: str, task: Task, settings: dict[str, object]) -> Path:
        return self.work / kind / content_checksum([name, input_checksums(task), settings])[:16]


@cache
def _splits(name: str, data_dir: Path | None) -> corpora.Splits:
    return corpora.read_splits(name, data_dir)


def thinned(posts: Labelled, prevalence: float, seed: int) -> Labelled:
    """Drop posts of one class at random, until misinformation is the given share."""
    shuffled = np.random.default_rng(seed).permutation(len(posts))
    reliable, misinfo = (shuffled[posts.labels[shuffled] == k] for k in (0, 1))
    total = min(len(misinfo) / prevalence, len(reliable) / (1 - prevalence))
    kept = [misinfo[: round(total * prevalence)], reliable[: round(total * (1 - prevalence))]]
    return posts.take(np.sort(np.concatenate(kept)))
