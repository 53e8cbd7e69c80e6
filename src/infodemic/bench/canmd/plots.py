"""The sweeps, and the maps of each method's features."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from infodemic.bench.canmd.profiles import CORPORA, TITLES
from infodemic.bench.store import Row
from infodemic.bench.tables import select, values
from infodemic.methods.finetune.canmd import CanmdSettings

SWEPT = {"contrastive_weight": "λ", "confidence_threshold": "τ"}


def sweep(tuned: list[Row], setting: str) -> dict[float, list[Row]]:
    """CANMD's runs with seed 0 at each value of one setting, the others being at their defaults."""
    found: dict[float, list[Row]] = {}
    for row in select(tuned, method="canmd", seed=0):
        if set(row["changes"]) <= {setting}:
            found.setdefault(row["changes"].get(setting, CanmdSettings.model_fields[setting].default), []).append(row)
    return dict(sorted(found.items()))


def plot_sweeps(tuned: list[Row], targets: tuple[str, ...], path: Path) -> str:
    chart = Figure(figsize=(8, 3), layout="constrained")
    for panel, (setting, symbol) in zip(chart.subplots(1, 2, sharey=True), SWEPT.items(), strict=True):
        runs = sweep(tuned, setting)
        for target in targets:
            scores = (values(select(rows, target=target), "balanced_accuracy") for rows in runs.values())
            means = [np.mean(found) if found else np.nan for found in scores]
            panel.plot([f"{value:g}" for value in runs], means, "o-", label=CORPORA[target].title)
        panel.set(xlabel=symbol, ylim=(0.5, 1))
    chart.axes[0].set_ylabel("balanced accuracy")
    chart.axes[0].legend()
    chart.savefig(path, dpi=100)
    return f"![Balanced accuracy against λ and τ]({path.name})"


def plot_maps(tuned: list[Row], path: Path) -> str:
    rows = [row for row in tuned if "map" in row]
    if not rows:
        return "Not run."
    sources = list(dict.fromkeys(row["source"] for row in rows))
    chart = Figure(figsize=(3.2 * len(TITLES), 3.2 * len(sources)), layout="constrained")
    for source, panels in zip(sources, chart.subplots(len(sources), len(TITLES), squeeze=False), strict=True):
        for (method, title), panel in zip(TITLES.items(), panels, strict=True):
            panel.set(title=f"{CORPORA[source].title}, {title}", xticks=[], yticks=[])
            for row in select(rows, source=source, method=method):
                x, y, label = np.array(row["map"]).T
                panel.scatter(x, y, 3, np.where(label, "tab:orange", "tab:blue"))
    chart.savefig(path, dpi=90)
    return f"![t-SNE of the features of Constraint's test posts]({path.name})"
