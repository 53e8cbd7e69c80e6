"""The page, from the stored rows."""

from pathlib import Path

from benchmarks.context import Context
from benchmarks.spread.protocol import AUDIENCES, CROWD, DELAYS, DRAWS, FILES, HABITS, ROWS, SIZES
from benchmarks.store import Row
from benchmarks.tables import figure, machines, select, table, write_page
from infodemic.coordination.groups import WINDOW, duration


def write(context: Context, rows: list[Row]) -> Path:
    def mean(field: str, digits: int = 2, scale: int = 1, **key: object) -> str:
        return figure(select(rows, **key), field, digits, scale, spread=False)

    def speed(row: Row) -> list[str]:
        costs = ["refused", "", ""]
        if row["pairs"] is not None:
            costs = [f"{row['pairs']:,}", f"{row['cpu_seconds']:.0f}", f"{row['megabytes']:,}"]
        return [duration(row["rush"]), str(row["min_shares"] or "not given"), *costs]

    write_page(
        path := context.out / "spread.md",
        "# Finding accounts that share together",
        f"""Made by `python -m benchmarks spread --data-dir DATA --out FOLDER`, from the rows in `spread.json`.
Hardware: {machines(rows)}. No labels and no encoder are used. The window is {WINDOW} seconds, and figures are means of
{DRAWS} seeded draws.

The Russian retweets and German shares come with CooRTweet, and have no text. MediaEval is its image verification
corpus. The IRA tweets are three days of Linvill and Warren's. None says who truly acted together, so rings are planted.
The method's settings were set by eye, on another draw of these same trials.""",
        "## Planted rings",
        """The share of a ring's members that end up in one group. Half of them are accounts of the file, and they
share the file's own things. Where those are texts, each copy has a word changed and a word added, and no link.""",
        table(
            ["file", "each member shares", *(f"{size} accounts" for size in SIZES)],
            [
                [file, habit, *(mean("recall", file=file, habit=habit, size=size) for size in SIZES)]
                for file in FILES
                for habit in HABITS
            ],
        ),
        "## False alarms",
        "The percentage of accounts that are in a group. With authors shuffled among the posts, none should be.",
        table(
            ["file", "as given", "shuffled", "shuffled, with `--min-shares 2`"],
            [
                [file, *(mean(f, 2, 100, part="shuffle", file=file) for f in ("as_given", "grouped", "by_count"))]
                for file in FILES
            ],
        ),
        """Followers of one outlet are a harder case. Each reposts a third of its 60 posts, on their own, after a random
delay. They are added to the Russian retweets, and this is the percentage of them in a group.""",
        table(
            ["mean delay", *(f"{size} followers" for size in AUDIENCES)],
            [
                [duration(delay), *(mean("grouped", 1, 100, delay=delay, size=size) for size in AUDIENCES)]
                for delay in DELAYS
            ],
        ),
        "## Speed",
        f"The whole command, once, on {ROWS:,} made-up shares with no text. One object has {CROWD:,} of them.",
        table(
            ["that object is shared within", "`--min-shares`", "pairs", "CPU seconds", "peak MB"],
            map(speed, select(rows, part="speed")),
        ),
    )
    return path
