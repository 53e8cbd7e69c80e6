"""The files, each with its labels, fact-checks, workspace and student."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.context import Context
from benchmarks.scale import materials
from benchmarks.speed.materials import environment_of
from benchmarks.speed.meter import measure
from infodemic.files import whole_folder

FEW, MANY, MOST = 200, 20_000, 1_000_000
LABELS, CHECKS = 100, 20
MESSAGES = "whatsapp/messages.csv"


def _tweets(context: Context, count: int) -> pl.DataFrame:
    """Real tweets. Past their number they come again, under other ids and authors."""
    real = materials.read(context, materials.EVENTS).select("text", "date", is_misinfo=pl.col("label") != "real")
    real, rng = real.unique("text", maintain_order=True) if count <= FEW else real, np.random.default_rng(0)
    rows = real[np.resize(rng.permutation(len(real)), count)]
    authors = pl.format("account{}", pl.lit(pl.Series(rng.integers(1 + count // 5, size=count))))
    return rows.with_row_index("id", 10**6).with_columns(author=authors)


def _different(context: Context, count: int) -> pl.DataFrame:
    """Their labels only give the commands that need some something to read: whether a post has a hashtag."""
    return materials.day_of(context, count, 0).drop("planted").with_columns(is_misinfo=pl.col("text").str.contains("#"))


def _messages(context: Context, count: int) -> pl.DataFrame:
    return materials.read(context, MESSAGES).head(count)


KINDS: dict[str, Callable[[Context, int], pl.DataFrame]] = {
    "real": _tweets,
    "different": _different,
    "messages": _messages,
}


def prepared(context: Context, kind: str, count: int) -> Path:
    """A folder with the files that the doors name, and the embedding cache that `adapt` left."""

    def make(folder: Path) -> None:
        posts = KINDS[kind](context, count)
        some = posts.unique("text", maintain_order=True).head(LABELS)
        with whole_folder(folder) as draft:
            posts.drop("is_misinfo").write_csv(draft / "posts.csv")
            posts.write_csv(draft / "labelled.csv")
            some.select("text", "is_misinfo").write_csv(draft / "labels.csv")
            some.select(claim="text").head(CHECKS).write_csv(draft / "checks.csv")
            command, encoder = ["-m", "infodemic"], ["--encoder", context.encoder] if context.encoder else []
            environment = environment_of(draft / "cache")
            measure([*command, "adapt", "--target", draft / "posts.csv", "--out", draft / "run", *encoder], environment)
            export = ["export", draft / "run", "--kind", "student", "--least-agreement", 0, "--out", draft / "student"]
            measure([*command, *export], environment)

    return context.shared(["doors", kind, count, context.encoder], make)
