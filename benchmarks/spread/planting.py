"""Rings and innocent audiences, to add to shares with the columns `account`, `time`, and `text` or `object`."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from infodemic.text.words import wording

_LEAST_WORDS = 10


@dataclass(frozen=True)
class Habit:
    things: int
    turnout: float
    """The chance that a member shares any one of them."""
    seconds: int
    """The members' shares of a thing are spread evenly over this long."""


def with_ring(shares: pl.DataFrame, size: int, habit: Habit, rng: np.random.Generator) -> tuple[pl.DataFrame, set[str]]:
    """Half of the members are accounts of the file, which keep their own posts. The things are the file's too."""
    old = rng.choice(shares["account"].unique().sort().to_numpy(), size // 2, replace=False).tolist()
    members = [*old, *(f"ring{i}" for i in range(size - len(old)))]
    column = "text" if "text" in shares.columns else "object"
    things = shares[column].unique().sort().to_list()
    if column == "text":
        things = [words for words in map(wording, things) if len(set(words.split())) >= _LEAST_WORDS]
    rows = []
    for thing in rng.choice(len(things), habit.things, replace=False):
        start = shares["time"][int(rng.integers(len(shares)))]
        for member in members:
            if rng.random() < habit.turnout:
                shared = _reworded(things[thing], things, rng) if column == "text" else things[thing]
                rows.append({"account": member, "time": start + int(rng.integers(habit.seconds)), column: shared})
    return pl.concat([shares, pl.DataFrame(rows).select(shares.columns)]), set(members)


def _reworded(text: str, texts: list[str], rng: np.random.Generator) -> str:
    """Change one word, and add one at the end."""
    words, others = text.split(), texts[rng.integers(len(texts))].split()
    words[rng.integers(len(words))] = rng.choice(others)
    return " ".join([*words, rng.choice(others)])


def shuffled(shares: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    return shares.with_columns(shares["account"].gather(rng.permutation(len(shares))))


def with_audience(
    shares: pl.DataFrame, size: int, delay: int, rng: np.random.Generator
) -> tuple[pl.DataFrame, set[str]]:
    """Each follower reposts a third of an outlet's 60 posts, on their own, `delay` seconds later on average."""
    starts = rng.choice(shares["time"].to_numpy(), 60)
    followers, posts = np.nonzero(rng.random((size, len(starts))) < 1 / 3)
    added = pl.DataFrame(
        {
            "account": [f"follower{i}" for i in followers],
            "time": starts[posts] + rng.exponential(delay, len(posts)).astype(int),
            "object": [f"outlet{i}" for i in posts],
        }
    )
    return pl.concat([shares, added.select(shares.columns)]), set(added["account"])


def made_up(rows: int, accounts: int, days: int, rng: np.random.Generator) -> pl.DataFrame:
    """Strangers, some far busier than others, who share objects, some far more popular, over the hours that follow."""
    objects = (rows // 10 * rng.random(rows) ** 3).astype(int)
    starts = 1_700_000_000 + rng.integers(days * 86_400, size=rows // 10)
    frame = {
        "account": (accounts * rng.random(rows) ** 2).astype(int),
        "time": starts[objects] + rng.exponential(3600, rows).astype(int),
        "object": objects,
    }
    return pl.DataFrame(frame).with_columns(pl.format("u{}", "account").alias("account"), pl.col("object").cast(str))
