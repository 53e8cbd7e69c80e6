"""The page, from the stored rows."""

from pathlib import Path

from benchmarks.context import Context
from benchmarks.pictures.protocol import COPIES
from benchmarks.store import Row
from benchmarks.tables import machines, select, table, write_page


def write(context: Context, rows: list[Row]) -> Path:
    write_page(
        path := context.out / "pictures.md",
        "# Reading pictures",
        f"""Made by `python -m benchmarks pictures --data-dir DATA --out FOLDER`, from the rows in `pictures.json`.
Hardware: {machines(rows)}. No labels are used, and each figure is of one run with the default seed.

The memes are from SemEval-2021, task 6, with the organisers' transcripts. They are not wholly held out: the OCR's
sizes were chosen on a fifth of them, after a look at its errors on all. The rule for ties was set on the drawn
pictures, with the memes' figures in view.""",
        "## Words",
        "The share of the transcripts' words that are read, without case or punctuation. Extra words are not counted.",
        table(
            ["memes", "words", "read", "CPU seconds for each"],
            [
                [row["pictures"], f"{row['words']:,}", f"{row['read']:.1%}", f"{row['cpu_seconds']:.1f}"]
                for row in select(rows, part="words")
            ],
        ),
        "## Copies",
        """The share of copies that are tied to their original, when all are read together. The drawn pictures are nine
memes on one template, nine screenshots with one layout, and six with no words. Their sentences overlap by half.
The added caption is at the foot, where it often covers some of a meme's own words.""",
        table(
            ["pictures", "originals", *COPIES, "pairs of different pictures tied"],
            [
                [row["pictures"], row["originals"], *(f"{row[how]:.1%}" for how in COPIES), row["wrong"]]
                for row in select(rows, part="ties")
            ],
        ),
        "## Claims that are only in screenshots",
        """Model-written claims are drawn as screenshots, in several wordings, and given to `adapt` beside posts from
Constraint. Each has a fact-check in other words.""",
        table(
            ["claims", "screenshots of each", "other posts", "in the report", "matched to their fact-check", "encoder"],
            [
                [row[name] for name in ("claims", "screenshots", "other_posts", "in_report", "matched", "encoder")]
                for row in select(rows, part="claims")
            ],
        ),
    )
    return path
