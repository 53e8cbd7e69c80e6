"""Running the command in a real process that is killed, interrupted or short of room."""

import multiprocessing
import os
import resource
import shutil
import signal
import sqlite3
import sys
from contextlib import contextmanager

import pytest

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "infodemic.cli.main",
        "infodemic.public",
        "infodemic.detect.methods.finetune.training.supervised",
        "infodemic.report.rendering",
        "transformers.models.bert.modeling_bert",
    ]
)
_CHANGES = {"os.rename", "os.remove", "os.mkdir", "shutil.rmtree"}
_WRITING = ("CREATE", "ALTER", "DROP", "INSERT", "REPLACE", "DELETE", "PRAGMA journal", "PRAGMA user")


def attempt(arguments, folder, signal_at=None, number=signal.SIGKILL, file_bytes=None, more_memory=None):
    """Return the exit code and the notes. `signal_at` counts the command's changes to files under `folder`."""
    notes = folder.parent / "notes.txt"
    process = _CONTEXT.Process(
        target=_run,
        args=(
            list(map(str, arguments)),
            dict(os.environ),
            str(folder),
            notes,
            signal_at,
            number,
            file_bytes,
            more_memory,
        ),
    )
    process.start()
    process.join()
    return process.exitcode, notes.read_text()


def _run(arguments, environment, folder, notes, signal_at, number, file_bytes, more_memory):
    import psutil

    from infodemic.cli.main import main

    changes = 0

    def count(event, details):
        nonlocal changes
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in _CHANGES) and str(details[0]).startswith(folder):
            changes += 1
            if changes == signal_at:
                os.kill(os.getpid(), number)

    os.environ.update(environment)
    sys.stderr = notes.open("w", buffering=1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.addaudithook(count)
    if file_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    if more_memory:
        most = psutil.Process().memory_info().data + more_memory
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    main(arguments)


@contextmanager
def copied_at_each_step(folder, copies):
    """Yield a list that fills with copies of `folder` as a kill would leave it: before each move and SQL statement."""
    made, connect = [], sqlite3.connect

    def copy():
        made.append(shutil.copytree(folder, copies / str(len(made))))

    def after_a_copy(change):
        def call(path, *more, **options):
            if str(path).startswith(str(folder)):
                copy()
            return change(path, *more, **options)

        return call

    def traced(path, **options):
        database, last = connect(path, **options), [""]

        def trace(statement):
            if statement.startswith(_WRITING) and statement[:20] != last[0]:  # the first of many rows stands for all
                last[0] = statement[:20]
                copy()

        if str(path).startswith(str(folder)):
            database.set_trace_callback(trace)
        return database

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", traced)
        for name in ("rename", "replace", "rmdir", "unlink"):
            patch.setattr(os, name, after_a_copy(getattr(os, name)))
        yield made
