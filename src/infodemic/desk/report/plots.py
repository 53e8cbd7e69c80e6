"""The report's plots, as images inside the page. No post text goes into them."""

import base64
import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from infodemic.evaluation.intervals import share_estimate

MISINFO, RELIABLE, GREY = "#b4411e", "#1c6395", "#5b6575"


def distribution(scores: np.ndarray, threshold: float) -> str:
    axes = _axes("score", "posts")
    sides = [scores[scores < threshold], scores[scores >= threshold]]
    axes.hist(
        sides, np.linspace(0, 1, 41).tolist(), stacked=True, color=[RELIABLE, MISINFO], label=["not flagged", "flagged"]
    )
    axes.set_xlim(0, 1)
    axes.axvline(threshold, color=GREY, linestyle="--", linewidth=1)
    return _image(axes)


def workload(scores: np.ndarray, labels: np.ndarray, all_scores: np.ndarray) -> str:
    """Precision and recall in a labelled sample, against how many of all the posts score as high."""
    order = np.argsort(-scores, kind="stable")
    found = labels[order].cumsum()
    reviewed = len(all_scores) - np.searchsorted(np.sort(all_scores), scores[order])
    axes = _axes("posts reviewed, highest score first", "")
    axes.plot(reviewed, found / np.arange(1, len(found) + 1), color=MISINFO, label="precision")
    axes.plot(reviewed, found / found[-1], color=RELIABLE, label="recall")
    axes.set(xlim=(0, len(all_scores)), ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _image(axes)


def calibration(scores: np.ndarray, labels: np.ndarray) -> str:
    bins = np.minimum((scores * 5).astype(int), 4)
    axes = _axes("score", "share that was misinformation")
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", linewidth=1, label="ideal")
    for number, which in enumerate(np.unique(bins)):
        share = share_estimate(int(labels[bins == which].sum()), int((bins == which).sum()))
        reach = [[share.value - share.low], [share.high - share.value]]
        name = None if number else "found (95% interval)"
        axes.errorbar(scores[bins == which].mean(), share.value, reach, fmt="o", color=MISINFO, capsize=3, label=name)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _image(axes)


def post_map(points: np.ndarray, flags: np.ndarray, clusters: np.ndarray, named: list[int]) -> str:
    axes = _axes("", "", height=4.2)
    for flag, colour, name in ((False, RELIABLE, "not flagged"), (True, MISINFO, "flagged")):
        axes.scatter(
            points[flags == flag, 0], points[flags == flag, 1], s=14, color=colour, alpha=0.65, linewidths=0, label=name
        )
    for number, cluster in enumerate(named, 1):
        x, y = np.median(points[clusters == cluster], axis=0)
        badge = {"boxstyle": "circle", "facecolor": "white", "edgecolor": GREY}
        axes.text(x, y, str(number), ha="center", va="center", bbox=badge)
    axes.set_axis_off()
    return _image(axes)


def _axes(x: str, y: str, height: float = 2.9) -> Axes:
    axes = Figure(figsize=(3.9, height), layout="constrained").subplots()
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _image(axes: Axes) -> str:
    axes.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    figure, stream = axes.get_figure(root=True), io.BytesIO()
    assert figure is not None
    figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
