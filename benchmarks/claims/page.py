"""The page, from the stored rows."""

from pathlib import Path

from benchmarks.claims import matching
from benchmarks.claims.grouping import SAMPLE_SHARE, SMALL_BLOCK, SPLITS, TOP_CLAIMS
from benchmarks.claims.protocol import DAYS, DRAWS, MOST_OF_AN_EVENT, POSTS
from benchmarks.context import Context
from benchmarks.store import Row
from benchmarks.tables import figure, machines, select, table, write_page

_RUMOURS = "claims and images, among false posts"


def write(context: Context, rows: list[Row]) -> Path:
    write_page(
        path := context.out / "claims.md",
        "# Claims and fact-checks",
        f"""Made by `python -m benchmarks claims --data-dir DATA --out FOLDER`, from the rows in `claims.json`.
No labels are given to any method. Hardware: {machines(rows)}.""",
        *_stories(select(rows, test="stories")),
        *_events(select(rows, test="events") + select(rows, test="rumours")),
        *_streams(select(rows, test="ranking")),
        *_by_day(select(rows, test="by day")),
        *map(_two_days, select(rows, test="two days")),
        *map(_large_file, select(rows, test="large file")),
        *map(matching.section, select(rows, test="matching")),
    )
    return path


def _stories(rows: list[Row]) -> list[str]:
    def line(encoder: str) -> list[str]:
        own = select(rows, encoder=encoder)
        mixed = [row for row in own if row["draw"] is not None]
        alone = figure(select(own, draw=None), "f1")
        return [encoder, *(figure(mixed, field) for field in ("f1", "precision", "recall")), alone]

    return [
        "## Known claims",
        f"""FNC-1's headlines are mixed with as many claims from LIAR's test split, which count as unrelated to
everything. A pair of texts is right if it is in one story and in one claim. A text in no claim makes no pairs. Figures
are the mean and standard deviation of {DRAWS} draws from LIAR.""",
        table(
            ["encoder", "pairwise F1", "precision", "recall", "F1 on the headlines alone"],
            map(line, dict.fromkeys(row["encoder"] for row in rows)),
        ),
    ]


def _events(rows: list[Row]) -> list[str]:
    def line(test: str, file: str) -> list[str]:
        own = select(rows, test=test, file=file)
        compared, placed = ("stories and events", "in_a_story") if test == "events" else (_RUMOURS, "in_a_claim")
        return [file, compared, *(figure(own, field) for field in ("f1", "precision", "recall", placed))]

    return [
        "## Events and rumours",
        f"""Each of {DRAWS} draws has {POSTS} tweets, taken from at most {MOST_OF_AN_EVENT} of each event, and only
their text is given.
Settings were chosen with another draw of both corpora in sight, so these are new posts but not new events.
MediaEval names a rumour by its image, and one claim often has several images, which counts against precision.""",
        table(
            ["file", "compared", "pairwise F1", "precision", "recall", "share of posts placed"],
            (line(*key) for key in dict.fromkeys((row["test"], row["file"]) for row in rows)),
        ),
    ]


def _by_day(rows: list[Row]) -> list[str]:
    fields = "f1", "f1_at_once", "agreement"
    lines = [[row["file"], row["days"], *(f"{row[f]:.3f}" if f in row else "" for f in fields)] for row in rows]
    return [
        "## From day to day",
        f"""A file is given day by day, each time with the claims so far, and then at once. FNC-1 is dealt at random
into {DAYS} days, each of MediaEval's events is cut into {DAYS} by date, and mpox is July and then August.
A claim needs three posts on one day to begin, which costs small claims. Figures are pairwise F1.""",
        table(
            ["file", "days", "by day, against the truth", "at once, against the truth", "by day, against at once"],
            lines,
        ),
    ]


def _streams(rows: list[Row]) -> list[str]:
    header = ["file", "encoder", "posts", "claims", "posts in a claim", "misinformation in the file"]
    header += [f"in the top {TOP_CLAIMS} claims", f"of those {TOP_CLAIMS}, mostly misinformation"]
    lines = [
        [
            *(row[field] for field in ("file", "encoder", "posts", "claims")),
            *(f"{row[field]:.0%}" for field in ("in_a_claim", "misinfo")),
            f"{row['top_misinfo']:.0%} of {row['top_posts']} posts",
            row["mostly_misinfo"],
        ]
        for row in rows
    ]
    return [
        "## Real streams",
        """These files have no true groups, so the table shows how much of each is grouped and what comes first, by the
publishers' labels. Scores are the default method's with seed 0, and reach is not used. The grouping was developed while
reading these files, so expect less of others.""",
        table(header, lines),
    ]


def _two_days(row: Row) -> str:
    return f"""`{row["file"]}` is dealt at random into two days, {SPLITS} times, so that any trend is false.
Some claim was called new, growing, fading or gone in {row["false_trends"]} of the {SPLITS}.
Of the first day's claims with five posts or more, {row["ids_kept"]:.0%} had a post on the second."""


def _large_file(row: Row) -> str:
    return f"""## The short cuts for large files

On `{row["file"]}`, grouping in blocks of {SMALL_BLOCK} agrees with grouping in one block with a pairwise F1 of
{row["blocks_f1"]:.2f}. With a sample of {SAMPLE_SHARE:.0%}, {row["sampled_in_a_claim"]:.0%} of the sampled posts are
in a claim, and {row["unsampled_in_a_claim"]:.0%} of the others join one by their words. Of those that join,
{row["unsampled_agree"]:.0%} are with a sampled post that they are also with when the whole file is grouped."""
