"""The page's sections on whole files and on the interval."""

import numpy as np

from benchmarks.budgets import coverage
from benchmarks.budgets.streams import DRAWS, HINTED_POSTS, STREAMS, ZERO_SHOT_MODEL, ZERO_SHOT_POSTS
from benchmarks.store import Row
from benchmarks.tables import figure, select, table, values

Column = tuple[str, str, str]
"""What was given, the number of labels, and the field to show."""


def ranking_sections(rows: list[Row]) -> list[str]:
    first: dict[str, Column] = {
        "misinformation in the file": ("nothing", "0", "share"),
        "in the top tenth": ("nothing", "0", "top_tenth"),
        "AUROC": ("nothing", "0", "auroc"),
        f"AUROC on {ZERO_SHOT_POSTS} posts": ("nothing", "0", "auroc_of_sample"),
        "zero-shot BART on those": ("zero-shot", "", "auroc"),
    }
    helped = {
        "nothing": ("nothing", "0"),
        "other corpora as sources": ("sources", "0"),
        "a model's hints": ("model hints", "0"),
        "noisy hints": ("noisy hints", "0"),
        "20 labels": ("nothing", "20"),
        "100 labels": ("nothing", "100"),
    }
    misled = {"50 labels": "nothing", "with random hints": "random hints", "with inverted hints": "inverted hints"}
    return [
        "## The first answer",
        f"""Each whole file is ranked with no labels, source or hints. An AUROC of 0.5 is chance. The rival is
Transformers' zero-shot pipeline on `{ZERO_SHOT_MODEL}`, which chooses between "misinformation" and
"reliable information". It reads only English. A mean is given only where every file has a figure.""",
        _table(rows, first),
        "## With more to go on",
        f"""The figures are the AUROC on the posts that had no label or hint. Labels are the mean of {DRAWS} draws:
20 are ten of each class, and the others are random. The sources are the training splits of the nine public corpora,
less the file's own.

Hints are on {HINTED_POSTS} random posts. A model's hints were given by a large language model,
whose name and version were not recorded, that saw the first 450 characters of each post and no label.
It may remember these topics, so expect less on a new one.
Noisy hints are made from the labels, and fall on the wrong side of one half for 16% of the posts.""",
        _table(rows, {title: (*given, "auroc") for title, given in helped.items()}),
        _table(rows, {title: (given, "50", "auroc") for title, given in misled.items()}),
    ]


def coverage_sections(rows: list[Row]) -> list[str]:
    def cell(budget: int, share: float) -> str:
        found = select(rows, coverage=coverage.STREAM.title, labels=budget, share=share)
        if not found:
            return "not run"
        held, given, width = (found[0][field] for field in ("held", "given_a_figure", "width"))
        return f"{held} of {given} ({width:.2f} wide)" if given else "no figure"

    return [
        f"""The next table draws {coverage.SAMPLES} random samples of {coverage.STREAM.title}'s labels
for each cell. It counts how often the 95% interval held the detector's balanced accuracy on all the other posts,
among the samples that had enough of each class to be given a figure.""",
        table(
            ["labels", *(f"{share:.0%} misinformation" for share in coverage.PREVALENCES)],
            [[budget, *(cell(budget, share) for share in coverage.PREVALENCES)] for budget in coverage.BUDGETS],
        ),
    ]


def _table(rows: list[Row], columns: dict[str, Column]) -> str:
    def runs(title: str, column: Column) -> list[Row]:
        return select(rows, stream=title, given=column[0], labels=column[1] or None)

    def mean(titles: list[str], column: Column) -> str:
        found = [values(runs(title, column), column[2]) for title in titles]
        return f"{np.mean([np.mean(one) for one in found]):.3f}" if all(found) else ""

    lines = [
        [stream.title, *(figure(runs(stream.title, column), column[2], spread=False) for column in columns.values())]
        for stream in STREAMS
    ]
    for name, streams in (("mean, English", [one for one in STREAMS if one.is_english]), ("mean, all", STREAMS)):
        lines.append([f"**{name}**", *(mean([one.title for one in streams], column) for column in columns.values())])
    return table(["file", *columns], lines)
