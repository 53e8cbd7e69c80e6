"""The report of a run that has no claims."""

from typing import Any

from infodemic.claims.stream import Stream
from infodemic.desk.report import run
from infodemic.desk.report.rendering import render as render


def Run(detector: Any, _: Any, inputs: Any, findings: Any, posts: Any, scores: Any, held: Any, budget: Any) -> run.Run:
    flags = scores >= detector.threshold
    return run.Run(detector, posts.name, inputs, findings, Stream(posts.texts, scores), flags, held, budget)
