"""From a finished run to the page."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import jinja2
import numpy as np

from infodemic.auditing.findings import Audited, Finding
from infodemic.desk.report import plots, themes
from infodemic.evaluation.held_out import HeldOut
from infodemic.models.detector import Detector, EmbeddingModel
from infodemic.text.cleaning import clean

_MAPPED_POSTS, _TOP_GROUPS, _LEAST_FOR_CURVES = 400, 10, 20


@dataclass(frozen=True)
class Run:
    detector: Detector
    model: EmbeddingModel
    inputs: list[tuple[str, str, str]]
    """For each: its role, its name and what it held."""
    findings: list[Finding]
    posts: Audited
    """The target, or for `train` a sample of the training posts."""
    scores: np.ndarray
    held_out: HeldOut | None
    budget: int | None


def render(run: Run) -> str:
    detector, held = run.detector, run.held_out
    flags = run.scores >= detector.threshold
    if held and (len(held.labels) < _LEAST_FOR_CURVES or len(set(held.labels)) < 2):
        held = None
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("infodemic.desk.report", ""), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"count": "{:,}".format, "percent": "{:.0%}".format}
    return environment.get_template("report.html").render(
        run=run,
        card=detector.card,
        date=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        flagged=int(flags.sum()),
        distribution=plots.distribution(run.scores, detector.threshold),
        held=held,
        workload=held and plots.workload(held.scores, held.labels, run.scores),
        calibration=held and plots.calibration(held.scores, held.labels),
        groups=_top_groups(run, flags),
        **_map(run, flags),
    )


def _top_groups(run: Run, flags: np.ndarray) -> list[dict[str, Any]]:
    """The flagged groups of near-repeats that were posted most often, and then the highest scores."""
    leaders, sizes = np.unique(run.posts.groups, return_counts=True)
    order = np.lexsort((-run.scores[leaders], -sizes, ~flags[leaders]))[:_TOP_GROUPS]
    return [
        {"text": run.posts.texts[leaders[i]], "copies": int(sizes[i]), "score": run.scores[leaders[i]]} for i in order
    ]


def _map(run: Run, flags: np.ndarray) -> dict[str, Any]:
    rows = np.random.default_rng(0).permutation(np.unique(run.posts.groups))[:_MAPPED_POSTS]
    texts = [run.posts.texts[row] for row in rows]
    vectors = run.model.vectors([clean(text, run.detector.cleaning) for text in texts])
    if vectors.shape[1] < 2 or len(np.unique(vectors, axis=0)) < themes.LEAST_POSTS:
        return {"map": None}
    points, clusters, found = themes.map_posts(vectors, texts, flags[rows])
    image = plots.post_map(points, flags[rows], clusters, [theme.cluster for theme in found])
    return {"map": image, "themes": found, "mapped": len(rows)}
