"""The folder that `adapt` and `train` write: opening it, and putting a new run in it."""

import logging
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from infodemic.detect.bundle import holds_detector, keep_additions
from infodemic.detect.detector import Detector
from infodemic.errors import InputError, listing
from infodemic.files import LITTER
from infodemic.garbage import seldom_collected
from infodemic.store import labels, posts
from infodemic.store.database import connection, transaction
from infodemic.store.labels import LabelStore
from infodemic.store.migration import migrate
from infodemic.store.posts import PostStore, Run
from infodemic.store.schema import POSTS
from infodemic.store.snapshot import Snapshot
from infodemic.store.tally import Tally
from infodemic.swapping import MODEL, OUTPUTS, WORK, check_not_held, finish_swap, swap

log = logging.getLogger(__name__)

UPLOADS = "uploads"

_WAIT_SECONDS = 2
"""For a run that is just ending. Set by eye."""


class Store:
    """A folder's two stores. With no folder they are empty, and keep nothing past a transaction."""

    def __init__(self, folder: Path | None) -> None:
        self.folder, self.labels = folder, LabelStore(folder)
        self._path = folder / posts.FILE if folder else None

    @contextmanager
    def posts(self, writing: bool = False) -> Iterator[PostStore]:
        with transaction(self._path, POSTS, writing) as database:
            yield PostStore(database)

    @contextmanager
    def snapshot(self, writing: bool = False) -> Iterator[Snapshot]:
        with self.posts(writing) as store, seldom_collected():
            yield Snapshot(store, Tally(self.labels.history()), self.labels.judgements())

    def last_run(self, adapting: bool = False) -> Run | None:
        with self.posts() as store:
            return store.last_run(adapting)

    def vacuum(self) -> None:
        """Leave nothing of what was deleted in the file."""
        with connection(self._path, POSTS) as database:
            database.execute("VACUUM")


def open_run(path: Path) -> Store:
    """Open the folder of an `adapt` run."""
    if (path / WORK).is_dir() or (path / posts.FILE).exists():
        _bring_up_to_date(path)
    if not (store := Store(path)).last_run(adapting=True):
        raise InputError(
            f"{path}: expected a run folder made by adapt, but its posts cannot be found there. Run "
            f"`infodemic adapt --target FILE --out {path}`; labels already in the folder are kept."
        )
    return store


class RunFolder:
    def __init__(self, path: str | os.PathLike[str], inputs: Iterable[Path]) -> None:
        """Refuse a folder that holds something else, or an input that the run would replace."""
        self.path = Path(path).expanduser()
        self.store, self._work = Store(self.path), self.path / WORK
        for given in inputs:
            if any(given.resolve().is_relative_to((self.path / name).resolve()) for name in OUTPUTS):
                raise InputError(f"{given} is an input, and this run would replace it. Copy it, or change --out.")
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"--out {self.path}: expected a folder, but found a file. Choose another name.")
        held = sorted({entry.name for entry in self.path.glob("*")} - LITTER - {labels.FILE, posts.FILE})
        is_run = holds_detector(self.path / MODEL) or (self._work.is_dir() and not (self.path / MODEL).exists())
        if held and not is_run:
            raise InputError(
                f"--out {self.path}: expected a new or empty folder or an earlier run, but it holds "
                f"{listing(held, 3)}. Choose another folder."
            )
        if is_run:
            _bring_up_to_date(self.path)
            check_not_held(self.path)
        self._last_run = self.store.last_run()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs out. Checkpoints outlive only a failure."""
        self._work.mkdir(parents=True, exist_ok=True)
        _make_private(self.path)
        with ExitStack() as stack:
            with writing_outputs(self.path):  # an edit holds the folder for as long as its report takes
                is_free = stack.enter_context(unless_running(self.path))
            if not is_free or self.store.last_run() != self._last_run:  # or has, since this one read the store
                raise InputError(f"Another run is writing to {self.path}. Wait for it, or change --out.")
            self._settle()
            yield
            shutil.rmtree(self.checkpoints, ignore_errors=True)

    @property
    def checkpoints(self) -> Path:
        return self._work / "checkpoints"

    @contextmanager
    def staging(self, detector: Detector) -> Iterator[tuple[str, Path]]:
        """Yield a token and a folder for the outputs. They are swapped in if the block records a run of that token."""
        staged = _staged(self.path, token := uuid.uuid4().hex)
        try:
            detector.save(staged / MODEL)
            keep_additions(self.path / MODEL, staged / MODEL)
            yield token, staged
        finally:
            self._settle()

    def remove_uploads(self, but: Iterable[Path]) -> None:
        """The page keeps each file that it was given in a folder of its own."""
        kept = [path.resolve() for path in but]
        for upload in (self._work / UPLOADS).glob("*"):
            if not any(path.is_relative_to(upload.resolve()) for path in kept):
                shutil.rmtree(upload, ignore_errors=True)

    def _settle(self) -> None:
        """Swap in a run that was recorded, and clear away those that were not."""
        _finish_last_run(self.path)
        for staged in self._work.glob(_staged(self.path, "*").name):
            shutil.rmtree(staged, ignore_errors=True)


def writing_outputs(folder: Path) -> filelock.BaseFileLock:
    """An edit takes this before `unless_running`, so that a run waits for it, and does not take it for another run."""
    return filelock.FileLock(folder / WORK / "outputs-lock")


@contextmanager
def unless_running(folder: Path) -> Iterator[bool]:
    """Yield whether no run is at work in the folder. If none is, none can start until the block ends."""
    lock = filelock.FileLock(folder / WORK / "lock", timeout=_WAIT_SECONDS)
    with suppress(filelock.Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()


def _bring_up_to_date(folder: Path) -> None:
    _make_private(folder)
    migrate(folder)
    _finish_last_run(folder)


def _finish_last_run(folder: Path) -> None:
    finish_swap(folder)
    if (run := Store(folder).last_run()) and (staged := _staged(folder, run.token)).exists():
        swap(folder, staged)


def _staged(folder: Path, token: str) -> Path:
    return folder / WORK / f"staged-{token}"


def _make_private(folder: Path) -> None:
    """Only the folder's own mode changes, so a copy of the detector or the report can still be shared."""
    try:
        folder.chmod(0o700)
    except PermissionError:
        log.warning("%s cannot be made private: it is another user's, or its disk has no permissions.", folder)
