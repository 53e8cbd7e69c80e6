"""The cells that time whole commands."""

from pathlib import Path

import polars as pl

from benchmarks.context import Context
from benchmarks.speed import peer
from benchmarks.speed.materials import LABELS, articles_file, cold, detector, labels_file, posts_file, tweets_file
from benchmarks.speed.meter import measure
from benchmarks.store import Row

PEER = "sentence-transformers"
_REPEATS = 3


def race(context: Context, encoder: str, posts: int, many: int) -> Row:
    """Every path in one run. A short timing is the median of three."""

    def timed(path: str, count: int) -> Row:
        return {"posts": count} | _timed(context, encoder, path, posts_file(context, count))

    runs = []
    for path, count in ((PEER, posts), ("default", posts), ("cascade", posts), ("student", many)):
        short = sorted((timed(path, 1) for _ in range(_REPEATS)), key=lambda run: run["seconds"])
        runs += [short[_REPEATS // 2], timed(path, count)]
    return {"runs": runs}


def race_on_tweets(context: Context, encoder: str) -> Row:
    """A made-up post may join a true half to a false one. It then lies near the threshold, and a cascade reads it."""
    file = tweets_file(context)
    runs = [_timed(context, encoder, path, file) for path in (PEER, "default", "cascade")]
    return {"posts": len(pl.read_csv(file)), "runs": runs}


def _timed(context: Context, encoder: str, path: str, file: Path) -> Row:
    if path == PEER:
        command = ["-P", peer.__file__, encoder, file]
    else:
        command = ["-m", "infodemic", "score", detector(context, encoder, path), file, "--out"]
    with cold(context) as (folder, environment):
        return {"path": path} | measure([*command, folder / "scored.csv"], environment)


def adapting(context: Context, encoder: str, posts: int) -> Row:
    """`adapt` from an empty cache, and again into the same folder with twice the labels."""
    with cold(context) as (folder, environment):
        command = _adapt(posts_file(context, posts), encoder, folder)
        first, again = (labels_file(context, posts, count) for count in (LABELS, 2 * LABELS))
        return {"runs": [measure([*command, "--labels", labels], environment) for labels in (first, again)]}


def articles(context: Context, encoder: str, posts: int) -> Row:
    with cold(context) as (folder, environment):
        return {"run": measure(_adapt(articles_file(context, posts), encoder, folder), environment)}


def _adapt(target: Path, encoder: str, folder: Path) -> list[object]:
    return ["-m", "infodemic", "adapt", "--target", target, "--encoder", encoder, "--out", folder / "run"]


def streaming(context: Context, encoder: str, kind: str, suffix: str, counts: list[int]) -> Row:
    runs = []
    for count in counts:
        command = ["-m", "infodemic", "score", detector(context, encoder, kind), posts_file(context, count, suffix)]
        with cold(context) as (folder, environment):
            runs.append({"posts": count} | measure([*command, "--out", folder / f"scored{suffix}"], environment))
    return {"runs": runs}


def desk(context: Context, encoder: str, posts: int, commands: list[str]) -> Row:
    """`adapt` from a cold cache, `audit` of the same posts with labels, and `review` until its page is ready."""
    runs = []
    with cold(context) as (folder, environment):
        for name in commands:
            arguments: list[object] = [folder / "run", "--port", 0, "--no-browser"]
            if name == "adapt":
                arguments = ["--target", posts_file(context, posts), "--encoder", encoder, "--out", folder / "run"]
            elif name == "audit":
                arguments = [posts_file(context, posts, labelled=True), "--json"]
            until = "Review at" if name == "review" else ""
            runs.append({"command": name} | measure(["-m", "infodemic", name, *arguments], environment, until))
    return {"runs": runs}
