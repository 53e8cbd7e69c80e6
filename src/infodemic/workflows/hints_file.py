"""The file that `ask` writes, which is also its record of what has been asked."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import filelock

from infodemic.asking.prompt import Answer
from infodemic.errors import InputError, listing
from infodemic.records.cells import as_text
from infodemic.records.table import Table
from infodemic.sources.files.writing import write_table
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.text.cleaning import text_key

_COLUMNS = ("text", "hint", "reason", "status", "model")


class HintsFile:
    """Rows that are there already stay, with any edit or column that a person has added."""

    def __init__(self, path: Path, model: str) -> None:
        self._path, self._model = path, model
        table = _earlier_rows(path) if path.exists() and path.stat().st_size else Table([], [])
        self._from_spreadsheet = table.from_spreadsheet
        self._rows = [dict(zip(table.names, row, strict=True)) for row in table.rows()]
        if others := {as_text(row["model"]) for row in self._rows} - {model, ""}:
            raise InputError(f"{path} holds the answers of {listing(sorted(others))}. Give {model!r} another --out.")

    def asked(self) -> set[str]:
        """The keys of the posts that have a row."""
        return {text_key(as_text(row["text"])) for row in self._rows}

    def statuses(self) -> Counter[str]:
        return Counter(as_text(row["status"]) for row in self._rows)

    def add(self, post_id: str | None, text: str, answer: Answer) -> None:
        """Save at once, since an answer may have cost money."""
        cells = (text, answer.hint, answer.reason, answer.status, self._model)
        self._rows.append(({} if post_id is None else {"id": post_id}) | dict(zip(_COLUMNS, cells, strict=True)))
        write_table(replace(Table.from_records(self._rows), from_spreadsheet=self._from_spreadsheet), self._path)


@contextmanager
def held_hints_file(path: Path, model: str) -> Iterator[HintsFile]:
    """A second run would pay for the same posts, and each would write over the other's answers."""
    real = path.resolve()
    try:
        held = filelock.FileLock(real.with_name(f".{real.name}.lock"), blocking=False).acquire()
    except filelock.Timeout:
        raise InputError(f"Another `ask` is writing {path}. Wait for it to end, or choose another --out.") from None
    with held:
        yield HintsFile(path, model)


def _earlier_rows(path: Path) -> Table:
    table, _ = Reader(ReadOptions()).table(path, str(path))
    if not set(_COLUMNS) <= set(table.names) or len(set(table.names)) < len(table.names):
        raise InputError(
            f"{path}: expected a new file, or one that `ask` wrote, but its columns are {listing(table.names)}. "
            "Choose another --out."
        )
    return table
