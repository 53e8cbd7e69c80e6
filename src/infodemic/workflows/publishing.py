"""Recording an `adapt` run, and writing the queue, the claims and the report from what was recorded."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from infodemic.coordination.groups import groups_of
from infodemic.detect.detector import Detector, text_hashes
from infodemic.detect.manifest import Manifest
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.errors import counted
from infodemic.records.judgements import Judgement
from infodemic.records.table import Table
from infodemic.settings import MethodSettings
from infodemic.sources.files.in_memory import frame_with, is_frame
from infodemic.sources.files.writing import frame_of, write_table
from infodemic.store import recording
from infodemic.store.accounts import group_rows
from infodemic.store.claiming import add_claims, keep_fact_checks
from infodemic.store.pictures import add_thumbnails
from infodemic.store.posts import PostStore
from infodemic.store.queue import Queue
from infodemic.store.register import Register
from infodemic.store.run_folder import RunFolder, Store
from infodemic.store.snapshot import Snapshot
from infodemic.swapping import ACCOUNTS, CLAIMS, QUEUE, REPORT, check_not_held
from infodemic.text.repeats import sample_of
from infodemic.workflows.inputs import Inputs, Request, class_counts
from infodemic.workflows.memory import Memory
from infodemic.workflows.queueing import Scoring, in_light_of_claims
from infodemic.workflows.running import Fitted, Warnings, figures_of
from infodemic.workflows.streaming import ranking, with_columns, with_scores

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_POSTS_FOR_DRIFT = 1000
"""As many as the drift check reads."""


@dataclass(frozen=True)
class Adapted:
    """A run, before it is recorded."""

    request: Request
    inputs: Inputs
    memory: Memory
    settings: MethodSettings
    fitted: Fitted
    scoring: Scoring
    warnings: Warnings


@dataclass(frozen=True)
class Triage:
    """The frames are pandas ones if the target was, and otherwise polars ones."""

    queue: "pl.DataFrame | pd.DataFrame"
    claims: "pl.DataFrame | pd.DataFrame"
    detector: Detector


class Published(NamedTuple):
    table: Table
    """The target's rows as they were given, with the queue's columns."""
    order: np.ndarray
    claims: Register
    judgements: list[Judgement]
    """Those that the outputs show."""


def publish(run: Adapted, store: Store, folder: RunFolder | None) -> Published:
    """Record the run, and with a folder write its outputs.

    The run counts once its transaction ends. The outputs are staged within it, so until then the last run is whole.
    """
    memory, detector = run.memory, run.fitted.detector
    with (
        folder.staging(detector) if folder else nullcontext(("", Path())) as (token, staged),
        store.posts(writing=True) as posts,
    ):
        numbers = _record(run, posts, token)
        _remove_misread(Snapshot(posts, memory.tally, store.labels.judgements()))
        snapshot = Snapshot(posts, memory.tally, store.labels.judgements(), memory.arrival.posts.texts)
        add_claims(snapshot, memory.hints, run.scoring.embedder, memory.pool.texts)
        snapshot = replace(snapshot, judgements=store.labels.judgements())  # with the claims as they now are
        _complete(run, snapshot, folder)
        purged = recording.purge(snapshot, run.request.keep_days) if run.request.keep_days else 0
        table, order = _queue_table(run, snapshot.queue, numbers)
        register = snapshot.register(snapshot.queue)
        if folder:
            write_table(table.take(order.tolist()), staged / QUEUE)
            write_views(snapshot, register, detector, staged)
            check_not_held(folder.path)
            staying = [target.pool for target in posts.targets() if not target.purged]
            store.labels.change(memory.label_changes)
    if folder:
        store.labels.add_target(
            memory.pool.target, text_hashes(memory.pool.texts), sample_of(memory.pool.texts, _POSTS_FOR_DRIFT, 0)
        )
    if folder and run.request.keep_days:
        folder.remove_uploads(but=run.inputs.paths)
    if purged:
        store.labels.keep_only_targets(staying)
        store.vacuum()
        log.info("Removed %s of earlier days. Their labels and figures stay.", counted(purged, "post"))
    return Published(table, order, register, snapshot.judgements)


def write_views(snapshot: Snapshot, register: Register, detector: Detector | Manifest, folder: Path) -> None:
    """Write the outputs that need nothing but the workspace."""
    from infodemic.report.rendering import Report, write_report

    write_table(Table.from_frame(register.frame()), folder / CLAIMS)
    if len(accounts := snapshot.accounts):
        write_table(Table.from_frame(accounts), folder / ACCOUNTS)
    if snapshot.is_reportable:
        write_report(Report.of(snapshot, register, detector.card, detector.threshold), folder / REPORT)


def triage_of(published: Published, run: Adapted) -> Triage:
    (table, order, register, _), target = published, run.request.target
    claims = register.frame()
    if not is_frame(target):
        return Triage(frame_of(table)[order], claims, run.fitted.detector)
    own = len(target.columns)
    renamed = {old: new for old, new in zip(target.columns, table.names, strict=False) if str(old) != new}
    queue = frame_with(target, renamed, frame_of(Table(table.names[own:], table.columns[own:])))
    if isinstance(queue, pl.DataFrame):
        return Triage(queue[order], claims, run.fitted.detector)
    return Triage(queue.iloc[order], type(queue)(claims.to_dict(as_series=False)), run.fitted.detector)


def _record(run: Adapted, store: PostStore, token: str) -> np.ndarray:
    """Write all but the claims, and return the posts' numbers."""
    memory, fitted, scored, arrival = run.memory, run.fitted, run.scoring.scored, run.memory.arrival
    added = arrival.stored.count(0)
    if added < (rows := int((arrival.post_of_row >= 0).sum())):
        log.info("Posts that are new to the workspace: %s of the %s rows.", f"{added:,}", f"{rows:,}")
    if run.scoring.how:
        log.info("%s", run.scoring.how)
    if unread := [reason for reason in run.scoring.unread if reason]:
        log.warning(
            "%s cannot be read by this detector, and got no score. queue.csv says why.", counted(len(unread), "post")
        )
    figures = figures_of(fitted.detector) | {
        "new_posts": added,
        "unread": len(unread),
        "budget": run.request.budget,
        "max_posts": run.request.max_posts,
        "reading": run.inputs.options.model_dump(mode="json", exclude_defaults=True, exclude={"data_dir"}),
        "reach_unit": arrival.posts.reach_unit,
        "hints": len(memory.hints),
        "fact_checks": len(memory.fact_checks),
        "findings": [{"check": finding.check, "severity": finding.severity} for finding in fitted.findings],
    }
    # Scores from before the review's random labels were given stay, since they owe those nothing.
    if fitted.task.labels.sampled.any() and not any(answer.sampled for answer in memory.label_changes.added):
        for earlier in store.targets():
            if earlier.pool == memory.pool.target and np.isfinite(earlier.blind_scores).all():
                scored = replace(scored, blind_scores=earlier.blind_scores)
    number = recording.add_run(store, token, fitted.detector.card.method, figures)
    numbers = recording.add_posts(store, number, arrival, scored)
    add_thumbnails(store, arrival.posts, run.inputs.thumbnails)

    for role, files in (("source", run.inputs.sources), ("labels", run.inputs.labels), ("hints", run.inputs.hints)):
        for file in files:
            recording.add_import(store, number, role, file)
    recording.withdraw_hints(store, memory.withdrawn)
    for name, hints in memory.new_hints:
        recording.add_hints(store, hints, name, arrival.checksum)
    recording.set_fact_checks(store, memory.given_checks)
    names = FastSettings.model_fields.keys() - {"encoder", "device"}
    sources = [(source.texts, source.labels.tolist()) for source in fitted.task.sources]
    recording.set_task(store, sources, {name: value for name, value in run.settings if name in names})
    held_out = fitted.fit.held_out
    recording.set_rows(
        store,
        "held_out",
        list(zip(held_out.scores.tolist(), held_out.labels.tolist(), strict=True)) if held_out else [],
    )
    recording.set_rows(store, "findings", list(map(astuple, fitted.findings)))
    recording.set_rows(store, "inputs", _described(run))
    return numbers


def _remove_misread(snapshot: Snapshot) -> None:
    removed, staying = recording.remove_misread(snapshot)
    if removed:
        log.info("Removed the %s that a file gave before, since it is now read otherwise.", counted(removed, "post"))
    if staying:
        log.warning(
            "A file is now read otherwise. The %s that it gave before still count, since people have worked on them.",
            counted(staying, "post"),
        )


def _complete(run: Adapted, snapshot: Snapshot, folder: RunFolder | None) -> None:
    """Write what follows from the claims, and the run's last figures."""
    store, before = snapshot.store, snapshot.queue
    keep_fact_checks(store, before)
    snapshot.queue = queue = in_light_of_claims(before, run.fitted, run.request.budget)
    recording.set_scores(store, before, queue)
    for name, rows in group_rows(groups_of(queue.posts), queue.numbers).items():
        recording.set_rows(store, name, rows)
    snapshot.run.figures.update(
        snapshot.figures(),
        flagged=int(queue.flags.sum()),
        to_read=int(queue.read_first.sum()),
        matched=sum(map(bool, queue.matches)),
        passed_on=int((np.abs(queue.scores - before.scores) > 0).sum()),
        warnings=run.warnings.without_folders([*run.inputs.paths, *([folder.path] if folder else [])]),
    )
    recording.set_figures(store, snapshot.run.id, snapshot.run.figures)


def _queue_table(run: Adapted, queue: Queue, numbers: np.ndarray) -> tuple[Table, np.ndarray]:
    """Return the rows given, and their order from the highest score down."""
    arrival = run.memory.arrival
    places = np.append(np.searchsorted(queue.numbers, numbers), -1)[arrival.post_of_row]
    is_again = arrival.post_of_row >= 0
    is_again[arrival.rows] = False  # a row that was exported twice is still read once

    def by_row(column: Sequence[Any], blank: object = None, at: np.ndarray = places) -> list[Any]:
        return list(map([*column, blank].__getitem__, at.tolist()))

    columns = {name: by_row(column) for name, column in queue.columns(bool(run.memory.fact_checks)).items()}
    for row in np.flatnonzero(is_again):
        columns["read_first"][row] = 0
    scores, flags = (
        np.append(queue.scores, np.nan)[places],
        queue.flags[places] & ~(is_again & bool(run.request.budget)),
    )
    scored = with_scores(arrival.given.table, scores, flags, by_row(run.scoring.unread, "", arrival.post_of_row))
    return with_columns(scored, columns), ranking(scores)


def _described(run: Adapted) -> list[tuple[str, str, str]]:
    """For each input: its role, its name and what it held."""
    task, memory, how = run.fitted.task, run.memory, run.scoring.how
    arrival, counts = memory.arrival, memory.tally.counts()
    held = f"{counted(len(arrival.posts), 'post')} with text, in {counted(len(arrival.given), 'row')}"
    if how:
        held += f". The fit and the audit use a random sample of {len(task.target):,}"
    rows = [("Posts", arrival.given.name, held)]
    rows += [("Older topic", one.name, class_counts(one.labelled())) for one in run.inputs.sources]
    if len(task.labels):
        files = sorted({answer.giver for key in memory.tally.given for answer in memory.tally.given[key]})
        held = (
            f"{counts['misinformation']:,} misinformation and {counts['reliable']:,} fine, when the detector was fitted"
        )
        rows.append(("Labels", ", ".join(files + ["review"] * bool(memory.tally.answers)), held))
    if memory.hints:
        names = [Path(name).name for name, _ in memory.new_hints] + (
            [run.request.reader.name] if run.request.reader else []
        )
        rows.append(("Hints", ", ".join(names) or "kept", f"on {counted(len(memory.hints), 'post')}"))
    if checks := memory.fact_checks:
        rows.append(
            ("Fact-checks", ", ".join(sorted({Path(name).name for name, _ in checks})), counted(len(checks), "claim"))
        )
    return [*rows, ("Queue", QUEUE, how)] if how else rows
