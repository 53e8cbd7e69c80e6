"""The page, from the stored rows."""

from collections.abc import Iterator
from math import ceil
from pathlib import Path

from infodemic.bench.context import Context
from infodemic.bench.speed.materials import LABELS
from infodemic.bench.speed.scoring import KINDS, PEER, PIPELINE
from infodemic.bench.store import Row
from infodemic.bench.tables import figure, select, table, write_page

_DAILY_POSTS, _PEAK_FACTOR = 500_000_000, 3
_RECIPES = {
    "ours": "this loop",
    "grouped": "Transformers Trainer, grouped by length",
    "dynamic": "Transformers Trainer, dynamic padding",
    "padded": "the CANMD authors' recipe: fp32, padded to 512",
}


def write(context: Context, rows: list[Row]) -> Path:
    races = select(rows, experiment="race")
    write_page(
        path := context.out / "speed.md",
        "# Speed and scale",
        f"""Made by `infodemic bench speed --data-dir DATA --out FOLDER`, from the rows in `speed.json`. Each timing is
one run, so trust the ratios more than the seconds. The posts are all different: each joins the first half of one of
Constraint's posts to the second half of another. The embedding cache starts empty. Detectors are the default method's,
with {LABELS} random labels and seed 0.""",
        *(part for row in races for part in _race(row)),
        *_exports(select(rows, experiment="exports")),
        *_streaming(select(rows, experiment="streaming")),
        *_desk(select(rows, experiment="desk")),
        *_training(select(rows, experiment="training"), select(rows, experiment="training_accuracy")),
        *(part for row in races for part in _daily(row)),
    )
    return path


def _steady(run: Row) -> float:
    return run["posts"] / max(run["seconds"] - run["start_up"], 1e-3)


def _race(row: Row) -> Iterator[str]:
    (peer,) = select(row["runs"], path=PEER)
    names = {PIPELINE: f"Transformers pipeline, {row['large_encoder']}"}

    def line(run: Row) -> list[object]:
        # On more posts the peer's start-up would count for less, so its time is worked out for as many.
        ratio = (peer["start_up"] + run["posts"] / _steady(peer)) / run["seconds"]
        lasting = run["seconds"] > 1.5 * run["start_up"]
        return [
            names.get(run["path"], run["path"]),
            f"{run['posts']:,}",
            f"{run['seconds']:.1f}",
            f"{ratio:,.{2 if ratio < 10 else 0}f}",
            f"{run['start_up']:.1f}",
            f"{_steady(run):,.0f}" if lasting else "",
            f"{run['megabytes']:,}",
        ]

    yield "## Scoring"
    yield f"""The whole process, from a CSV file to a CSV file, with {row["encoder"]}. Hardware: {row["hardware"]}.
The ratio is {PEER}' time over this one's. For another number of posts than {peer["posts"]:,}, its time is worked out
from its start-up and its speed after that. The peers run at their defaults."""
    header = ["path", "posts", "seconds", "ratio", "start-up, s", "posts a second after it", "peak MB"]
    yield table(header, map(line, row["runs"]))


def _exports(rows: list[Row]) -> Iterator[str]:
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


def _streaming(rows: list[Row]) -> Iterator[str]:
    def line(row: Row) -> list[str]:
        small, large = row["runs"]
        return [
            f"{row['kind']}, {row['suffix']}",
            f"{small['posts']:,} → {large['posts']:,}",
            f"{small['seconds']:.1f} → {large['seconds']:.1f}",
            f"{small['megabytes']:,} → {large['megabytes']:,} ({large['megabytes'] / small['megabytes'] - 1:+.0%})",
            row["hardware"],
        ]

    yield "## `score` on ten times the posts"
    yield table(["detector and format", "posts", "seconds", "peak MB", "hardware"], map(line, rows))


def _desk(rows: list[Row]) -> Iterator[str]:
    yield "## `adapt`, `audit` and `review` on large files"
    yield """`adapt` has no source and no labels. `review` is timed until its page is ready, after that `adapt`. `audit`
reads the same posts with labels, and uses no encoder."""
    yield table(
        ["command", "encoder", "posts", "seconds", "peak MB", "hardware"],
        [
            [name, encoder, f"{posts:,}", f"{run['seconds']:.0f}", f"{run['megabytes']:,}", hardware]
            for name, encoder, posts, hardware, run in sorted(
                (run["command"], row["encoder"] * (run["command"] != "audit"), row["posts"], row["hardware"], run)
                for row in rows
                for run in row["runs"]
            )
        ],
    )


def _training(speeds: list[Row], accuracies: list[Row]) -> Iterator[str]:
    yield "## Training"
    for row in speeds:
        yield f"""{row["encoder"]} on Constraint, in batches of 24. Hardware: {row["hardware"]}. Each recipe is timed
on {row["steps"]} batches, whose sizes stand for those of its own epoch; the padded one on a single batch, in six
parts. The Trainer has bf16 wherever this loop has."""
        lines = [[name, f"{row[key]:.2f}", f"{row['ours'] / row[key]:.2f}"] for key, name in _RECIPES.items()]
        yield table(["recipe", "examples a second", "this loop is faster by"], lines)
    for row in accuracies:
        ours, peer = (figure([{"x": value} for value in row[key]], "x") for key in ("ours", "dynamic"))
        yield f"""After one epoch of {row["encoder"]} on {row["posts"]:,} labelled posts of Constraint
({row["seeds"]} seeds, a rate falling from {row["rate"]:g}), balanced accuracy on its validation file is {ours} with
this loop and {peer} with the Trainer."""


def _daily(row: Row) -> Iterator[str]:
    needed = _DAILY_POSTS / 86_400
    speeds = {run["path"]: _steady(run) for run in row["runs"] if run["path"] in KINDS}
    yield "## 500 million posts a day, on paper"
    yield f"""That is {needed:,.0f} posts a second. The table divides it by the speeds above, for machines like this
one, and allows for a peak of {_PEAK_FACTOR} times the mean. Files are scored independently (`score --engine ray`), so
machines should add up until the storage is the limit: at 200 bytes a post, a day is 100 GB in and as much out. Nothing
this large has been run."""
    yield table(
        ["path", "machines at the mean rate", "at the peak"],
        [[path, *(f"{ceil(k * needed / speed):,}" for k in (1, _PEAK_FACTOR))] for path, speed in speeds.items()],
    )
