"""The maps of each method's features."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.canmd.profiles import CORPORA, TITLES
from benchmarks.store import Row
from benchmarks.tables import select


def plot_maps(tuned: list[Row], path: Path) -> str:
    rows = [row for row in tuned if "map" in row]
    if not rows:
        return "Not run."
    sources = list(dict.fromkeys(row["source"] for row in rows))
    titles = {method: title for method, title in TITLES.items() if select(rows, method=method)}
    chart = Figure(figsize=(3.2 * len(titles), 3.2 * len(sources)), layout="constrained")
    for source, panels in zip(sources, chart.subplots(len(sources), len(titles), squeeze=False), strict=True):
        for (method, title), panel in zip(titles.items(), panels, strict=True):
            panel.set(title=f"{CORPORA[source].title}, {title}", xticks=[], yticks=[])
            for row in select(rows, source=source, method=method):
                x, y, label = np.array(row["map"]).T
                panel.scatter(x, y, 3, np.where(label, "tab:orange", "tab:blue"))
    chart.savefig(path, dpi=90)
    return f"![t-SNE of the features of Constraint's test posts]({path.name})"
