"""The page, from the stored rows."""

from pathlib import Path

from benchmarks.context import Context
from benchmarks.stance.pairs import LEAST_POSTS
from benchmarks.stance.protocol import SIDES
from benchmarks.store import Row
from benchmarks.tables import encoders, machines, select, table, write_page

_STANCES = ("repeats", "disputes", "unclear")
_HEADER = (
    *("", "repeating posts", "debunks", "F1 of `repeats`", "debunks called `repeats`", "debunks found"),
    *("repeating posts called `disputes`", "`disputes` that are right", "called `unclear`"),
)


def write(context: Context, rows: list[Row]) -> Path:
    files = [row for row in select(rows, test="stance") if row["file"] != SIDES]
    lines = [_line(row["file"], [row]) for row in files] + [_line("**all**", files)]
    lines += [_line("all, with words alone", select(rows, test="words alone"))]
    lines += [_line("all, each half taught the other", select(rows, test="taught"))]
    lines += [_line(SIDES, select(rows, file=SIDES))]
    write_page(
        path := context.out / "stance.md",
        "# Stance",
        f"""Made by `python -m benchmarks stance --data-dir DATA --out FOLDER`, from the rows in `stance.json`.
Encoders: {encoders(rows)}, the multilingual one for `mediaeval` and `whatsapp`. The weights are from one training run,
with seed 0. Only the taught row is given labels. Hardware: {machines(rows)}.""",
        "## Given the right claim",
        """The posts are real. Their claims and stances are model-labelled, without sight of any system's answer.
Debunks are rare, so `mediaeval` and `mpox` have further posts on the same claims, some drawn at random and some by
words such as "fake" and "real". In `fnc sides` the labels are the publisher's: in each story with two sides, each
headline is the claim in turn, and one from the other side counts as a debunk.

No real post was trained on. The thresholds were last chosen on held-out written events, `fnc`
and `pheme`. No file is wholly unseen, though: errors on `mpox` and `whatsapp` showed which kinds of post to write, and
two of the thresholds that were tried had first been found with every file in view.
A share of a few dozen debunks is good to about 15 points.""",
        table(_HEADER, filter(None, lines)),
        *_matching(select(rows, test="match")),
        *map(_rumoureval, select(rows, test="rumoureval")),
    )
    return path


def _line(name: str, rows: list[Row]) -> list[object]:
    def count(truths: tuple[str, ...], answers: tuple[str, ...]) -> int:
        return sum(row.get(f"{truth} as {answer}", 0) for row in rows for truth in truths for answer in answers)

    def share(part: int, whole: int) -> str:
        return f"{part / whole:.0%}" if whole else "n/a"

    if not rows:
        return []
    repeats, disputes, unclear = ((stance,) for stance in _STANCES)
    repeating, debunks = count(repeats, _STANCES), count(disputes, _STANCES)
    return [
        name,
        f"{repeating:,}",
        debunks,
        f"{2 * count(repeats, repeats) / (repeating + count(_STANCES, repeats)):.2f}",
        share(count(disputes, repeats), debunks),
        share(count(disputes, disputes), debunks),
        share(count(repeats, disputes), repeating),
        share(count(disputes, disputes), count(_STANCES, disputes)),
        share(count(_STANCES, unclear), count(_STANCES, _STANCES)),
    ]


def _matching(rows: list[Row]) -> list[str]:
    def line(name: str, own: list[Row]) -> list[object]:
        checks, repeating, matched, found, right = (
            sum(row[field] for row in own) for field in ("fact_checks", "repeating", "matched", "found", "right")
        )
        return [name, checks, repeating, matched, found, right, f"{2 * right / max(repeating + found, 1):.2f}"]

    header = (
        "",
        "fact-checks",
        "posts that repeat one",
        "of those, matched to it",
        "said to repeat one",
        "right",
        "F1",
    )
    return [
        "## Through `match`",
        f"""Each claim with at least {LEAST_POSTS} posts that the model mostly took for misinformation stands in for a
fact-check. A post is right only if it is matched to its own claim, and said to repeat it.""",
        table(header, [*(line(row["file"], [row]) for row in rows), line("**all**", rows)]),
    ]


def _rumoureval(row: Row) -> str:
    return f"""## RumourEval 2019

On the {row["posts"]:,} posts of the test split, taking the likeliest of the four kinds, the macro F1 is
{row["macro_f1"]:.2f}: support {row["support"]:.2f}, deny {row["deny"]:.2f}, query {row["query"]:.2f} and comment
{row["comment"]:.2f}. The contest's best was 0.62 (Gorrell et al. 2019). That system learned from the training split and
read the thread. This one does neither, and expects a post to take a side, while most replies only comment."""
