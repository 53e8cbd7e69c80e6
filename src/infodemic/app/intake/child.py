"""Slow work in a process of its own, so that it never holds up an answer and can be stopped at any moment."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_DIED = {"text": "The work stopped without a word, perhaps for lack of memory. Nothing was lost.", "asks": []}


class Child:
    """`state` gathers what `jobs.py` reports: its `stage` and `share`, then its `notes`, `result` and any `refusal`."""

    def __init__(self, job: dict[str, Any], on_end: Callable[["Child"], None]) -> None:
        self.job, self.state, self.is_cancelled = job, dict[str, Any](), False
        self._started = time.monotonic()
        # -P keeps the working folder's files from being imported. In its own session, Ctrl-C does not reach it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "infodemic.app.intake.jobs", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        threading.Thread(target=self._follow, args=[on_end], daemon=True).start()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def cancel(self) -> None:
        """A run counts only once its transaction ends, so killing it leaves the last one whole."""
        self.is_cancelled = True
        self._process.kill()

    def _follow(self, on_end: Callable[["Child"], None]) -> None:
        with self._process as process:
            assert process.stdin and process.stdout
            with suppress(OSError), process.stdin:
                process.stdin.write(json.dumps(self.job).encode())
            for line in process.stdout:
                if line.endswith(b"\n"):
                    self.state = self.state | json.loads(line)
        if "result" not in self.state and not self.is_cancelled:
            self.state = self.state | {"refusal": _DIED}
        on_end(self)
