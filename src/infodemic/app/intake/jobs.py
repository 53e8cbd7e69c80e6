"""The child process: it reads one job from standard input, and reports on standard output, in lines of JSON."""

import json
import logging
import os
import shutil
import sys
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil

from infodemic.app.intake.messages import for_page
from infodemic.app.intake.previews import fill_preview, is_shown_otherwise
from infodemic.app.intake.uploads import Choices, Uploads
from infodemic.errors import InfodemicError, InputError
from infodemic.progress import watched

_WATCH_SECONDS = 0.2
_FAULT = "This failed through a fault in infodemic, and nothing was lost. The server's window has the details."

Job = dict[str, Any]


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.all, self.warnings = list[str](), set[str]()

    def emit(self, record: logging.LogRecord) -> None:
        self.all.append(record.getMessage())
        if record.levelno >= logging.WARNING:
            self.warnings.add(record.getMessage())


def main() -> None:
    threading.Thread(target=_end_with, args=[int(sys.argv[1])], daemon=True).start()
    reports = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")  # a file may hold half a character
    os.dup2(2, 1)  # a library may print
    job, notes, result = json.load(sys.stdin), _Notes(), dict[str, Any]()
    logging.getLogger("infodemic").addHandler(notes)
    logging.getLogger("infodemic").setLevel(logging.INFO)

    def report(**state: Any) -> None:
        print(json.dumps(state, ensure_ascii=False), file=reports, flush=True)

    def worded(message: str) -> dict[str, Any]:
        return asdict(for_page(message, [Path(file["path"]) for file in job["files"]], Path(job["folder"])))

    refusal = None
    try:
        with watched(lambda title, share: report(stage=title, share=share)):
            if job["kind"] == "preview":
                (file,) = job["files"]
                result |= {"role": file["choices"]["role"], "found": {}}
                fill_preview(result, Path(file["path"]), Choices(**file["choices"]).read_options(), notes.all)
            else:
                {"run": _run, "prompts": _write_prompts}[job["kind"]](job)
    except InfodemicError as error:
        refusal = error.for_command_line
    except (OSError, MemoryError) as error:
        refusal = f"The computer refused: {getattr(error, 'strerror', None) or 'it lacks the room'}. Nothing was lost."
    except Exception:
        traceback.print_exc()
        refusal = _FAULT
    shown = [note for note in dict.fromkeys(notes.all) if not is_shown_otherwise(note)]
    report(
        result=result,
        refusal=refusal and worded(refusal),
        notes=[worded(note) | {"is_warning": note in notes.warnings} for note in shown],
    )
    os._exit(0)  # all is written, and freeing a large file's rows one by one would keep the page waiting


def _end_with(server: int) -> None:
    """A server that is killed cannot stop its children, so each watches it."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(server)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    os._exit(1)


def _run(job: Job) -> None:
    from infodemic.store.run_folder import Store
    from infodemic.workflows.adapting import adapt
    from infodemic.workflows.inputs import DescribedFile

    folder, given = Path(job["folder"]), dict[str | None, list[DescribedFile]]()
    files = [(Path(file["path"]), Choices(**file["choices"])) for file in job["files"]]
    new_day = ", ".join(path.name for path, choices in files if choices.role == "posts")
    for path, choices in files:
        day = new_day if choices.day == "new" else choices.day
        given.setdefault(choices.role, []).append(DescribedFile(path, choices.read_options(), choices.random, day))
    with Store(folder).posts() as store:
        last, sources = store.last_run(adapting=True), store.sources()
    figures = last.figures if last else {}
    adapt(
        given["posts"],
        [{"text": source.texts, "is_misinfo": source.labels.tolist()} for source in sources],
        given.get("labels"),
        folder,
        hints=given.get("hints"),
        fact_checks=given.get("fact_checks"),
        withdraw=job["withdraw"],
        budget=figures.get("budget"),
        max_posts=figures.get("max_posts"),
        **_last_settings(job),
    )


def _write_prompts(job: Job) -> None:
    from infodemic.app.intake.chatbot import Chatbot
    from infodemic.asking.choosing import Chooser
    from infodemic.detect.methods.fast.settings import FastSettings
    from infodemic.store.run_folder import open_run

    with open_run(folder := Path(job["folder"])).snapshot() as snapshot:
        pool = snapshot.store.pool(snapshot.run.target)
        labelled, stored = snapshot.tally.labelled(pool), snapshot.store.hints(pool.keys)
    prompts = Chatbot(Uploads(folder)).prompts()
    hints, chooser = prompts.asked() | stored, Chooser(pool.texts, labelled, FastSettings(**_last_settings(job)))
    if not (chosen := chooser.choose(hints, job["count"], job["count"])):
        raise InputError("Every post of the last run has a label, a hint or a prompt already.")
    prompts.add(chosen, hints)


def _last_settings(job: Job) -> dict[str, Any]:
    """Return the settings of the default method that keep a folder's runs alike."""
    from infodemic.detect import bundle
    from infodemic.detect.methods import DEFAULT
    from infodemic.detect.methods.fast.settings import FastSettings
    from infodemic.encoders.defaults import ENGLISH_ENCODER
    from infodemic.store.run_folder import Store

    folder, own = Path(job["folder"]), {"device": job["device"]}
    with Store(folder).posts() as store:
        last, stored = store.last_run(adapting=True), store.settings()
    if not last or last.method != DEFAULT:
        return own
    model = bundle.locate(folder)
    manifest, defaults = bundle.read_manifest(model), FastSettings().model_dump(mode="json")
    if (name := manifest.card.encoder or ENGLISH_ENCODER).startswith("local:"):
        # The folder has the only copy that is known of, and the run replaces that one.
        copy = Uploads(folder).scratch("encoder") / Path(name.removeprefix("local:")).name
        own["encoder"] = str(shutil.copytree(model / "encoder", copy, dirs_exist_ok=True))
    elif name != ENGLISH_ENCODER:  # otherwise posts in a new language may still call for another
        own["encoder"] = name
    return {name: value for name, value in stored.items() if value != defaults.get(name, value)} | own


if __name__ == "__main__":
    main()
