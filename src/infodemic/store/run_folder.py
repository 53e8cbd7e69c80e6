"""The folder that `adapt` and `train` write: opening it, and putting a new run in it."""

import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import filelock

from infodemic.detect.bundle import holds_detector, keep_additions
from infodemic.detect.detector import Detector
from infodemic.errors import InputError, listing
from infodemic.files import LITTER, whole_file
from infodemic.records.table import Table
from infodemic.sources.files.writing import write_table
from infodemic.store.labels import LabelChanges, LabelStore
from infodemic.store.migration import migrate
from infodemic.store.posts import PostStore
from infodemic.store.recording import NewRun, record
from infodemic.swapping import MODEL, OUTPUTS, REPORT, WORK, check_not_held, finish_swap, swap

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Store:
    labels: LabelStore
    posts: PostStore

    @classmethod
    def at(cls, folder: Path) -> "Store":
        """Where the files are not there yet, it reads as empty."""
        return cls(LabelStore(folder), PostStore(folder))


def open_run(path: Path) -> Store:
    """Open the folder of an `adapt` run."""
    store = Store.at(path)
    if (path / WORK).is_dir() or store.posts.path.exists():
        _bring_up_to_date(path)
    if not (run := store.posts.last_run()) or run.day is None:
        raise InputError(
            f"{path}: expected a run folder made by adapt, but its posts cannot be found there. Run "
            f"`infodemic adapt --target FILE --out {path}`; labels already in the folder are kept."
        )
    return store


class RunFolder:
    def __init__(self, path: str | os.PathLike[str], inputs: Iterable[Path]) -> None:
        """Refuse a folder that holds something else, or an input that the run would replace."""
        self.path = Path(path).expanduser()
        self.store, self._work = Store.at(self.path), self.path / WORK
        for given in inputs:
            if any(given.resolve().is_relative_to((self.path / name).resolve()) for name in OUTPUTS):
                raise InputError(f"{given} is an input, and this run would replace it. Copy it, or change --out.")
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"--out {self.path}: expected a folder, but found a file. Choose another name.")
        stores = {self.store.labels.path.name, self.store.posts.path.name}
        held = sorted({entry.name for entry in self.path.glob("*")} - LITTER - stores)
        is_run = holds_detector(self.path / MODEL) or (self._work.is_dir() and not (self.path / MODEL).exists())
        if held and not is_run:
            raise InputError(
                f"--out {self.path}: expected a new or empty folder or an earlier run, but it holds "
                f"{listing(held, 3)}. Choose another folder."
            )
        if is_run:
            _bring_up_to_date(self.path)
            check_not_held(self.path)
        self._last_run = self.store.posts.last_run()

    @contextmanager
    def claimed(self, fingerprint: str) -> Iterator[Path]:
        """Keep other runs out, and yield this command's checkpoint folder. It outlives only a failure."""
        busy = InputError(f"Another run is writing to {self.path}. Wait for it, or change --out.")
        checkpoints = self._work / "checkpoints"
        self._work.mkdir(parents=True, exist_ok=True)
        _make_private(self.path)
        lock = filelock.FileLock(self._work / "lock", blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise busy from None
        try:
            if self.store.posts.last_run() != self._last_run:  # since this one read the store
                raise busy
            self._settle()
            yield checkpoints / fingerprint[:16]
            shutil.rmtree(checkpoints, ignore_errors=True)
        finally:
            lock.release()

    def write(
        self, detector: Detector, tables: Mapping[str, Table], report: str, run: NewRun, labels: LabelChanges
    ) -> None:
        """The outputs are staged first. The run counts once it is recorded, and until then the last one is whole."""
        staged = _staged(self.path, run.token)
        try:
            detector.save(staged / MODEL)
            keep_additions(self.path / MODEL, staged / MODEL)
            for name, table in tables.items():
                write_table(table, staged / name)
            with whole_file(staged / REPORT) as draft:
                draft.write_text(report, encoding="utf-8")
            check_not_held(self.path)
            if run.day:
                self.store.labels.change(labels)
            record(self.store.posts, run)
        finally:
            self._settle()

    def _settle(self) -> None:
        """Swap in a run that was recorded, and clear away those that were not."""
        _finish_last_run(self.path)
        for staged in self._work.glob(_staged(self.path, "*").name):
            shutil.rmtree(staged, ignore_errors=True)


def _bring_up_to_date(folder: Path) -> None:
    _make_private(folder)
    migrate(folder)
    _finish_last_run(folder)


def _finish_last_run(folder: Path) -> None:
    finish_swap(folder)
    if (run := PostStore(folder).last_run()) and (staged := _staged(folder, run.token)).exists():
        swap(folder, staged)


def _staged(folder: Path, token: str) -> Path:
    return folder / WORK / f"staged-{token}"


def _make_private(folder: Path) -> None:
    """Only the folder's own mode changes, so a copy of the detector or the report can still be shared."""
    try:
        folder.chmod(0o700)
    except PermissionError:
        log.warning("%s cannot be made private: it is another user's, or its disk has no permissions.", folder)
