"""From stored rows to Markdown."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.store import Row
from infodemic.files import whole_file


def select(rows: list[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(row.get(key) == value for key, value in wanted.items())]


def values(rows: list[Row], field: str) -> list[float]:
    return [row[field] for row in rows if row.get(field) is not None]


def figure(rows: list[Row], field: str, digits: int = 3, scale: float = 1, spread: bool = True) -> str:
    """The mean, with the standard deviation where there are several runs."""
    found = np.array(values(rows, field)) * scale
    if not len(found):
        return "collapsed" if values(rows, "collapsed") else "n/a" if rows else "not run"
    lost = f" ({len(values(rows, 'collapsed'))} collapsed)" if values(rows, "collapsed") else ""
    return (
        f"{found.mean():.{digits}f}"
        + (f" ± {found.std(ddof=1):.{digits}f}" if spread and len(found) > 1 else "")
        + lost
    )


def table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in [header, ["---"] * len(header), *lines])


def machines(rows: list[Row]) -> str:
    return "; ".join(sorted({row["hardware"] for row in rows})) or "none yet"


def write_page(path: Path, *parts: str) -> None:
    with whole_file(path) as draft:
        draft.write_text("\n\n".join(part.strip() for part in parts if part) + "\n", encoding="utf-8")


def encoders(rows: list[Row]) -> str:
    return ", ".join(sorted({row["encoder"] for row in rows})) or "none yet"
