"""The page and the plot, from the stored rows."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.budgets.protocol import BUDGETS, DRAWS, MAIN, OTHER, OTHER_DRAWS, THINNED
from benchmarks.budgets.ranking_page import coverage_sections, ranking_sections
from benchmarks.context import Context
from benchmarks.store import Row
from benchmarks.tables import encoders, figure, machines, select, table, values, write_page

_BA = "balanced_accuracy"
_PUBLISHED = (
    ("0", "no adaptation, mean of five sources (Yue et al. 2022)", "0.567", "0.551", "0.528"),
    ("20, and 10% to choose a checkpoint", "MetaAdapt, mean (Yue et al. 2023)", "0.822", "0.825", "0.884"),
    ("10%", "CANMD, mean (Yue et al. 2022)", "0.719", "0.593", "0.665"),
    ("10%", "CANMD, from LIAR", "0.815", "0.716", "0.755"),
    ("all", "RoBERTa trained on the target", "0.935", "0.889", "0.930"),
)


def write(context: Context, every_row: list[Row]) -> Path:
    rows = [row for row in every_row if "target" in row]
    plain = select(rows, prevalence=None)
    _plot(plain, context.out / "budgets.png")
    write_page(
        path := context.out / "budgets.md",
        "# Accuracy against labels",
        f"""Made by `python -m benchmarks budgets --data-dir DATA --out FOLDER`, from the rows in `budgets.json`.
Encoders: {encoders([row for row in every_row if "encoder" in row])}.
Hardware: {machines(every_row)}.
[Results](../results.md#how-the-defaults-were-chosen) says which of these files the defaults were chosen on.""",
        *ranking_sections(every_row),
        "## The papers' corpora",
        f"""Figures are balanced accuracy on `Constraint_Val.csv` and the 20% test splits. LIAR is the source.
The target is the training split, and every
label is drawn from it: 20 are ten of each class, and the others a random sample. 10% is
{", ".join(str(target.tenth) for target in MAIN)} labels, in the order of the columns. Each figure is the mean and
standard deviation of {DRAWS} draws (seeds from 0), the same for every method; with no labels there is nothing to draw.
Every run of `fast` with no labels from here on has `--prevalence 0.5`, for an even cut.
By default it would flag only a tenth.

The rival is class-balanced logistic regression on the same encoder's sentence embeddings, trained on the labels, or
on LIAR when there are none. SetFit has its own defaults and a class-balanced head. It is slow, so it runs on the
first draw of 20 labels only. Seconds are the median for fitting and scoring the test posts. `fast` and the rival take
their embeddings from the cache once it holds them.""",
        _main_table(plain),
        "![Balanced accuracy against the number of target labels](budgets.png)",
        "## Published figures",
        """These use roberta-base. For CoAID and ANTiVax they use other random splits, and the whole of ANTiVax, of
which 76% of the posts are here. CoAID as published holds repeats and block pages that flatter every method.""",
        table(("target labels", "method", "Constraint", "CoAID", "ANTiVax"), _PUBLISHED),
        "## Rare misinformation, with no labels",
        "The target is thinned at random.",
        _thinned_table(rows),
        "## How far its own estimates hold",
        "With random labels, this is the calibration error on the test posts, and the runs whose 95% interval held the "
        "target's true share of misinformation.",
        _trust_table(plain),
        *coverage_sections(every_row),
        "## Other topics",
        f"""`fast`, with the rival in brackets; {OTHER_DRAWS} draws. An event's test posts are those outside PHEME's
training split.""",
        _other_table(rows),
    )
    return path


def _main_table(rows: list[Row]) -> str:
    lines = []
    for budget in BUDGETS:
        for method in ("fast", "fast, no source", "rival", "setfit"):
            cells = [select(rows, target=target.title, method=method, labels=budget) for target in MAIN]
            if seconds := [second for cell in cells for second in values(cell, "seconds")]:
                lines.append([budget, method, *(figure(cell, _BA) for cell in cells), f"{np.median(seconds):.1f}"])
    return table(["target labels", "method", *(target.title for target in MAIN), "seconds"], lines)


def _thinned_table(rows: list[Row]) -> str:
    runs = {f"fast, {share:.0%} misinformation": select(rows, method="fast", prevalence=share) for share in THINNED}
    lines = [[title, *(figure(select(found, target=t.title), _BA) for t in MAIN)] for title, found in runs.items()]
    return table(["method", *(target.title for target in MAIN)], lines)


def _trust_table(rows: list[Row]) -> str:
    lines = []
    for budget in BUDGETS[2:]:
        cells = [select(rows, target=target.title, method="fast", labels=budget) for target in MAIN]
        runs = [row for cell in cells for row in cell]
        hits = values(runs, "prevalence_covered")
        errors = (figure(cell, "calibration_error") for cell in cells)
        lines.append([budget, *errors, f"{sum(hits)} of {len(hits)}"])
    return table(["labels", *(target.title for target in MAIN), "share held"], lines)


def _other_table(rows: list[Row]) -> str:
    def pair(found: list[Row], budget: str) -> str:
        ours, rival = (figure(select(found, method=m, labels=budget), _BA, spread=False) for m in ("fast", "rival"))
        return f"{ours} ({rival})"

    groups = {target.title: select(rows, target=target.title) for target in OTHER}
    groups["mean"] = [row for group in groups.values() for row in group]
    lines = [
        [
            title,
            figure(select(found, method="fast, no source"), _BA, spread=False),
            *(pair(found, b) for b in BUDGETS[:3]),
        ]
        for title, found in groups.items()
    ]
    return table(["target", "0, no source", "0 labels", "20 labels", "100 labels"], lines)


def _plot(rows: list[Row], path: Path) -> None:
    chart = Figure(figsize=(12, 3.2), layout="constrained")
    panels = chart.subplots(1, len(MAIN), sharey=True)
    for panel, target in zip(panels, MAIN, strict=True):
        for method in ("fast", "rival", "setfit"):
            found = [values(select(rows, target=target.title, method=method, labels=b), _BA) for b in BUDGETS]
            places = [i for i, runs in enumerate(found) if runs]
            means, spreads = ([summary(found[i]) for i in places] for summary in (np.mean, np.std))
            panel.errorbar(places, means, spreads, marker="o", capsize=3, label=method)
        panel.set(title=target.title, xlabel="target labels", xticks=range(4), xticklabels=[*BUDGETS[:3], target.tenth])
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("balanced accuracy")
    panels[0].legend(loc="lower right")
    chart.savefig(path, dpi=110)
