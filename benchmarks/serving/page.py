"""The page, from the stored rows."""

from pathlib import Path

from benchmarks.context import Context
from benchmarks.serving.protocol import CLIENTS, POSTS
from benchmarks.store import Row
from benchmarks.tables import encoders, figure, machines, table, write_page

_COLUMNS = {
    "posts in a request": ("posts_in_request", 0),
    "batch, posts a second": ("batch_speed", 0),
    "service, posts a second": ("speed", 0),
    "ratio": ("ratio", 2),
    "median delay, s": ("median_delay", 2),
    "99th percentile, s": ("slow_delay", 2),
    "errors": ("errors", 0),
}


def write(context: Context, rows: list[Row]) -> Path:
    write_page(
        path := context.out / "serving.md",
        "# The service under load",
        f"""Made by `python -m benchmarks serving --data-dir DATA --out FOLDER`, from the rows in `serving.json`.
Encoder: {encoders(rows)}. Hardware: {machines(rows)}.

{POSTS:,} different posts of Constraint are scored by a `fast` detector in one batch, and then through `infodemic serve`
by {CLIENTS} clients on loopback, which share the cores with the server. Neither uses the embedding cache. An error is a
post that was refused, or whose score differs from the batch's by over 0.0001.""",
        table(list(_COLUMNS), [[figure([row], *column) for column in _COLUMNS.values()] for row in rows]),
    )
    return path
