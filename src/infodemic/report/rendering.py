"""From a run to its page."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from infodemic.coordination.groups import Group
from infodemic.detect.evaluation.metrics import HeldOut
from infodemic.detect.manifest import Card
from infodemic.errors import counted
from infodemic.files import whole_file
from infodemic.quality.auditing.findings import Finding
from infodemic.report import plots, workload
from infodemic.report.pseudonyms import Pseudonyms
from infodemic.report.selection import select
from infodemic.store.pictures import thumbnails_by_checksum
from infodemic.store.queue import Queue
from infodemic.store.register import Register
from infodemic.store.shares import Measured
from infodemic.store.snapshot import Snapshot
from infodemic.text.display import reach_in_words, readable

# These were set by looking at the page.
_SHORT_CHARACTERS, _SHORT_LINES = 300, 4
_SPREADERS = 8
_READING_STEPS = (25, 50, 100, 250, 500, 1000, 5000, 25_000, 100_000)


@dataclass(frozen=True)
class Report:
    """That of `train` has no queue, and nothing that follows it here."""

    card: Card
    threshold: float
    name: str
    """The files of posts, without their folders."""
    figures: Mapping[str, Any]
    inputs: list[tuple[str, str, str]]
    """For each: its role, its name and what it held."""
    findings: list[Finding]
    scores: np.ndarray
    flags: np.ndarray
    queue: Queue | None = None
    claims: Register | None = None
    held_out: HeldOut | None = None
    shares: list[Measured] = field(default_factory=list)
    """Oldest first, and this run's last."""
    labels: Mapping[str, int] = field(default_factory=dict)
    conflicts: list[dict[str, Any]] = field(default_factory=list)
    accounts: pl.DataFrame = field(default_factory=pl.DataFrame)
    groups: list[Group] = field(default_factory=list)
    number: int = 0
    thumbnails: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def of(cls, snapshot: Snapshot, claims: Register, card: Card, threshold: float) -> "Report":
        store, queue = snapshot.store, snapshot.queue
        held_out = store.select("SELECT * FROM held_out")
        return cls(
            card,
            threshold,
            snapshot.target.name,
            snapshot.run.figures,
            store.select("SELECT * FROM inputs"),
            [Finding(*row) for row in store.select("SELECT * FROM findings")],
            queue.scores,
            queue.flags,
            queue,
            claims,
            HeldOut(*map(np.array, zip(*held_out, strict=True))) if held_out else None,
            snapshot.shares,
            snapshot.tally.counts(),
            snapshot.conflicts(),
            snapshot.accounts,
            snapshot.groups(),
            snapshot.run.id,
            thumbnails_by_checksum(store, queue.posts),
        )


def write_report(report: Report, path: Path, pseudonyms: bool = False) -> None:
    with whole_file(path) as draft:
        draft.write_text(render(report, pseudonyms), encoding="utf-8")


def render(run: Report, pseudonyms: bool = False) -> str:
    import jinja2

    hiding = Pseudonyms(run.accounts["author"] if len(run.accounts) else []) if pseudonyms else None
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("infodemic.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,.0f}".format,
        "percent": _percent,
        "counted": counted,
        "reach": reach_in_words,
        "readable": readable,
        "account": hiding.account if hiding else str,
        "said": hiding.text if hiding else str,
        "span": _span,
        "base64": lambda content: base64.b64encode(content).decode(),
        "shortened": _shortened,
    }
    environment.tests |= {"web_link": lambda link: link.lower().startswith(("http://", "https://"))}
    queue, scored = run.queue, np.isfinite(run.scores)
    sample = run.held_out if run.card.trust.balanced_accuracy else None
    work = queue and sample and workload.workload(run.scores[scored], run.flags[scored], queue.labels[scored], sample)
    return environment.get_template("report.html").render(
        run=run,
        pseudonyms=pseudonyms,
        spreaders=run.accounts.head(_SPREADERS).to_dicts(),
        card=run.card,
        figures=run.figures,
        made=datetime.now(UTC),
        period=queue and queue.period_of(),
        shown=queue and run.claims and select(queue, run.claims),
        today=run.shares[-1] if run.shares else None,
        work=work,
        steps=[step for step in _READING_STEPS if step < scored.sum()][-6:],
        share_plot=plots.share_by_day(run.shares),
        reading_plot=work and plots.found_by_reading(work.found),
        calibration_plot=sample and plots.calibration(sample),
        score_plot=plots.distribution(run.scores[scored], run.flags[scored]),
    )


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.02 else f"{share:.0%}"


def _span(first: datetime, last: datetime) -> str:
    start, end = (f"{moment.day} {moment:%b %Y}" for moment in (first, last))
    return end if start == end else f"{start.removesuffix(f' {last.year}')} to {end}"


def _shortened(text: str) -> str:
    """The start of a long post, to the end of a word. A post that is only a little longer is left whole."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(text) <= 1.2 * _SHORT_CHARACTERS and len(text.splitlines()) <= 1.5 * _SHORT_LINES:
        return text
    start = "\n".join(lines[:_SHORT_LINES])
    return (start if len(start) <= _SHORT_CHARACTERS else start[:_SHORT_CHARACTERS].rsplit(" ", 1)[0]) + " …"
