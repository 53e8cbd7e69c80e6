"""Results, as text for a terminal. Users' text is never read as markup or as control codes."""

import json
from dataclasses import asdict
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from infodemic.detect.evaluation.summary import Evaluation
from infodemic.detect.exporting.agreement import in_words
from infodemic.detect.manifest import Card
from infodemic.quality.auditing.findings import Finding
from infodemic.workflows.datasets import Status

_TITLES = {"macro_f1": "macro F1", "auroc": "AUROC", "misinfo_f1": "misinfo F1", "reliable_f1": "reliable F1"}


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def show_table(header: list[str], rows: list[list[str]]) -> None:
    table = Table(*header, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)


def show_evaluation(result: Evaluation, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2))
        return
    print(f"{result.posts:,} posts, {result.misinfo_posts:,} of them misinformation.")
    left_out = {
        "having no text or no label": result.skipped_rows,
        "being among the posts that the detector learned from": result.seen_in_training,
        "being in a language that the detector cannot read": result.unread_rows,
    }
    for cause, rows in left_out.items():
        if rows:
            print(f"Left out for {cause}: {rows:,} {'row' if rows == 1 else 'rows'}.")
    print()
    show_table(
        ["metric", "value", "95% interval", f"always {result.constant_answer}"],
        [
            [
                _TITLES.get(name, name.replace("_", " ")),
                _number(metric.value),
                "" if metric.value is None else f"{_number(metric.low)} to {_number(metric.high)}",
                _number(metric.constant),
            ]
            for name, metric in result.metrics.items()
        ],
    )
    print()
    counts = {cell: f"{count:,}" for cell, count in result.confusion.items()}
    show_table(
        ["labelled", "flagged", "not flagged"],
        [
            ["misinformation", counts["true_positive"], counts["false_negative"]],
            ["reliable", counts["false_positive"], counts["true_negative"]],
        ],
    )


def show_export(card: Card, out: Path) -> None:
    if card.export:
        print(f"Detector: {out} ({card.export.kind})")
        print(f"Beside the original, {in_words(card.export.agreement)}.")


def show_findings(findings: list[Finding], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"findings": [asdict(finding) for finding in findings]}, indent=2))
    elif findings:
        rows = [
            [f"{found.title}\n({found.check}, {found.severity})", f"{found.evidence}\n→ {found.advice}\n"]
            for found in findings
        ]
        show_table(["check", "evidence, and what to do"], rows)
    else:
        print("No findings.")


def show_corpora(statuses: list[Status]) -> None:
    for status in statuses:
        print(f"{status.name} ({status.credit}; terms: {status.terms})")
        for split, (posts, misinfo) in status.splits.items():
            print(f"  {f'{status.name}:{split}':<26}{posts:>8,} posts{misinfo:>8,} misinformation")
        if not status.splits:
            print(f"  Not here. {status.how_to_get}.")


def _number(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
