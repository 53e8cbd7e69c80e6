"""What the page shows and does: the files that wait, the one job at a time, and what the folder has kept."""

import threading
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from infodemic.app.intake.chatbot import HINTS_NAME, Chatbot
from infodemic.app.intake.child import Child
from infodemic.app.intake.uploads import MOST_FILE_BYTES, Choices, Upload, Uploads
from infodemic.detect.methods import DEFAULT
from infodemic.errors import InputError
from infodemic.records.labelled import content_checksum
from infodemic.store.posts import Run
from infodemic.store.run_folder import Store, open_run

_READERS = 2
"""Files that are read at once, so that a large one does not hold up the rest. Set by eye."""

View = dict[str, Any]


@dataclass(frozen=True)
class _Kept:
    """A file whose labels, hints or fact-checks the folder holds."""

    role: str
    name: str
    path: str
    count: int

    @property
    def id(self) -> str:
        return content_checksum([self.role, self.name, self.path])[:16]


@dataclass(frozen=True)
class _Stored:
    """What the page needs of the stores. Only a run changes it."""

    run: Run | None = None
    posts: list[tuple[str, str]] = field(default_factory=list)
    """The name and path of each of the last run's files of posts."""
    names: set[str] = field(default_factory=set)
    kept: list[_Kept] = field(default_factory=list)
    hinted: set[str] = field(default_factory=set)
    days: list[View] = field(default_factory=list)

    @classmethod
    def of(cls, store: Store) -> "_Stored":
        with store.posts() as posts:
            if not (run := posts.last_run(adapting=True)):
                return cls()
            files = posts.select("SELECT name, path FROM imports WHERE run = ? AND role = 'posts' ORDER BY id", run.id)
            names = {name for (name,) in posts.select("SELECT DISTINCT name FROM imports")}
            hinted = {key for (key,) in posts.select("SELECT key FROM hints")}
            days = [{"number": run, "date": date, "name": name} for run, (date, name) in posts.numberings().items()]
            kept = [
                _Kept(table, Path(origin).name, origin, count)
                for table in ("fact_checks", "hints")
                for origin, count in posts.select(f"SELECT origin, count(*) FROM {table} GROUP BY origin")
            ]
        labels = Counter((a.origin, a.path) for a in store.labels.history() if a.kind == "file" and not a.undone)
        kept += [_Kept("labels", name, path, count) for (name, path), count in labels.items()]
        return cls(run, files, names | {one.name for one in kept}, kept, hinted, days)


class Intake:
    """Everyone who has the page open shares it."""

    def __init__(self, folder: Path, device: str) -> None:
        self._folder = folder.resolve()
        self._common = {"folder": str(self._folder), "device": device}
        self._store, self._uploads = Store(self._folder), Uploads(self._folder)
        self._chatbot, self._lock = Chatbot(self._uploads), threading.RLock()
        self._stored = _Stored()
        self._readers: dict[str, Child] = {}
        self._job: Child | None = None
        self._outcome: View | None = None
        self._uploads.clear_scratch()  # what a killed server left

    def view(self) -> View:
        with self._lock:
            stored, job = self._brought_up_to_date(), self._job
            self._read_waiting_files()
            files = self._uploads.all()
            return {
                "most_bytes": MOST_FILE_BYTES,
                "files": [
                    file.model_dump(mode="json", exclude={"outside"}) | {"is_busy": self._is_in_job(file)}
                    for file in files
                ],
                "lost": self._lost_files(files),
                "has_run": bool(stored.run),
                "other_method": stored.run.method if stored.run and stored.run.method != DEFAULT else None,
                "days": stored.days,
                "kept": [{"id": one.id, "role": one.role, "name": one.name, "count": one.count} for one in stored.kept],
                "job": job and {"kind": job.job["kind"], "by": job.job["by"], "seconds": job.seconds} | job.state,
                "outcome": self._outcome,
                "prompts": [path.stem for path in self._chatbot.prompts().waiting()],
                "new_hints": len(self._chatbot.new_hints(stored.hinted)),
            }

    def begin(self, name: str, size: int, by: str) -> Upload:
        with self._lock:
            self._outcome = None
            return self._uploads.begin(name, size, by, {*self._brought_up_to_date().names, HINTS_NAME})

    def append(self, upload_id: str, offset: int, piece: bytes) -> None:
        with self._lock:
            self._uploads.append(self._uploads.get(upload_id), offset, piece)

    def choose(self, upload_id: str, choices: Choices) -> None:
        with self._lock:
            file = self._free_file(upload_id)
            choices.options = choices.read_options().model_dump(mode="json", exclude_defaults=True)
            choices.role = "posts" if file.is_used else choices.role
            if (choices.role, choices.options) != (file.choices.role, file.choices.options):
                self._stop_reading(file)
                file.is_read = False
            file.choices = choices
            self._uploads.save(file)
            self._outcome = None

    def remove(self, upload_id: str) -> None:
        with self._lock:
            if (file := self._free_file(upload_id)).is_used:
                raise InputError(f"{file.name} holds the last run's posts, and goes once newer posts have been run.")
            self._stop_reading(file)
            self._uploads.remove(file)
            self._outcome = None

    def run(self, by: str, withdraw: Collection[str], with_last: bool) -> None:
        """Run on the new files of posts, and on the last run's if that is asked for or there are no new ones."""
        with self._lock:
            self._check_idle()
            stored, every = self._brought_up_to_date(), self._uploads.all()
            files = [file for file in every if not file.is_used]
            for file in files:
                if not file.is_read:
                    raise InputError(f"{file.name} has not been read to its end yet. Wait for it, or remove it.")
                if file.preview and file.preview["refusal"]:
                    raise InputError(f"{file.name} cannot be used as it is. Correct it, or remove it.")
            if with_last or not any(file.choices.role == "posts" for file in files):
                if lost := self._lost_files(every):
                    raise InputError(f"The last run's {lost[0]} is no longer where it was. Add it again.")
                if not stored.run:
                    raise InputError("A run needs posts. Add a file of them.")
                files += [file for file in every if file.is_used]
            given = list(map(self._described, files))
            if hints := self._chatbot.new_hints(stored.hinted):
                given.append({"path": str(self._chatbot.file_of(hints)), "choices": {"role": "hints"}})
            taken_back = [one.path or one.name for one in stored.kept if one.id in withdraw]
            self._start({"kind": "run", "by": by, "files": given, "withdraw": taken_back})

    def write_prompts(self, by: str, count: int) -> None:
        with self._lock:
            self._check_idle()
            if not self._brought_up_to_date().run:
                raise InputError("The prompts are about the last run's posts, so run first.")
            self._start({"kind": "prompts", "by": by, "files": [], "count": count})

    def cancel(self) -> None:
        with self._lock:
            if self._job:
                self._job.cancel()

    def prompts(self) -> dict[str, str]:
        with self._lock:
            return {path.stem: path.read_text(encoding="utf-8") for path in self._chatbot.prompts().waiting()}

    def take_reply(self, text: str) -> int:
        with self._lock:
            if self._job and self._job.job["kind"] == "prompts":
                raise InputError("New prompts are being written. Save this reply when they are ready.")
            return self._chatbot.take_reply(text)

    def _brought_up_to_date(self) -> _Stored:
        """Follow the last run, which may have been made in the terminal. A run from here is followed when it ends."""
        if self._job and self._job.job["kind"] == "run":
            return self._stored
        if self._store.last_run(adapting=True) != (before := self._stored.run):
            self._stored = _Stored.of(self._store)
            run = self._stored.run
            if before and run and run.target != before.target and not self._chatbot.new_hints(self._stored.hinted):
                self._chatbot.clear()  # its prompts are about earlier posts
        paths = [Path(path) for _, path in self._stored.posts if path]
        listed = {self._uploads.path(file): file for file in self._uploads.all()}
        for path, file in listed.items():
            if file.is_used and not (path in paths and path.is_file()):
                self._uploads.remove(file)
            elif path in paths and not file.is_used:
                self._uploads.save(file.model_copy(update={"is_used": True}))
        reading = self._stored.run.figures.get("reading", {}) if self._stored.run else {}
        for path in paths:
            if path not in listed and path.is_file():
                self._uploads.adopt(path, reading)
        return self._stored

    def _lost_files(self, files: list[Upload]) -> list[str]:
        present = {str(self._uploads.path(file)) for file in files}
        return [name for name, path in self._stored.posts if path not in present]

    def _read_waiting_files(self) -> None:
        for file in self._uploads.all():
            if file.is_whole and not file.is_read and file.id not in self._readers and len(self._readers) < _READERS:
                job = self._common | {"kind": "preview", "files": [self._described(file)]}
                self._readers[file.id] = Child(job, self._was_read)

    def _was_read(self, reader: Child) -> None:
        with self._lock:
            if reader.is_cancelled:
                return
            del self._readers[upload_id := reader.job["files"][0]["id"]]
            for file in self._uploads.all():
                if file.id == upload_id:
                    state = reader.state
                    file.preview = state.get("result", {}) | {name: state.get(name) for name in ("refusal", "notes")}
                    file.choices.role, file.is_read = file.preview.get("role") or file.choices.role, True
                    self._uploads.save(file)
            self._read_waiting_files()

    def _stop_reading(self, file: Upload) -> None:
        if reader := self._readers.pop(file.id, None):
            reader.cancel()

    def _start(self, job: View) -> None:
        self._job, self._outcome = Child(self._common | job, self._ended), None

    def _ended(self, child: Child) -> None:
        with self._lock:
            self._job, state = None, child.state
            self._uploads.clear_scratch("encoder")
            self._outcome = {
                "kind": child.job["kind"],
                "is_cancelled": child.is_cancelled,
                "refusal": state.get("refusal"),
                "notes": [note for note in state.get("notes", []) if note["is_warning"]],
            }
            if child.job["kind"] != "run":
                return
            run = self._store.last_run(adapting=True)
            # It may have been recorded just before it was cancelled. A run from the terminal would not have its files.
            is_recorded = run != self._stored.run and self._was_given_last(child.job["files"], state)
            if run and is_recorded:
                self._outcome |= {"is_cancelled": False} | {n: run.figures.get(n) for n in ("posts", "new_posts")}
                self._clear_away(child.job)
                open_run(self._folder)  # puts its outputs in place, if it had no time to

    def _was_given_last(self, files: list[View], state: View) -> bool:
        last = {path for _, path in _Stored.of(self._store).posts}
        is_refused = "result" in state and state["refusal"]
        return not is_refused and last == {file["path"] for file in files if file["choices"]["role"] == "posts"}

    def _clear_away(self, job: View) -> None:
        """The stores hold all but the posts' own columns now, so only those files are needed to run again."""
        given = {file.get("id") for file in job["files"]}
        for file in self._uploads.all():
            if file.id in given and file.choices.role != "posts":
                self._uploads.remove(file)
        if HINTS_NAME in [Path(origin).name for origin in job["withdraw"]]:
            self._chatbot.clear()
        self._brought_up_to_date()

    def _described(self, file: Upload) -> View:
        return {"id": file.id, "path": str(self._uploads.path(file)), "choices": file.choices.model_dump(mode="json")}

    def _is_in_job(self, file: Upload) -> bool:
        return self._job is not None and any(one.get("id") == file.id for one in self._job.job["files"])

    def _free_file(self, upload_id: str) -> Upload:
        if self._is_in_job(file := self._uploads.get(upload_id)):
            raise InputError(f"The run is using {file.name}. Wait for it to end, or cancel it.")
        return file

    def _check_idle(self) -> None:
        if self._job:
            raise InputError(f"{self._job.job['by']} has started something already. Wait for it to end, or cancel it.")
