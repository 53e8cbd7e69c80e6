"""The page, from the stored rows."""

from collections.abc import Iterator
from math import ceil
from pathlib import Path

import numpy as np

from benchmarks.context import Context
from benchmarks.speed import full_page
from benchmarks.speed.accuracy import KINDS, LAYERS, PRECISIONS, WINDOWS
from benchmarks.speed.materials import LABELS
from benchmarks.speed.meter import COSTS, costs_of
from benchmarks.speed.scoring import PEER
from benchmarks.store import Row
from benchmarks.tables import machines, select, table, write_page

_DAILY_POSTS, _PEAK_FACTOR = 500_000_000, 3
_BUDGETS = ("no labels", f"{LABELS} labels")


def write(context: Context, rows: list[Row]) -> Path:
    sections = [
        (_scoring, ["race"]),
        (_on_tweets, ["race_on_tweets"]),
        (_adapting, ["adapting", "articles"]),
        (_precision, ["precision"]),
        (_layers, ["layers"]),
        (_windows, ["windows"]),
        (full_page.exports, ["exports"]),
        (full_page.streaming, ["streaming"]),
        (full_page.desk, ["desk"]),
        (full_page.training, ["training", "training_accuracy"]),
        (_daily, ["race"]),
    ]
    parts: list[str] = []
    for section, experiments in sections:
        if own := [row for row in rows if row["experiment"] in experiments]:
            parts += section(own)
    write_page(
        path := context.out / "speed.md",
        "# Speed and scale",
        f"""Made by `python -m benchmarks speed --data-dir DATA --out FOLDER --profile {context.profile}`, from the
rows in `speed.json`. The profile `paper` adds the exports' accuracy, the largest files and training.
Each long timing is one
run, so trust the ratios more than the seconds. The posts are all different: each joins the first half of one of
Constraint's posts to the second half of another. Detectors are the default method's, with {LABELS} random labels and
seed 0. Hardware: {machines(rows)}.""",
        *parts,
    )
    return path


def _timings(race: Row, path: str) -> tuple[float, float]:
    """Return a path's seconds for one post, and its posts a second after that."""
    one, many = select(race["runs"], path=path)
    return one["seconds"], (many["posts"] - 1) / max(many["seconds"] - one["seconds"], 1e-3)


def _scoring(rows: list[Row]) -> Iterator[str]:
    (race,) = rows
    peer_start, peer_speed = _timings(race, PEER)

    def line(run: Row) -> list[str]:
        ratio = (peer_start + (run["posts"] - 1) / peer_speed) / run["seconds"]
        steady = f"{_timings(race, run['path'])[1]:,.0f}" if run["posts"] > 1 else ""
        return [run["path"], f"{run['posts']:,}", f"{ratio:,.{1 if ratio < 100 else 0}f}", steady, *costs_of(run)]

    yield "## Scoring"
    yield f"""The whole process, from a CSV file to a CSV file, with {race["encoder"]} and no cache. The ratio is the
time of {PEER}, at its defaults, over this one's. Past {race["posts"]:,} posts its time is worked out from its start-up
and its speed after that. The time for one post is the median of three."""
    yield table(["path", "posts", "ratio", "posts a second after start-up", *COSTS], map(line, race["runs"]))


def _on_tweets(rows: list[Row]) -> Iterator[str]:
    (race,) = rows
    yield f"""The same on the {race["posts"]:,} real tweets of Constraint that are not in its training split. Fewer
lie near the threshold, since a made-up post may be half true and half false."""
    theirs = race["runs"][0]["seconds"]
    lines = [[run["path"], f"{theirs / run['seconds']:.1f}", *costs_of(run)] for run in race["runs"]]
    yield table(["path", "ratio", *COSTS], lines)


def _adapting(rows: list[Row]) -> Iterator[str]:
    lines = []
    for row in select(rows, experiment="adapting"):
        first, again = row["runs"]
        lines.append([f"{row['posts']:,} posts and {LABELS} labels, empty cache", row["encoder"], *costs_of(first)])
        lines.append([f"the same again, with {LABELS} new labels", row["encoder"], *costs_of(again)])
    for row in select(rows, experiment="articles"):
        lines.append(
            [f"GettingReal's {row['posts']} longest articles, empty cache", row["encoder"], *costs_of(row["run"])]
        )
    yield "## Adapting"
    yield "The whole process of `adapt`, with its queue and report."
    yield table(["work", "encoder", *COSTS], lines)


def _measured_on(row: Row) -> str:
    return f"""Balanced accuracy with {row["encoder"]} on a sample of {row["posts"]:,} texts, less those whose labels
were given. With no labels the cut is even (`--prevalence 0.5`), and with labels a figure is the mean of {row["draws"]}
draws."""


def _precision(rows: list[Row]) -> Iterator[str]:
    found = {row["corpus"]: np.array([row[name] for name in PRECISIONS]) for row in rows}
    found["mean"] = np.mean(list(found.values()), axis=0)
    yield "## What 8 bits lose"
    yield f"{_measured_on(rows[0])} In brackets is the difference from `--precision fp32`."
    lines = [
        [corpus, *(f"{ours:.3f} ({ours - exact:+.3f})" for ours, exact in both.T)] for corpus, both in found.items()
    ]
    yield table(["corpus", *_BUDGETS], lines)


def _layers(rows: list[Row]) -> Iterator[str]:
    yield "## What fewer layers lose"
    yield f"""{_measured_on(rows[0])} It is the mean over {", ".join(row["corpus"] for row in rows)}.
An encoder's time is in proportion to its layers, and with none it is a static embedding. The layers are cut off and not
distilled, and a cut encoder learns its built-in score from fewer examples, as any other encoder does."""
    means = {kept: np.mean([row[kept] for row in rows], axis=0) for kept in ("all", *map(str, LAYERS))}
    yield table(["layers", *_BUDGETS], [[kept, *(f"{x:.3f}" for x in own)] for kept, own in means.items()])


def _windows(rows: list[Row]) -> Iterator[str]:
    (row,) = rows
    yield "## What more windows earn"
    yield f"{_measured_on(row)} The texts are articles from {row['corpus']}, and a window is 256 tokens."
    yield table(["`--max-windows`", *_BUDGETS], [[most, *(f"{x:.3f}" for x in row[str(most)])] for most in WINDOWS])


def _daily(rows: list[Row]) -> Iterator[str]:
    needed = _DAILY_POSTS / 86_400
    speeds = {path: _timings(rows[0], path)[1] for path in KINDS}
    yield "## 500 million posts a day, on paper"
    yield f"""That is {needed:,.0f} posts a second. The table divides it by the speeds above, for machines like this
one, and allows for a peak of {_PEAK_FACTOR} times the mean. Files are scored independently (`score --engine ray`), so
machines should add up until the storage is the limit: at 200 bytes a post, a day is 100 GB in and as much out. Nothing
this large has been run."""
    yield table(
        ["path", "machines at the mean rate", "at the peak"],
        [[path, *(f"{ceil(k * needed / speed):,}" for k in (1, _PEAK_FACTOR))] for path, speed in speeds.items()],
    )
