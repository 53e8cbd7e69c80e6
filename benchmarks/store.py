"""A benchmark's rows: one JSON file, filled cell by cell, so that a stopped run resumes."""

import importlib.util
import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock

from benchmarks.machine import hardware
from infodemic.errors import CollapseError, InputError
from infodemic.extras import install_command
from infodemic.files import whole_file
from infodemic.records.labelled import content_checksum

log = logging.getLogger(__name__)

Row = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    key: Row
    """Everything that the result depends on."""
    run: Callable[[], Row]
    needs: str | None = None
    """A package of the `bench` extra."""


class Store:
    def __init__(self, path: Path, work: Path) -> None:
        self.path = path
        self._locks = work / "locks"

    def rows(self) -> list[Row]:
        try:
            return json.loads(self.path.read_bytes()) if self.path.exists() else []
        except ValueError:
            raise InputError(f"{self.path} is not a benchmark's rows. Delete it, or change --out.") from None

    def results(self, cells: list[Cell]) -> list[Row]:
        """Return the stored rows of these cells, each as one flat record."""
        stored = {content_checksum(row["cell"]): row for row in self.rows()}
        found = (stored.get(content_checksum(cell.key)) for cell in cells)
        return [row["cell"] | row["result"] | {"hardware": row["hardware"]} for row in found if row]

    def fill(self, cells: list[Cell]) -> None:
        """Run the cells that have no row. Several processes may share the work."""
        self._locks.mkdir(parents=True, exist_ok=True)
        absent = {cell.needs for cell in cells if cell.needs and not importlib.util.find_spec(cell.needs)}
        for package in absent:
            log.warning("Leaving out %s. To add it, run %s.", package, install_command("bench"))
        cells = [cell for cell in cells if cell.needs not in absent]
        for number, cell in enumerate(cells, 1):
            claim = filelock.FileLock(self._locks / content_checksum(cell.key)[:16], blocking=False)
            with suppress(filelock.Timeout), claim:
                if not self.results([cell]):
                    log.info(
                        "Cell %d of %d: %s", number, len(cells), ", ".join(f"{k} {v}" for k, v in cell.key.items())
                    )
                    started = time.perf_counter()
                    try:
                        result = cell.run()
                    except CollapseError:  # a result too, and the rest of the grid must go on
                        result = {"collapsed": True}
                    self._add(cell, {"seconds": time.perf_counter() - started} | result)

    def _add(self, cell: Cell, result: Row) -> None:
        rounded = {key: round(value, 4) if isinstance(value, float) else value for key, value in result.items()}
        with filelock.FileLock(self._locks / "rows"), whole_file(self.path) as draft:
            rows = [*self.rows(), {"cell": cell.key, "result": rounded, "hardware": hardware()}]
            draft.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n", encoding="utf-8")
