"""From a finished run to the page."""

from datetime import UTC, datetime

import numpy as np

from infodemic.report import plots, workload
from infodemic.report.run import Run
from infodemic.report.selection import select

_SHORT_CHARACTERS, _SHORT_LINES = 300, 4
_READING_STEPS = (25, 50, 100, 250, 500, 1000, 5000, 25_000, 100_000)


def render(run: Run) -> str:
    import jinja2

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
        "counted": _counted,
        "span": _span,
        "shortened": _shortened,
    }
    environment.tests |= {"web_link": lambda link: link.lower().startswith(("http://", "https://"))}
    stream, card, labels = run.stream, run.detector.card, run.labels
    sample = run.held_out if run.claims and card.trust.balanced_accuracy else None
    work = sample and workload.workload(stream.scores, run.flags, labels, sample)
    return environment.get_template("report.html").render(
        run=run,
        card=card,
        made=datetime.now(UTC),
        period=stream.period_of(np.arange(len(labels))),
        total=len(stream.texts),
        flagged=int(run.flags.sum()),
        labelled_misinfo=int((labels == 1).sum()),
        labelled_fine=int((labels == 0).sum()),
        shown=select(run),
        today=run.shares[-1] if run.shares else None,
        work=work,
        steps=[step for step in _READING_STEPS if step < len(stream.texts)][-6:],
        share_plot=plots.share_by_day(run.shares),
        reading_plot=work and plots.found_by_reading(work.found),
        calibration_plot=sample and plots.calibration(sample),
        score_plot=plots.distribution(stream.scores, run.flags),
    )


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.02 else f"{share:.0%}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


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
