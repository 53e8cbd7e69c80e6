"""One folder, open to a team's browsers. It may have no run yet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from infodemic.app.review.state import Labels, State, View
from infodemic.errors import InputError
from infodemic.store.database import AMONG
from infodemic.store.run_folder import Store
from infodemic.store.snapshot import Snapshot


class Desk:
    def __init__(self, folder: Path) -> None:
        self.folder, self.store = folder, Store(folder)
        self._labels = Labels(-1, [], [])
        self._run: View | None = None
        self._inherited: tuple[object, set[str]] = None, set()

    def labels(self) -> Labels:
        labels, revision = self._labels, self.store.labels.revision()
        if labels.revision != revision:
            labels = self._labels = Labels(revision, self.store.labels.history(), self.store.labels.judgements())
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
                keys = {
                    key
                    for key, claim, stance in zip(queue.keys, queue.claims.tolist(), queue.stances, strict=True)
                    if stance == "repeats" and decisions.of(claim).get("verdict")
                }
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
        return {"name": self.folder.resolve().name, "version": f"{run} {revision}", "run": self._run}
