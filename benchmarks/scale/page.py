"""The page, from the stored rows."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.context import Context
from benchmarks.scale.materials import CHECKED, RUMOUR_POSTS, RUMOURS
from benchmarks.speed.meter import COSTS, costs_of
from benchmarks.store import Row
from benchmarks.tables import machines, select, table, write_page


def write(context: Context, rows: list[Row]) -> Path:
    sections = {"bertopic": _bertopic, "million": _million, "adding": _adding, "telegram": _telegram, "peak": _peak}
    write_page(
        path := context.out / "scale.md",
        "# Large files and workspaces",
        f"""Made by `python -m benchmarks scale --data-dir DATA --out FOLDER`, from the rows in `scale.json`. Each
timing is one run of a whole process, with an empty cache, no labels and seed 0. A made-up post joins the halves of two
real tweets, from MediaEval and the troll tweets, so all differ. Hardware: {machines(rows)}.""",
        *(part for name, section in sections.items() for row in select(rows, experiment=name) for part in section(row)),
    )
    return path


def _ratios(run: Row, other: Row) -> list[str]:
    return [f"{run[cost] / other[cost]:.2f}" for cost in ("seconds", "cpu_seconds", "megabytes")]


def _bertopic(row: Row) -> Iterator[str]:
    measures = ("precision", "recall", "f1")
    ours, theirs = row["runs"]
    yield "## Beside BERTopic"
    yield f"""On MediaEval's {row["posts"]:,} real tweets, retweets included, both with {row["encoder"]}. `adapt` also
ranks the posts, reads their stances and writes its report. Its stories and BERTopic's topics are held against the
events, pair by pair. BERTopic is at its defaults, which aim at smaller topics than events, and our stories' cuts were
chosen on 900 of these tweets, so the F1 favours us."""
    lines = [[run["tool"], *costs_of(run), *(f"{run[name]:.2f}" for name in measures)] for run in row["runs"]]
    yield table(["", *COSTS, "precision", "recall", "F1"], [*lines, ["ratio", *_ratios(theirs, ours), "", "", ""]])


def _million(row: Row) -> Iterator[str]:
    def line(run: Row) -> list[str]:
        held = ", ".join(f"{own} of {size:,}" for own, size in zip(run["in_claim"], run["claim_sizes"], strict=True))
        return [f"{run['posts']:,}", *costs_of(run), held, ", ".join(map(str, run["matched"][:CHECKED]))]

    yield "## A million different posts"
    yield f"""`adapt` with {row["encoder"]}, on a day with dates and authors. It hides {len(RUMOURS)} model-written
rumours of {RUMOUR_POSTS} posts each, in three wordings, and is given fact-checks of the first {CHECKED}.
They compete with the tweets' halves, each of which recurs like a rumour. The share of posts that the encoder reads
for bursts was raised to 2% after a quarter as many missed these rumours."""
    header = ["posts", *COSTS, "a rumour's posts in its claim, of all there", "matched to its fact-check"]
    yield table(header, [*map(line, row["runs"]), ["ratio", *_ratios(*row["runs"][::-1]), "", ""]])


def _adding(row: Row) -> Iterator[str]:
    yield "## A new day in a large workspace"
    yield f"""`adapt` of {row["added"]:,} posts with {row["encoder"]}. In the full workspace most of them join a known
claim, and so are read for their stance, and they are grouped beside those claims' examples."""
    lines = [[f"{run['held']:,}", *costs_of(run)] for run in row["runs"]]
    yield table(["posts in the workspace", *COSTS], [*lines, ["ratio", *_ratios(*row["runs"][::-1])]])


def _telegram(row: Row) -> Iterator[str]:
    yield "## A Telegram export"
    yield "`score` with a student, on one chat of long messages."
    yield table(["file, MB", *COSTS], [[row["file_megabytes"], *costs_of(row["run"])]])


def _peak(row: Row) -> Iterator[str]:
    own, best = row["encoder_rate"], row["product_rate"]
    yield "## How near the limit"
    yield f"""On tweets, {row["encoder"]} does {own / 1e9:,.0f} billion operations of its products in a second of one
core. One large product in 8 bits does {best / 1e9:,.0f} billion, so the encoder reaches {own / best:.0%} of what ONNX
Runtime gets from this processor. The rest goes on attention, on rounding, and on reading the weights anew for each
post, which keeps a score from depending on its batch."""
