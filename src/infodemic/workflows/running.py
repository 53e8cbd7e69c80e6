"""One run, from checked inputs to the run folder: audit, fit, score, report."""

import logging
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

import numpy as np

from infodemic.auditing import run_checks
from infodemic.auditing.findings import Audited, Finding
from infodemic.desk.days import day_of
from infodemic.desk.recording import NewRun, PostRow
from infodemic.desk.run_folder import RunFolder
from infodemic.desk.snapshot import Snapshot
from infodemic.desk.store import LabelChanges
from infodemic.desk.summary import figures_of
from infodemic.errors import InputError
from infodemic.exporting.bulk import cascade_margins
from infodemic.io.posts import Posts
from infodemic.launch import is_first_process, process_count
from infodemic.methods.finetune.training.settings import TrainingSettings
from infodemic.methods.fitting import check_not_collapsed, detector_of, input_checksums
from infodemic.methods.interface import Method, Task
from infodemic.models.detector import Detector
from infodemic.settings import MethodSettings
from infodemic.text.labelled import content_checksum
from infodemic.text.repeats import sample_of
from infodemic.workflows.streaming import flags_of, ranking, with_scores

log = logging.getLogger(__name__)

_REPORTED_TRAINING_POSTS = 1000


@dataclass(frozen=True)
class Job:
    method: Method
    settings: MethodSettings
    task: Task
    folder: RunFolder | None
    files: list[Audited]
    """What to audit. The posts that the report is about come first."""
    inputs: list[tuple[str, str, str]]
    target: Posts | None = None
    snapshot: Snapshot | None = None
    budget: int | None = None
    findings: list[Finding] = field(default_factory=list)
    changes: LabelChanges = field(default_factory=LabelChanges)


def run(job: Job) -> Detector:
    method, settings, task = job.method, job.settings, job.task
    if process_count() > 1 and not isinstance(settings, TrainingSettings):
        raise InputError(
            f"This is one of {process_count()} processes (WORLD_SIZE). They can share fine-tuning, but not --method "
            f"{method.name}. Run it alone."
        )
    fingerprint = content_checksum(
        [method.name, process_count(), settings.model_dump(mode="json"), input_checksums(task)]
    )
    with job.folder.claimed(fingerprint) if job.folder and is_first_process() else nullcontext() as workspace:
        findings = [*job.findings, *run_checks(job.files, quick=True)]
        for finding in findings:
            if finding.severity != "low":
                # The evidence quotes posts, which stay out of logs.
                log.warning("Audit: %s (%s). The report has the details.", finding.check, finding.severity)
        fit = method.fit(replace(task, workspace=workspace), settings)
        detector, shown, queue = detector_of(fit, method, settings, task), job.files[0], None
        inputs = job.inputs
        if not is_first_process():
            return detector
        if job.target:
            margins = detector.margins(task.target)
            scores = detector.calibration(margins)
            check_not_collapsed(detector, method, task, scores)
            known = dict(zip(task.target, margins.tolist(), strict=True))
            row_margins, how = cascade_margins(detector, job.target.texts, known, len(task.target) // 2, job.budget)
            if len(task.target) < np.isfinite(row_margins).sum():
                log.info("%s", how)
                inputs = [*inputs, ("Queue", "queue.csv", how)]
            row_scores = detector.calibration(row_margins)
            flags = flags_of(row_scores, detector.threshold, job.budget)
            queue = with_scores(job.target.table, row_scores, flags).take(ranking(row_scores).tolist())
            log.info("Flagged %s of %s posts.", f"{flags.sum():,}", f"{np.isfinite(row_scores).sum():,}")
        else:
            check_not_collapsed(detector, method, task, np.zeros(0))
            texts = sample_of(shown.texts, _REPORTED_TRAINING_POSTS, 0)
            shown, scores = Audited(shown.name, texts, []), detector.score_texts(texts)
        if job.folder:
            from infodemic.desk.report.page import Run, render

            report = render(Run(detector, fit.model, inputs, findings, shown, scores, fit.held_out, job.budget))
            new = NewRun(method.name, figures_of(detector))
            if job.target and job.snapshot:
                pool, pooled = job.snapshot.pool, Counter(task.target)
                ids, rows = job.target.ids or [""] * len(row_scores), []
                for text, post_id, score, flag in zip(
                    job.target.texts, ids, row_scores.tolist(), flags.tolist(), strict=True
                ):
                    if text:
                        pooled[text] -= 1
                        rows.append(PostRow(text, post_id, pooled[text] >= 0, score, flag))
                kept = {
                    "sources": [[source.texts, source.labels.tolist()] for source in task.sources],
                    "settings": job.snapshot.settings.model_dump(mode="json", exclude={"encoder", "device"}),
                }
                new = replace(new, day=day_of(job.target, pool, job.folder.store.posts.days()), posts=rows, kept=kept)
            job.folder.write(detector, {} if queue is None else {"queue.csv": queue}, report, new, job.changes)
    return detector
