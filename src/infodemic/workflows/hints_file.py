"""The file that `ask` writes, which is also its record of what has been asked."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import filelock

from infodemic.asking.replies import Answers
from infodemic.errors import InputError, listing
from infodemic.records.cells import as_text
from infodemic.records.hints import Hint
from infodemic.records.table import Table
from infodemic.sources.files.writing import write_table
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.text.repeats import post_key

_COLUMNS = ("text", "hint", "claim", "stance", "reason", "status", "model")
_NEEDED = set(_COLUMNS) - {"claim", "stance"}


class HintsFile:
    """Rows that are there already stay, with any edit or column that a person has added."""

    def __init__(self, path: Path, model: str) -> None:
        self.path, self._model = path, model
        table = _earlier_rows(path) if path.exists() and path.stat().st_size else Table([], [])
        self._from_spreadsheet = table.from_spreadsheet
        self._rows = [dict(zip(table.names, row, strict=True)) for row in table.rows()]
        if others := {as_text(row["model"]) for row in self._rows} - {model, ""}:
            raise InputError(f"{path} holds the answers of {listing(sorted(others))}. Give {model!r} another --out.")
        self.earlier = _earlier_hints(path) if self._rows else {}
        """A hint for each row that was there at first, which is empty if the post was asked about in vain."""

    def statuses(self) -> Counter[str]:
        return Counter(as_text(row["status"]) for row in self._rows)

    def add(self, answers: Answers, ids: Mapping[str, str]) -> None:
        """Save at once, since an answer may have cost money."""
        present = {post_key(as_text(row["text"])) for row in self._rows}
        for text, answer in answers.items():
            if post_key(text) not in present:
                hint = answer.hint
                cells = (text, hint.chance, hint.claim, hint.stance or "", answer.reason, answer.status, self._model)
                self._rows.append(({"id": ids.get(text, "")} if ids else {}) | dict(zip(_COLUMNS, cells, strict=True)))
        write_table(replace(Table.from_records(self._rows), from_spreadsheet=self._from_spreadsheet), self.path)


@contextmanager
def held(path: Path, option: str) -> Iterator[None]:
    """A second run would pay for the same posts, and each would write over the other's answers."""
    real = path.resolve()
    try:
        lock = filelock.FileLock(real.with_name(f".{real.name}.lock"), blocking=False).acquire()
    except filelock.Timeout:
        raise InputError(f"Another `ask` is writing {path}. Wait for it to end, or choose another {option}.") from None
    with lock:
        yield


def _earlier_rows(path: Path) -> Table:
    table, _ = Reader(ReadOptions()).table(path, str(path))
    if not set(table.names) >= _NEEDED or len(set(table.names)) < len(table.names):
        raise InputError(
            f"{path}: expected a new file, or one that `ask` wrote, but its columns are {listing(table.names)}. "
            "Choose another --out."
        )
    return table


def _earlier_hints(path: Path) -> dict[str, Hint]:
    rows = Reader(ReadOptions()).read(path, "hints")
    return {text: hint or Hint() for text, hint in zip(rows.texts, rows.hints or [], strict=True) if text}
