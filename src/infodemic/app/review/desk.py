"""One folder, open to a team's browsers. It may have no run yet."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from infodemic.app.review.board import Board
from infodemic.app.review.edits import Change, make
from infodemic.app.review.register_views import Visits
from infodemic.app.review.state import Labels, State, View
from infodemic.errors import InfodemicError, InputError
from infodemic.store.database import AMONG
from infodemic.store.run_folder import Store
from infodemic.store.snapshot import Snapshot
from infodemic.swapping import WORK
from infodemic.workflows.editing import Editor

log = logging.getLogger(__name__)

QUIET_SECONDS = 3
"""Edits come in bursts, so the slow work that follows one waits for a pause this long. Set by eye."""
_SWITCH_SECONDS = 0.0002


@contextmanager
def _giving_way() -> Iterator[None]:
    """A request lets go of the interpreter at each row that it reads, and would wait 5 ms to have it back."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder, self.store = folder, Store(folder)
        self._labels = Labels(-1, [], [], {})
        self._run: View | None = None
        self._inherited: tuple[object, set[str]] = None, set()
        self.visits = Visits(folder / WORK / "visits.json")
        self._board: Board | None = None
        self._reading, self._tidying = threading.Lock(), threading.Lock()
        self._editing, self._numbering = threading.Lock(), threading.Lock()
        self._timer: threading.Timer | None = None
        self._is_edited, self._readings = False, 0

    def labels(self) -> Labels:
        labels, revision = self._labels, self.store.labels.revision()
        if labels.revision != revision:
            stored = self.store.labels
            labels = self._labels = Labels(revision, stored.history(), stored.judgements(), stored.undoers())
        return labels

    def version(self) -> tuple[int, int]:
        """The last run of `adapt`, or 0, and the revision of the labels and judgements."""
        run = self.store.last_run(adapting=True)
        return run.id if run else 0, self.store.labels.revision()

    @contextmanager
    def state(self) -> Iterator[State]:
        with self.store.posts() as posts:
            if not posts.last_run(adapting=True):
                raise InputError("There are no posts yet. Add some under “Add files”.")
            labels = self.labels()
            yield State(Snapshot(posts, labels.tally, labels.judgements), labels)

    @contextmanager
    def register(self) -> Iterator[tuple[State, Board]]:
        """Yield the folder as it is now, with a board that has every run and edit."""
        with ExitStack() as stack:
            with self._reading:  # taken first, so that the board never goes back to an older state
                state, board = stack.enter_context(self.state()), self._board
                if not board or board.run != state.snapshot.run.id:
                    board = Board.read(state.snapshot)
                elif board.judgements != state.snapshot.judgements:
                    board = board.patched(state.snapshot)
                    self._tidy_soon()
                self._board = board
            yield state, board

    def edit(self, change: Change, step: str, author: str) -> View:
        # A new claim's number waits while a run is being recorded, and the other edits must not wait behind it.
        with self._numbering if change.kind in ("split", "watch") else self._editing, self.state() as state:
            editor = Editor(self.folder, state.labels.tally.name(author), refresh=False)
            made, self._is_edited = make(change, step, state, editor), True
        self._tidy_soon()
        return made

    def close(self) -> None:
        """Bring `claims.csv` and the report up to date with the last edits."""
        if self._timer:
            self._timer.cancel()
        self._timer = None
        self._write_outputs()

    def _read_ahead(self) -> None:
        with self.register():
            pass

    def _tidy_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = timer = threading.Timer(QUIET_SECONDS, self._tidy)
        timer.daemon = True
        timer.start()

    def _tidy(self) -> None:
        with self._tidying, _giving_way(), self.state() as state:
            self._board = Board.read(state.snapshot)
            self._readings += 1
        # A run may be cancelled, or may have read the edits already. A later edit's timer takes the waiting over.
        while self._timer is threading.current_thread() and not self._write_outputs():
            time.sleep(QUIET_SECONDS)

    def _write_outputs(self) -> bool:
        """Return False if they must wait for a run to end."""
        with self._tidying, _giving_way():
            if self._is_edited:
                self._is_edited = False
                try:
                    if not Editor(self.folder).refresh():
                        self._is_edited = True
                        return False
                except (InfodemicError, OSError) as error:
                    self._is_edited = True
                    log.warning("The edits are stored, but the report could not be written again: %s", error)
        return True

    def decided(self) -> set[str]:
        """The keys of the posts that need no asking: those with a label, and those that repeat a decided claim."""
        with self.state() as state:
            snapshot, (kept_for, keys) = state.snapshot, self._inherited
            if kept_for != (version := (snapshot.run.id, snapshot.judgements)):
                decisions = snapshot.decisions
                claims = [
                    part
                    for one in decisions.judged
                    if decisions.of(one).get("verdict")
                    for part in decisions.parts(one)
                ]
                queue = snapshot.posts(f"claim {AMONG} OR key {AMONG}", claims, decisions.corrected)
                keys = {key for key, verdict in zip(queue.keys, queue.inherited, strict=True) if verdict}
                self._inherited = version, keys
            return keys | state.labels.verdicts.keys()

    def status(self) -> View:
        """What every open page asks for all the time, so it reads little."""
        run, revision = self.version()
        if run and run != (self._run or {}).get("id"):
            with self.state() as state:
                target, authors = (
                    state.snapshot.target,
                    state.select("SELECT 1 FROM posts WHERE author NOT NULL LIMIT 1"),
                )
                self._run = {"id": run, "day": target.date, "posts": target.posts, "has_authors": bool(authors)}
            threading.Thread(target=self._read_ahead, daemon=True).start()
        return {"name": self.folder.resolve().name, "version": f"{run} {revision} {self._readings}", "run": self._run}
