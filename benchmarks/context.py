"""What every benchmark is given, and the steps that they share."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import filelock
import numpy as np

from infodemic.detect.detector import Detector, margins_by
from infodemic.detect.methods import methods_for
from infodemic.detect.methods.fitting import MOST_SCORED, detector_of, input_checksums
from infodemic.detect.methods.interface import Command, Task
from infodemic.records.labelled import Labelled, content_checksum
from infodemic.sources import corpora


@dataclass(frozen=True)
class Context:
    data_dir: Path | None
    out: Path
    work: Path
    """For checkpoints, and models that several cells share."""
    profile: str
    encoder: str | None
    """In place of the profile's encoders."""
    most_scored: int = MOST_SCORED
    """Target posts that are scored after a fit, to place its cut."""

    def corpus(self, spec: str) -> Labelled:
        name, split = spec.split(":")
        rows = [row for row in self.splits(name)[split] if row.text.strip()]
        return Labelled.of((row.text for row in rows), (row.is_misinfo for row in rows))

    def splits(self, name: str) -> corpora.Splits:
        return _splits(name, self.data_dir)

    def fit(self, command: Command, name: str, task: Task, **settings: object) -> Detector:
        """Run a method as `adapt` or `train` would."""
        method = methods_for(command)[name]
        with self.checkpoints([name, input_checksums(task), settings]) as workspace:
            checked = method.settings.parse(settings, name)
            fitted = method.fit(replace(task, workspace=workspace), checked)
            return detector_of(fitted, method, checked, task, self.most_scored)

    def shared_model(self, command: Command, name: str, task: Task, **settings: object) -> Path:
        key = [name, input_checksums(task), settings]
        return self.shared(key, lambda folder: self.fit(command, name, task, **settings).save(folder))

    def shared(self, key: object, make: Callable[[Path], None]) -> Path:
        """Make a file or folder once, for all the cells that ask. `make` must write it whole or not at all."""
        path = self.work / "shared" / content_checksum(key)[:16]
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_suffix(".lock")):
            if not path.exists():
                make(path)
        return path

    @contextmanager
    def checkpoints(self, key: object) -> Iterator[Path]:
        """A folder that stays only if the work is interrupted."""
        folder = self.work / "checkpoints" / content_checksum(key)[:16]
        yield folder
        shutil.rmtree(folder, ignore_errors=True)


@cache
def _splits(name: str, data_dir: Path | None) -> corpora.Splits:
    return corpora.read_splits(name, data_dir)


def draw_labels(pool: Labelled, budget: str, tenth: int, draw: int) -> Labelled:
    """Twenty labels are ten of each class. Any other number is a random sample."""
    shuffled = np.random.default_rng(draw).permutation(len(pool))
    if budget == "20":
        return pool.take(np.concatenate([shuffled[pool.labels[shuffled] == k][:10] for k in (0, 1)]))
    drawn = pool.take(shuffled[: tenth if budget == "10%" else int(budget)])
    return replace(drawn, sampled=np.ones(len(drawn), dtype=bool))


def thinned(posts: Labelled, prevalence: float, seed: int) -> Labelled:
    """Drop posts of one class at random, until misinformation is the given share."""
    shuffled = np.random.default_rng(seed).permutation(len(posts))
    reliable, misinfo = (shuffled[posts.labels[shuffled] == k] for k in (0, 1))
    total = min(len(misinfo) / prevalence, len(reliable) / (1 - prevalence))
    kept = [misinfo[: round(total * prevalence)], reliable[: round(total * (1 - prevalence))]]
    return posts.take(np.sort(np.concatenate(kept)))


def scores_of(detector: Detector, texts: Sequence[str]) -> np.ndarray:
    """A figure is over the whole test split, so the few foreign posts that a detector would refuse are scored too."""
    return detector.calibration(every_margin(detector, texts))


def every_margin(detector: Detector, texts: Sequence[str]) -> np.ndarray:
    return margins_by(detector.model, detector.cleaning, texts)
