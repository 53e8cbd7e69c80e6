"""Each cell runs `spread` with its defaults, but for those that time `--min-shares`."""

import os
import subprocess
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

import infodemic
from benchmarks.context import Context
from benchmarks.speed.meter import measure
from benchmarks.spread.planting import Habit, made_up, shuffled, with_audience, with_ring
from benchmarks.store import Cell, Row
from infodemic.errors import InputError

FILES = {
    "Russian retweets": "coordination/russian_retweets.csv",
    "German shares": "coordination/german_shares.csv",
    "MediaEval": "mediaeval/posts.csv",
    "IRA tweets": "coordination/troll_tweets.csv",
}
HABITS = {
    "5 things in 45 s": Habit(5, 1, 45),
    "70% of 10 things in 90 s": Habit(10, 0.7, 90),
    "3 things in 45 s": Habit(3, 1, 45),
}
SIZES, DRAWS = (5, 15, 50), 3
AUDIENCES, DELAYS = (30, 300), (60, 120, 600, 3600)
ROWS, CROWD = 1_000_000, 100_000
RUSHES, MIN_SHARES = (60, 86_400), (None, 2, 1)
_REFUSED = 2


def cells(context: Context) -> list[Cell]:
    if context.data_dir is None:
        raise InputError(f"--data-dir: expected the folder that holds {', '.join(FILES.values())}.")
    grids: dict[Callable[..., Row], dict[str, Any]] = {
        _ring: {"file": FILES, "habit": HABITS, "size": SIZES, "draw": range(DRAWS)},
        _shuffle: {"file": FILES, "draw": range(DRAWS)},
        _audience: {"size": AUDIENCES, "delay": DELAYS, "draw": range(DRAWS)},
        _speed: {"rush": RUSHES, "min_shares": MIN_SHARES},
    }
    return [
        Cell({"part": run.__name__[1:]} | key, partial(run, context.data_dir, **key))
        for run, grid in grids.items()
        for key in (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    ]


@cache
def shares_of(folder: Path, file: str) -> pl.DataFrame:
    frame = pl.read_csv(folder / FILES[file]).rename({"author": "account", "date": "time"}, strict=False)
    if frame["time"].dtype == pl.String:
        frame = frame.with_columns(pl.col("time").str.strip_suffix("Z").str.to_datetime().dt.epoch("s"))
    return frame.select("account", "time", "text" if "text" in frame.columns else "object").drop_nulls()


def groups_in(shares: pl.DataFrame) -> dict[str, int]:
    return {account: group for a, b, _, group in infodemic.spread(shares).rows() for account in (a, b)}


def _ring(folder: Path, file: str, habit: str, size: int, draw: int) -> Row:
    shares, members = with_ring(shares_of(folder, file), size, HABITS[habit], np.random.default_rng([size, draw]))
    groups = groups_in(shares)
    together = np.bincount([groups[member] for member in members & groups.keys()], minlength=1).max()
    return {"recall": int(together) / size}


def _shuffle(folder: Path, file: str, draw: int) -> Row:
    shares = shares_of(folder, file)
    accounts, mixed = shares["account"].n_unique(), shuffled(shares, np.random.default_rng(draw))
    plain = infodemic.spread(mixed, min_shares=2)
    return {
        "accounts": accounts,
        "as_given": len(groups_in(shares)) / accounts,
        "grouped": len(groups_in(mixed)) / accounts,
        "by_count": len({*plain["account_a"], *plain["account_b"]}) / accounts,
    }


def _audience(folder: Path, size: int, delay: int, draw: int) -> Row:
    shares, followers = with_audience(shares_of(folder, "Russian retweets"), size, delay, np.random.default_rng(draw))
    return {"grouped": len(followers & groups_in(shares).keys()) / size}


def _speed(_: Path, rush: int, min_shares: int | None) -> Row:
    rng = np.random.default_rng(0)
    crowd = {
        "account": [f"u{i}" for i in rng.permutation(2 * CROWD)[:CROWD]],
        "time": 1_700_000_000 + rng.integers(rush, size=CROWD),
        "object": ["popular"] * CROWD,
    }
    with TemporaryDirectory() as folder:
        file, out = Path(folder, "shares.csv"), Path(folder, "pairs.csv")
        pl.concat([made_up(ROWS - CROWD, 2 * CROWD, 30, rng), pl.DataFrame(crowd)]).write_csv(file)
        options = ["--min-shares", str(min_shares)] if min_shares else []
        try:
            run = measure(["-m", "infodemic", "spread", file, "--out", out, *options], os.environ)
        except subprocess.CalledProcessError as error:
            if error.returncode != _REFUSED:
                raise
            return {"pairs": None}
        return run | {"pairs": len(pl.read_csv(out))}
