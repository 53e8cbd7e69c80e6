"""The page's sections that only the `paper` profile has."""

from collections.abc import Iterator

from benchmarks.speed.accuracy import KINDS
from benchmarks.speed.meter import COSTS, costs_of
from benchmarks.store import Row
from benchmarks.tables import figure, select, table

_RECIPES = {
    "ours": "this loop",
    "grouped": "Transformers Trainer, grouped by length",
    "dynamic": "Transformers Trainer, dynamic padding",
    "padded": "the CANMD authors' recipe: fp32, padded to 512",
}


def exports(rows: list[Row]) -> Iterator[str]:
    yield "## What the exports lose"
    yield "Balanced accuracy on the test posts. Exports are fitted on the training split's posts, without labels."
    yield table(
        ["corpus", *KINDS],
        [
            [
                f"{row['corpus']}:{row['test']}",
                f"{row['default']:.3f}",
                *(f"{row[kind]:.3f} ({row[kind] - row['default']:+.3f})" for kind in KINDS[1:]),
            ]
            for row in rows
        ],
    )


def streaming(rows: list[Row]) -> Iterator[str]:
    def line(row: Row) -> list[str]:
        small, large = row["runs"]
        return [
            f"{row['kind']}, {row['suffix']}",
            f"{small['posts']:,} → {large['posts']:,}",
            f"{small['seconds']:.1f} → {large['seconds']:.1f}",
            f"{small['megabytes']:,} → {large['megabytes']:,} ({large['megabytes'] / small['megabytes'] - 1:+.0%})",
        ]

    yield "## `score` on ten times the posts"
    yield table(["detector and format", "posts", "seconds", "peak MB"], map(line, rows))


def desk(rows: list[Row]) -> Iterator[str]:
    yield "## `adapt`, `audit` and `review` on large files"
    yield """`adapt` has no source and no labels. `review` is timed until its page is ready, after that `adapt`. `audit`
reads the same posts with labels, and uses no encoder."""
    lines = [[run["command"], f"{row['posts']:,}", *costs_of(run)] for row in rows for run in row["runs"]]
    yield table(["command", "posts", *COSTS], lines)


def training(rows: list[Row]) -> Iterator[str]:
    yield "## Training"
    for row in select(rows, experiment="training"):
        yield f"""{row["encoder"]} on Constraint, in batches of 24. Each recipe is timed
on {row["steps"]} batches, whose sizes stand for those of its own epoch; the padded one on a single batch, in six
parts. The Trainer has the same precision as this loop."""
        lines = [[name, f"{row[key]:.2f}", f"{row['ours'] / row[key]:.2f}"] for key, name in _RECIPES.items()]
        yield table(["recipe", "examples a second", "this loop is faster by"], lines)
    for row in select(rows, experiment="training_accuracy"):
        ours, peer = (figure([{"x": value} for value in row[key]], "x") for key in ("ours", "dynamic"))
        yield f"""After one epoch of {row["encoder"]} on {row["posts"]:,} labelled posts of Constraint
({row["seeds"]} seeds, a rate falling from {row["rate"]:g}), balanced accuracy on its validation file is {ours} with
this loop and {peer} with the Trainer."""
