"""The evidence for the defaults. It is all from the labelled posts, and none from a test split."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.canmd.findings import paired, runs_of
from benchmarks.canmd.profiles import CORPORA, PAPER_TARGETS, TITLES, Sweep, settings_of
from benchmarks.store import Row
from benchmarks.tables import figure, select, table, values


def sweep_table(rows: list[Row], sweeps: list[Sweep]) -> str:
    targets = [CORPORA[target].title for target in PAPER_TARGETS]
    header = ["", *targets, "mean", "AUROC less the default's", "last epoch's AUROC", "runs"]
    return table(header, _lines(rows, sweeps))


def _lines(rows: list[Row], sweeps: list[Sweep]) -> Iterator[list[object]]:
    rows = [row for row in rows if row["target"] in PAPER_TARGETS]
    unadapted = runs_of(rows, "source-only")
    yield ["no adaptation", *_by_target(unadapted), "", "", len(unadapted)]
    for sweep in sweeps:
        for value in sweep.values:
            found, is_default = _at(rows, sweep, value), settings_of(sweep.method)[sweep.setting] == value
            name = f"{TITLES[sweep.method]}, {sweep.symbol} = {value:g}" + " (default)" * is_default
            gain = "" if is_default else _gain(found, runs_of(rows, sweep.method))
            yield [name, *_by_target(found), gain, figure(found, "last_auroc", spread=False), len(found)]


def _at(rows: list[Row], sweep: Sweep, value: float) -> list[Row]:
    return runs_of(rows, sweep.method, **{sweep.setting: value})


def _by_target(rows: list[Row]) -> list[str]:
    groups = [*(select(rows, target=target) for target in PAPER_TARGETS), rows]
    return [
        "not run"
        if not group
        else ", ".join(figure(group, field, spread=False) for field in ("validation", "validation_auroc"))
        for group in groups
    ]


def _gain(rows: list[Row], defaults: list[Row]) -> str:
    """The mean difference of paired runs, with its standard error."""
    pairs = [[row.get("validation_auroc") for row in pair] for pair in paired(rows, defaults, "seed")]
    gains = np.array([a - b for a, b in pairs if a is not None and b is not None])
    if len(gains) < 2:
        return ""
    return f"{gains.mean():+.3f} ± {gains.std(ddof=1) / np.sqrt(len(gains)):.3f}"


def plot_sweeps(rows: list[Row], sweeps: list[Sweep], path: Path) -> str:
    chart = Figure(figsize=(3 * len(sweeps), 3), layout="constrained")
    for panel, sweep in zip(chart.subplots(1, len(sweeps), sharey=True), sweeps, strict=True):
        for target in PAPER_TARGETS:
            scores = (
                values(_at(select(rows, target=target), sweep, value), "validation_auroc") for value in sweep.values
            )
            means = [np.mean(found) if found else np.nan for found in scores]
            panel.plot([f"{value:g}" for value in sweep.values], means, "o-", label=CORPORA[target].title)
        panel.set(xlabel=f"{TITLES[sweep.method]}: {sweep.symbol}", ylim=(0.35, 1))
    chart.axes[0].set_ylabel("AUROC on the labels")
    chart.axes[-1].legend()
    chart.savefig(path, dpi=100)
    return f"![AUROC on the labels against each setting]({path.name})"
