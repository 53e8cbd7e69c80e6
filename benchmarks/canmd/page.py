"""The page, from the stored rows."""

from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.canmd import plots, published, sweeps
from benchmarks.canmd.findings import HEADER, findings, in_series, runs_of
from benchmarks.canmd.profiles import CORPORA, PAPER_TARGETS, SOURCES, TARGETS, TITLES, Series, profile_of
from benchmarks.context import Context
from benchmarks.store import Row
from benchmarks.tables import figure, machines, select, table, values, write_page
from infodemic.settings import option_name

_METRICS = ("balanced_accuracy", "accuracy", "reliable_f1")
_LEAST_WHOLE = 0.9
_USUAL_RECALL = 0.75
_WHOLE_POSTS = {"fever": 123_142, "gettingreal": 12_999, "antivax": 15_073}
"""How many posts the publishers' full corpora give."""


def write(context: Context, rows: list[Row]) -> Path:
    rows = [row | {"last_auroc": row["by_epoch"][1][-1]} if "by_epoch" in row else row for row in rows]
    profile, statistics = profile_of(context), select(rows, experiment="statistics")
    titles = {name: corpus.title for name, corpus in CORPORA.items()}
    titles |= {row["corpus"]: f"{titles[row['corpus']]} (partial)" for row in statistics if _shortfall(row)}
    bars, first = {row["corpus"]: _bar(row) for row in statistics}, in_series(rows, profile.series[0])
    write_page(
        path := context.out / "canmd.md",
        "# CANMD, its baselines and its ablations",
        f"""Made by `python -m benchmarks canmd --profile {context.profile} --data-dir DATA --out FOLDER`, from the
rows in `canmd.json`. Hardware: {machines(rows)}.

The figures of Yue et al. 2022 stand in brackets. They fine-tune roberta-base on every post, for up to 5 epochs a stage.
Splits that we draw ourselves are not theirs, and [the corpora](#the-corpora) says what is partial. `docs/methods.md`
says how our methods differ from theirs.

Each run adapts to the target's training split without its labels, and is tested on its test split. The label budget is
its validation split. It corrects CANMD's pseudo-labels, chooses among the rounds, and sets the threshold; only the
default method, alone or as the teacher, also trains on it. Where a target has two counts of labels, the smaller
leaves out repeats. Seeds count from 0, and ± is the standard deviation over them.

BA is balanced accuracy. "Likelier class" takes the model's answer with no calibration, as the paper does. "Own
threshold" is the saved detector's, set on the labels. Accuracy and F1, which is that of the reliable class, are at that
threshold, which aims at BA and so trades them away on a rare class. "Threshold from the labels" is a control that the
paper lacks: the unadapted model, calibrated on the same labels. "Rounds kept" are those that the labels chose, where 0
is the unadapted model. A gain in BA counts if it is past the bar, which is two standard errors of one BA on that test
split. A gain at the own threshold is over the threshold from the labels. A round is an epoch, except where
`--round-posts` is given.""",
        *(
            part
            for series in reversed(profile.series)
            for part in (
                f"## With {_title(series)}",
                _described(series),
                _transfer(in_series(rows, series), series, profile.sources, titles),
                _mean_aurocs(in_series(rows, series), series),
                table(HEADER, findings(in_series(rows, series), series, bars, profile)),
            )
        ),
        "## The settings, on the labels",
        f"""BA and AUROC on the labelled posts of the model that was kept, with {_title(profile.series[0])}.
 Other settings are at their defaults. Choosing the epoch on the same posts flatters every line but the first, so
the last epoch's AUROC stands beside them; a run that declined to self-train counts with its unadapted model. Here ± is
the standard error over paired runs. With γ = 0, EADA only trains on more of the source.""",
        sweeps.sweep_table(first, profile.sweeps),
        sweeps.plot_sweeps(first, profile.sweeps, context.out / "canmd-sweeps.png"),
        "## Features",
        "All of Constraint's test posts, where the paper shows only the correct ones. Orange is misinformation.",
        plots.plot_maps(first, context.out / "canmd-maps.png"),
        "## The default method",
        f"""BA at its own threshold with {profile.frozen_encoder} and seed 0, with no target labels and then with the
budget's. With none, it is cut in the middle (`--prevalence 0.5`). The paper's CANMD is in brackets.""",
        _default(select(rows, experiment="default"), titles),
        "## Training and testing on the same corpus",
        _supervised(select(rows, experiment="supervised"), titles),
        "## The corpora",
        """The last column is the share of test posts that repeat one in the validation split, whose labels are spent.
It flatters the figures on CoAID, most of all the default method's, which trains on those labels. So that method also
runs on CoAID with its repeats and block pages removed before splitting.""",
        _statistics(statistics),
    )
    return path


def _title(series: Series) -> str:
    changes = [
        f"`{option_name(name)} {value}`"
        for method in series.methods
        for name, value in series.recipe.get(method, {}).items()
    ]
    return ", ".join([series.size.encoder, *changes]) + ", on part of the target" * bool(series.size.target_posts)


def _described(series: Series) -> str:
    size = series.size
    stages = {"on the source": size.source_epochs}
    if "canmd" in series.methods:
        stages["in CANMD's adapting"] = size.epochs
    if {"daat", "eada"} & set(series.methods):
        stages["in each later stage of a baseline"] = size.adversarial_epochs
    epochs = ", ".join(f"{count or 'the default number'} {stage}" for stage, count in stages.items())
    posts = f"{size.target_posts:,} posts drawn from the target" if size.target_posts else "the whole target"
    shared = " All seeds share one model of the source." * (series.source_seeds < series.seeds)
    return f"Epochs: {epochs}. It adapts to {posts}, at the encoder's default rate.{shared}"


def _mean_aurocs(rows: list[Row], series: Series) -> str:
    """For each seed that has run on all of the paper's targets."""
    if not PAPER_TARGETS.keys() <= set(series.targets):
        return ""

    def mean(method: str, seed: int, **changes: object) -> str:
        seed %= series.source_seeds if method == "source-only" else series.seeds
        found = [row for row in select(runs_of(rows, method, **changes), seed=seed) if row["target"] in PAPER_TARGETS]
        return figure(found if {row["target"] for row in found} == PAPER_TARGETS.keys() else [], "auroc", spread=False)

    seeds = range(series.seeds)
    lines = [[TITLES[method], *(mean(method, seed) for seed in seeds)] for method in series.methods]
    if runs_of(rows, "eada", energy_weight=0.0):
        lines.append(["EADA, γ = 0", *(mean("eada", seed, energy_weight=0.0) for seed in seeds)])
    return table(["mean AUROC over the three targets", *(f"seed {seed}" for seed in seeds)], lines)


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
    if not rows:
        return "Not run."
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


def _transfer(rows: list[Row], series: Series, sources: tuple[str, ...], titles: dict[str, str]) -> str:
    lines: list[list[object]] = []
    for target, source, method in product(series.targets, sources, series.methods):
        found, paper = (
            runs_of(select(rows, source=source, target=target), method),
            published.TRANSFER.get((source, target, method)),
        )
        if not (found or paper):
            continue
        pair = f"{titles[source]} → {titles[target]}"
        kept = ", ".join(map(str, values(found, "kept_round") or values(found, "kept_epoch")))
        labels = "".join(f"{count:,}" for count in values(found, "labels")[:1])
        likelier = _beside(found, "likelier_class", paper[0] if paper else None)
        own = [figure(found, "balanced_accuracy"), *_triple(found, paper)[1:], figure(found, "auroc")]
        name = TITLES[method] + ", no post-training" * (False in values(found, "post_trained"))
        last = figure(found, "validation_auroc" if method == "source-only" else "last_auroc")
        lines.append([pair, name, labels, len(found), kept, likelier, *own, last])
        if values(found, "recalibrated"):
            lines.append([pair, "threshold from the labels", *[""] * 4, figure(found, "recalibrated"), *[""] * 4])
    measures = ["BA, likelier class", "BA, own threshold", "accuracy", "F1", "AUROC"]
    return table(["", "method", "labels", "runs", "rounds kept", *measures, "last round's AUROC on the labels"], lines)


def _default(rows: list[Row], titles: dict[str, str]) -> str:
    def cell(sources: list[str], target: str) -> str:
        own = [row for row in select(rows, target=target) if row["source"] in sources]
        ours = ", ".join(figure(select(own, labelled=k), "balanced_accuracy", spread=False) for k in (False, True))
        if target not in PAPER_TARGETS:
            return ours
        return f"{ours} ({np.mean([published.TRANSFER[source, target, 'canmd'][0] for source in sources]):.3f})"

    if not rows:
        return "Not run."
    groups = [(titles[source], [source]) for source in SOURCES] + [("mean", list(SOURCES))]
    budgets = (max(values(select(rows, target=target), "labels"), default=0) for target in TARGETS)
    return table(
        ["source", *(f"{titles[target]}, 0 and {n:,} labels" for target, n in zip(TARGETS, budgets, strict=True))],
        [[name, *(cell(sources, target) for target in TARGETS)] for name, sources in groups],
    )
