"""Writing an `adapt` run into its folder: the queue, the claims, the report, and what later runs need."""

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from infodemic.claims.records import CLAIM_COLUMNS, claim_rows
from infodemic.detect.detector import text_hashes
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.quality.auditing.findings import Finding
from infodemic.records.fact_checks import checked_claims
from infodemic.records.table import Table
from infodemic.settings import MethodSettings
from infodemic.sources.several import name_of
from infodemic.store.days import blind_scores, day_of, days_before
from infodemic.store.pool import Pool
from infodemic.store.posts import Day
from infodemic.store.recording import NewRun, purge
from infodemic.store.run_folder import RunFolder
from infodemic.store.shares import shares_by_day
from infodemic.store.summary import figures_of
from infodemic.swapping import CLAIMS, QUEUE
from infodemic.text.repeats import sample_of
from infodemic.workflows.grouping import Grouping
from infodemic.workflows.inputs import Inputs, class_counts
from infodemic.workflows.memory import Memory
from infodemic.workflows.queueing import Queue, queue_of
from infodemic.workflows.running import Fitted

log = logging.getLogger(__name__)

_POSTS_FOR_DRIFT = 1000


@dataclass(frozen=True)
class Adapted:
    """A run, up to its fit."""

    inputs: Inputs
    pooled_rows: list[int]
    pool: Pool
    memory: Memory
    settings: MethodSettings
    fitted: Fitted
    findings: list[Finding]


def publish(
    run: Adapted, folder: RunFolder, budget: int | None, keep_days: int | None, warnings: Callable[[], list[str]]
) -> None:
    from infodemic.report.rendering import render
    from infodemic.report.run import Run

    store, memory, fitted = folder.store, run.memory, run.fitted
    days = store.posts.days()
    day = _with_blind_scores(day_of(run.inputs.target, run.pool, days), run)
    before = days_before(day, days)
    grouping = Grouping(store.posts, run.pool, before[-1].id if before else None, fitted.fit.encoder)
    checks = [check for _, check in memory.fact_checks]
    queue = queue_of(run.inputs.target, fitted, run.settings, budget, memory.tally, checks, grouping.claims_of)
    if queue.how:
        log.info("%s", queue.how)

    shares, claims = shares_by_day([*before, day], memory.tally), claim_rows(queue.claims)
    report = Run(
        detector=fitted.detector,
        name=day.name,
        inputs=_described(run, queue),
        findings=run.findings,
        warnings=warnings(),
        stream=queue.stream,
        flags=queue.flags,
        held_out=fitted.fit.held_out,
        budget=budget,
        claims=queue.claims,
        shares=shares,
    )
    figures = figures_of(
        fitted.detector,
        shares,
        flagged=int(queue.flags.sum()),
        budget=budget,
        claims=len(claims),
        reach_unit=queue.stream.reach_unit,
        hints=len(memory.hints),
        fact_checks=len(checks),
        matched=sum(map(bool, queue.stream.matches or [])),
        findings=[{"check": finding.check, "severity": finding.severity} for finding in run.findings],
        warnings=report.warnings,
        days=[asdict(share) for share in shares],
    )
    others = sorted((one for one in days if one.id != day.id and not one.purged), key=lambda one: -one.run)
    staying, going = ([day, *others[: keep_days - 1]], others[keep_days - 1 :]) if keep_days else ([], [])
    posts = queue.stored(set(run.pooled_rows))
    kept = _kept(run) | grouping.kept(queue.stream, queue.claims, staying if going else None)
    new = NewRun(figures["method"], figures, day, posts, claims, memory.new_hints, memory.withdrawn, kept)
    claims_table = Table(list(CLAIM_COLUMNS), [[claim[name] for claim in claims] for name in CLAIM_COLUMNS])
    folder.write(
        fitted.detector, {QUEUE: queue.table(), CLAIMS: claims_table}, render(report), new, memory.label_changes
    )
    store.labels.add_target(day.target, text_hashes(run.pool.texts), sample_of(run.pool.texts, _POSTS_FOR_DRIFT, 0))
    if going:
        store.labels.keep_only_targets(one.target for one in staying)
        purge(store.posts, [one.id for one in going])
        log.info("Removed %s posts of earlier days. Their labels and figures stay.", f"{sum(d.posts for d in going):,}")


def _with_blind_scores(day: Day, run: Adapted) -> Day:
    """Scores from before the review's random labels were given stay, since they owe those nothing."""
    fitted, has_new_sample = run.fitted, any(answer.sampled for answer in run.memory.label_changes.added)
    if fitted.task.labels.sampled.any() and not has_new_sample and np.isfinite(day.blind_scores).all():
        return day
    scores = dict(zip(fitted.task.target, fitted.detector.calibration(fitted.margins).tolist(), strict=True))
    return replace(day, blind_scores=blind_scores(run.pool, scores, fitted.task.labels, fitted.fit.held_out))


def _described(run: Adapted, queue: Queue) -> list[tuple[str, str, str]]:
    """For each input: its role, its name and what it held."""
    target, task, memory = run.inputs.target, run.fitted.task, run.memory
    held = f"{len(queue.rows):,} with text, of {len(target.texts):,} rows"
    if queue.how:
        held += f". The fit and the audit use a random sample of {len(task.target):,}"
    rows = [("Posts", name_of(target), held)]
    rows += [("Older topic", name_of(one), class_counts(one.labelled())) for one in run.inputs.sources]
    files = sorted({answers[0].origin for answers in memory.tally.given.values()})
    if len(task.labels):
        rows.append(("Labels", ", ".join(files + ["review"] * bool(memory.tally.answers)), class_counts(task.labels)))
    if len(task.hints):
        rows.append(("Hints", ", ".join(map(name_of, run.inputs.hints)) or "kept", f"on {len(task.hints):,} posts"))
    if checks := memory.fact_checks:
        rows.append(("Fact-checks", ", ".join(sorted({name for name, _ in checks})), f"{len(checks):,} claims"))
    return [*rows, ("Queue", QUEUE, queue.how)] if queue.how else rows


def _kept(run: Adapted) -> dict[str, Any]:
    checks, names = run.memory.fact_checks, FastSettings.model_fields.keys() - {"encoder", "device"}
    return {
        "sources": [[source.texts, source.labels.tolist()] for source in run.fitted.task.sources],
        "settings": {name: value for name, value in run.settings if name in names},
        "fact_checks": [[name, vars(check)] for name, check in checks],
        "checked": vars(checked_claims([check for _, check in checks])),
    }
