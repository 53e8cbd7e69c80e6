"""The page, from the stored rows."""

from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.context import Context
from benchmarks.doors.calls import DOORS
from benchmarks.doors.files import CHECKS, LABELS
from benchmarks.doors.protocol import inputs
from benchmarks.store import Row
from benchmarks.tables import machines, select, table, write_page


def write(context: Context, rows: list[Row]) -> Path:
    def by_file(title: str, names: Iterable[str], cell: Callable[[str, str], str]) -> str:
        return table([title, *inputs()], [[name, *(cell(name, file) for file in inputs())] for name in names])

    def cost(door: str, file: str) -> str:
        runs = select(rows, door=door, file=file)
        return "".join(f"{run['seconds']:.1f} ({run['megabytes'] / 1024:.1f})" for run in runs)

    pages = {row["file"]: row["pages"] for row in rows if row.get("pages")}
    titles = dict.fromkeys(title for seen in pages.values() for title in seen)
    write_page(
        path := context.out / "doors.md",
        "# Every door, on small and large files",
        f"""Made by `python -m benchmarks doors --data-dir DATA --out FOLDER`, from the rows in `doors.json`.
Hardware: {machines(rows)}. The clock also counts other work on the machine.

The tweets are MediaEval's, retweets included, and "with copies" repeats them under other ids and authors. The long
messages are the Portuguese WhatsApp file. Those files get the multilingual encoder. "Different" posts are made up as in
[the benchmark of scale](scale.md), and get the English one.

Each figure is one run of a whole process: its seconds, and in brackets its peak GB. The embedding cache is as the first
`adapt` left it, so a figure is mostly the door's own work, but `score` uses no cache. There are {LABELS} labels and
{CHECKS} fact-checks. The service and the desk are called within their process, with no network or browser. On a million
different posts, the doors that give every post to the encoder are not run, and the first `adapt` is timed
with scale. Nor is `triage` run on a million.""",
        by_file("door", DOORS, cost),
        "## The desk's pages",
        "Seconds, in this order, from a desk that has just started.",
        by_file("page", titles, lambda title, file: f"{pages[file][title]:.2f}" if file in pages else ""),
    )
    return path
