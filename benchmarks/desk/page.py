"""The page, from the stored rows."""

from pathlib import Path

from benchmarks.context import Context
from benchmarks.desk.protocol import ACCOUNTS, CHECKS, CLAIMS, DAYS, POSTS, REPEATS
from benchmarks.store import Row
from benchmarks.tables import machines, table, write_page


def write(context: Context, rows: list[Row]) -> Path:
    lines = []
    for row in rows:
        timed = row["requests"] | {"The first page after a start or a run, once": row["first"]}
        lines += [[name, f"{one['processor']:.3f}", f"{one['clock']:.3f}"] for name, one in timed.items()]
        busy = "{median:.3f}, at most {slowest:.3f}".format(**row["busy"])
        lines.append(["A claim, while the register is read again after edits", "", busy])
    write_page(
        path := context.out / "desk.md",
        "# The desk in a large workspace",
        f"""Made by `python -m benchmarks desk --out FOLDER`, from the rows in `desk.json`. Hardware: {machines(rows)}.

The workspace has {POSTS:,} made-up posts of {DAYS} days by {ACCOUNTS:,} accounts, {CLAIMS:,} planted claims that
hold three quarters of them, and {CHECKS} fact-checks. Each figure is the median of {REPEATS} requests to the server's
code, in one process, so it leaves out the network and the browser's drawing.
The clock also counts other work on the machine.""",
        table(["request", "processor, s", "clock, s"], lines),
    )
    return path
