"""One run, from checked inputs to the run folder: audit, fit, score, report."""

import logging
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

import numpy as np

from infodemic.api.run_folder import RunFolder
from infodemic.api.scoring import flags_of, ranking, with_scores
from infodemic.auditing import run_checks
from infodemic.auditing.findings import Audited, Finding
from infodemic.data.posts import Posts, content_checksum
from infodemic.data.repeats import sample_of
from infodemic.methods.fitting import check_not_collapsed, detector_of, input_checksums
from infodemic.methods.interface import Method, Task
from infodemic.models.detector import Detector
from infodemic.reviewing.snapshot import Snapshot
from infodemic.settings import MethodSettings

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


def run(job: Job) -> Detector:
    method, settings, task = job.method, job.settings, job.task
    fingerprint = content_checksum([method.name, settings.model_dump(mode="json"), input_checksums(task)])
    with job.folder.claimed(fingerprint) if job.folder else nullcontext() as workspace:
        findings = [*job.findings, *run_checks(job.files, quick=True)]
        for finding in findings:
            if finding.severity != "low":
                # The evidence quotes posts, which stay out of logs.
                log.warning("Audit: %s (%s). The report has the details.", finding.check, finding.severity)
        fit = method.fit(replace(task, workspace=workspace), settings)
        detector, shown, queue = detector_of(fit, method, settings, task), job.files[0], None
        if job.target:
            row_scores = detector.score_texts(job.target.texts)
            scores = row_scores[~np.isnan(row_scores)]
            check_not_collapsed(detector, method, task, scores)
            flags = flags_of(row_scores, detector.threshold, job.budget)
            queue = with_scores(job.target.table, row_scores, flags).take(ranking(row_scores).tolist())
            log.info("Flagged %s of %s posts.", f"{flags.sum():,}", f"{len(scores):,}")
        else:
            check_not_collapsed(detector, method, task, np.zeros(0))
            texts = sample_of(shown.texts, _REPORTED_TRAINING_POSTS, 0)
            shown, scores = Audited(shown.name, texts, []), detector.score_texts(texts)
        if job.folder:
            from infodemic.report.page import Run, render

            report = render(Run(detector, job.inputs, findings, shown, scores, fit.held_out, job.budget))
            job.folder.write(detector, queue, report, job.snapshot)
    return detector
