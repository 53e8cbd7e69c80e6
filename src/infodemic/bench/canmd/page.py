"""The page, from the stored rows."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from infodemic.bench.canmd import plots, published
from infodemic.bench.canmd.findings import HEADER, findings
from infodemic.bench.canmd.profiles import (
    ABLATIONS,
    CORPORA,
    FULL_SIZE_EPOCHS,
    PAPER_TARGETS,
    SOURCES,
    TARGETS,
    TITLES,
    Profile,
    profile_of,
)
from infodemic.bench.context import Context
from infodemic.bench.store import Row
from infodemic.bench.tables import figure, machines, select, table, values, write_page

_METRICS = ("balanced_accuracy", "accuracy", "reliable_f1")
_LEAST_WHOLE = 0.9
_USUAL_RECALL = 0.75
_WHOLE_POSTS = {"fever": 123_142, "gettingreal": 12_999, "antivax": 15_073}
"""How many posts the publishers' full corpora give."""


def write(context: Context, rows: list[Row]) -> Path:
    profile, statistics = profile_of(context), select(rows, experiment="statistics")
    tuned, default = select(rows, experiment="fine_tuned", epochs=None), select(rows, experiment="default")
    full_size = select(rows, experiment="fine_tuned", epochs=FULL_SIZE_EPOCHS)
    titles = {name: corpus.title for name, corpus in CORPORA.items()}
    titles |= {row["corpus"]: f"{titles[row['corpus']]} (partial)" for row in statistics if _shortfall(row)}
    write_page(
        path := context.out / "canmd.md",
        "# CANMD, its baselines and its ablations",
        f"""Made by `infodemic bench canmd --profile {context.profile} --data-dir DATA --out FOLDER`, from the rows in
`canmd.json`. Hardware: {machines(rows)}.

The figures of Yue et al. 2022 stand in brackets. BA is balanced accuracy, and F1 is that of the reliable class, as in
the paper. Each run adapts to the target's training split without its labels, and is tested on its test split. The
label budget is its validation split. It corrects CANMD's pseudo-labels, chooses among the epochs, and sets the
threshold; only the default method also trains on it. Runs have seed 0 unless several are shown.

The paper fine-tunes roberta-base for up to 5 epochs a stage. Here the encoder is {profile.encoder}, at its default
rate and epochs, from {", ".join(titles[source] for source in profile.sources)}. The default method uses
{profile.frozen_encoder}. Splits that we draw ourselves are not the paper's; Table 1 says what is partial.
Some details of DAAT and EADA are our own reading; `docs/methods.md` lists them, and how our CANMD differs.

BA is given in two ways. "Likelier class" takes the model's answer with no calibration, as the paper does. "Own
threshold" is the saved detector's, set on the labels. AUROC depends on neither.""",
        "## What reproduced",
        """CANMD's gain over each rival and ablation. A gain in BA counts if it is past the bar, which is two
standard errors of one BA on that test split; seeds add more noise. "Threshold from the labels" is a control that the
paper lacks: the unadapted model, calibrated on the same labels as the others.""",
        table(HEADER, findings(tuned, full_size, {row["corpus"]: _bar(row) for row in statistics}, profile)),
        "## Table 1: the corpora",
        """The last column is the share of test posts that repeat one in the validation split, whose labels are spent.
It flatters every method on CoAID, which is also given with its repeats and block pages removed before splitting.""",
        _statistics(statistics),
        "## Table 2: training and testing on the same corpus",
        _supervised(select(rows, experiment="supervised"), titles),
        "## Table 3: from a source to a target",
        """Accuracy and F1 are at our own threshold, which aims at BA, and so trades them away on a rare class.
"Epochs" are those of the last stage. An epoch of DAAT or EADA covers the source, and one of CANMD the target; a run
with one epoch has no choice of checkpoint.""",
        _transfer(select(tuned, changes={}, seed=0), titles),
        *(
            [f"### With {profile.full_size_encoder}, {FULL_SIZE_EPOCHS} epochs a stage", _transfer(full_size, titles)]
            if profile.full_size_encoder
            else []
        ),
        "### The default method",
        "BA at its own threshold, with no target labels and then with the budget's. The paper's CANMD is in brackets.",
        _default(default, titles),
        "## Table 4: ablations",
        "The paper's figures here are means over all five sources. It has no λ = 0 and no random sampling.",
        table(
            ["target", "variant", "BA, likelier class", "BA, own threshold", "AUROC", "runs"],
            _ablations(tuned, profile, titles),
        ),
        "## λ and τ",
        table(["target", "setting", "BA, own threshold", "AUROC", "BA on the labels"], _sweeps(tuned, profile, titles)),
        plots.plot_sweeps(tuned, profile.ablated, context.out / "canmd-sweeps.png"),
        "## Features",
        "All of Constraint's test posts, where the paper shows only the correct ones. Orange is misinformation.",
        plots.plot_maps(tuned, context.out / "canmd-maps.png"),
    )
    return path


def _beside(rows: list[Row], field: str, paper: float | None) -> str:
    return figure(rows, field) + ("" if paper is None else f" ({paper:.3f})")


def _triple(rows: list[Row], paper: published.Triple | None) -> list[str]:
    return [_beside(rows, field, paper[i] if paper else None) for i, field in enumerate(_METRICS)]


def _bar(row: Row) -> float:
    return float(np.sqrt(_USUAL_RECALL * (1 - _USUAL_RECALL) * sum(1 / count for count in row["test_counts"])))


def _shortfall(row: Row) -> str:
    if row["posts"] < _LEAST_WHOLE * (whole := _WHOLE_POSTS.get(row["corpus"], 0)):
        return f"{row['posts'] / whole:.0%} of the posts"
    return "titles, not articles" if row["words"] < 0.1 * published.STATISTICS.get(row["corpus"], (0, 0))[1] else ""


def _statistics(rows: list[Row]) -> str:
    def line(row: Row) -> list[str]:
        share, words = f"{row['misinfo_share']:.1%}", f"{row['words']:.1f}"
        if paper := published.STATISTICS.get(row["corpus"]):
            share, words = f"{share} ({paper[0]:.1%})", f"{words} ({paper[1]})"
        return [
            CORPORA[row["corpus"]].title,
            f"{row['posts']:,}",
            share,
            words,
            _shortfall(row),
            f"{row['test_repeats']:.0%}",
        ]

    return table(["corpus", "posts", "misinformation", "mean words (tokens)", "partial", "repeats"], map(line, rows))


def _supervised(rows: list[Row], titles: dict[str, str]) -> str:
    return table(
        ["corpus", "method", "labels", "BA", "accuracy", "F1"],
        [
            [
                titles[corpus],
                row["method"],
                f"{row.get('labels', 0):,}",
                *_triple([row], published.SUPERVISED.get(corpus)),
            ]
            for corpus in CORPORA
            for row in select(rows, corpus=corpus)
        ],
    )


def _transfer(rows: list[Row], titles: dict[str, str]) -> str:
    lines = []
    for target, source, method in product(TARGETS, SOURCES, TITLES):
        for row in select(rows, source=source, target=target, method=method):
            pair, paper = f"{titles[source]} → {titles[target]}", published.TRANSFER.get((source, target, method))
            spent = [f"{row['labels']:,}" if "labels" in row else "", row.get("epochs_run", "")]
            likelier = _beside([row], "likelier_class", paper[0] if paper else None)
            own = [figure([row], "balanced_accuracy"), *_triple([row], paper)[1:], figure([row], "auroc")]
            name = TITLES[method] + "".join(f", {plots.SWEPT[key]} = {value}" for key, value in row["changes"].items())
            lines.append([pair, name, *spent, likelier, *own])
            if "recalibrated" in row:
                lines.append([pair, "threshold from the labels", *[""] * 3, figure([row], "recalibrated"), *[""] * 3])
    header = ["", "method", "labels", "epochs", "BA, likelier class", "BA, own threshold", "accuracy", "F1", "AUROC"]
    return table(header, lines)


def _default(rows: list[Row], titles: dict[str, str]) -> str:
    def cell(sources: list[str], target: str) -> str:
        own = [row for row in select(rows, target=target) if row["source"] in sources]
        ours = ", ".join(figure(select(own, labelled=k), "balanced_accuracy", spread=False) for k in (False, True))
        if target not in PAPER_TARGETS:
            return ours
        return f"{ours} ({np.mean([published.TRANSFER[source, target, 'canmd'][0] for source in sources]):.3f})"

    groups = [(titles[source], [source]) for source in SOURCES] + [("mean", list(SOURCES))]
    budgets = (max(values(select(rows, target=target), "labels"), default=0) for target in TARGETS)
    return table(
        ["source", *(f"{titles[target]}, 0 and {n:,} labels" for target, n in zip(TARGETS, budgets, strict=True))],
        [[name, *(cell(sources, target) for target in TARGETS)] for name, sources in groups],
    )


def _ablations(tuned: list[Row], profile: Profile, titles: dict[str, str]) -> Iterator[list[object]]:
    variants = {"CANMD": select(tuned, method="canmd", changes={})}
    variants |= {name: select(tuned, changes=changes) for name, changes in ABLATIONS.items()}
    variants["no adaptation"] = select(tuned, method="source-only")
    for target, (name, found) in product(profile.ablated, variants.items()):
        rows = select(found, target=target)
        accuracy = _beside(rows, "likelier_class", published.ABLATED[target].get(name))
        yield [titles[target], name, accuracy, figure(rows, "balanced_accuracy"), figure(rows, "auroc"), len(rows)]


def _sweeps(tuned: list[Row], profile: Profile, titles: dict[str, str]) -> Iterator[list[str]]:
    for target, (setting, symbol) in product(profile.ablated, plots.SWEPT.items()):
        for value, rows in plots.sweep(select(tuned, target=target), setting).items():
            figures = [figure(rows, field) for field in ("balanced_accuracy", "auroc", "validation")]
            yield [titles[target], f"{symbol} = {value:g}", *figures]
