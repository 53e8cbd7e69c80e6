"""The folder that `adapt` and `train` write."""

import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from infodemic.desk import store
from infodemic.desk.snapshot import SNAPSHOT, Snapshot
from infodemic.errors import InputError, listing
from infodemic.files import LITTER, checksum, remove_drafts, whole_file
from infodemic.io.table import Table
from infodemic.io.writing import write_table
from infodemic.models.bundle import holds_detector
from infodemic.models.detector import Detector

log = logging.getLogger(__name__)


class RunFolder:
    def __init__(self, path: str | os.PathLike[str], inputs: Iterable[Path]) -> None:
        """Refuse a folder that holds something else, or an input that the run would replace."""
        self.path = Path(path).expanduser()
        self._model, self._queue, self._work = (
            self.path / "model",
            self.path / "queue.csv",
            self.path / ".infodemic",
        )
        for given in inputs:
            if any(given.resolve().is_relative_to(ours.resolve()) for ours in (self._model, self._queue)):
                raise InputError(f"{given} is an input, and this run would replace it. Copy it, or change --out.")
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"--out {self.path}: expected a folder, but found a file. Choose another name.")
        held = sorted({entry.name for entry in self.path.glob("*")} - LITTER)
        is_run = holds_detector(self._model) or (self._work.is_dir() and not self._model.exists())
        if held and held != [store.FILE] and not is_run:
            raise InputError(
                f"--out {self.path}: expected a new or empty folder or an earlier run, but it holds "
                f"{listing(held, 3)}. Choose another folder."
            )

    @contextmanager
    def claimed(self, fingerprint: str) -> Iterator[Path]:
        """Keep other runs out, and yield this command's checkpoint folder. It outlives only a failure."""
        checkpoints = self._work / "checkpoints"
        self._work.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self._work / "lock", blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"Another run is writing to {self.path}. Wait for it, or change --out.") from None
        try:
            remove_drafts(self.path)
            remove_drafts(self._work)
            yield checkpoints / fingerprint[:16]
            shutil.rmtree(checkpoints, ignore_errors=True)
        finally:
            lock.release()

    def write(self, detector: Detector, queue: Table | None, report: str, snapshot: Snapshot | None) -> None:
        next_queue, written = self._work / "queue.csv", self._work / "queue.sha256"
        # Everything is written before anything takes its place, so a full disk leaves the last run whole.
        with whole_file(self.path / "report.html") as next_report, whole_file(self.path / SNAPSHOT) as next_snapshot:
            next_report.write_text(report, encoding="utf-8")
            next_snapshot.write_text(snapshot.to_json() if snapshot else "null", encoding="utf-8")
            if queue is not None:
                write_table(queue, next_queue)
            detector.save(self._model)
        if self._queue.exists():
            found = checksum(self._queue)
            if not written.exists() or found != written.read_text():
                kept = self._queue.rename(self.path / f"queue-edited-{found[:8]}.csv")
                log.warning("%s was changed after it was written, so it is kept as %s.", self._queue, kept)
            elif queue is None:
                log.warning("%s came from the detector that this one replaces, and is removed.", self._queue)
                self._queue.unlink()
        if queue is not None:
            written.write_text(checksum(next_queue))
            next_queue.replace(self._queue)
