"""`adapt`: read the inputs, join them with what the folder has kept, fit, and write."""

import logging
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from infodemic.detect.detector import Detector
from infodemic.detect.methods import DEFAULT, methods_for
from infodemic.detect.methods.interface import Method, Task
from infodemic.errors import InputError
from infodemic.launch import is_first_process
from infodemic.quality.auditing import conflicts
from infodemic.quality.auditing.findings import Audited
from infodemic.records.fact_checks import checked_claims
from infodemic.records.labelled import CheckedClaims, Labelled
from infodemic.settings import Device
from infodemic.sources.reader import Input
from infodemic.sources.several import name_of
from infodemic.store.run_folder import Store, open_run
from infodemic.store.summary import summary
from infodemic.workflows.configuration import configure
from infodemic.workflows.inputs import Inputs, checked_start, fitted_rows, pool_of
from infodemic.workflows.memory import drift_findings, recall
from infodemic.workflows.publishing import Adapted, publish
from infodemic.workflows.running import collected_warnings, fitting, run_folder
from infodemic.workflows.scoring import PathLike, check_budget

log = logging.getLogger(__name__)


def adapt(
    target: Input,
    source: Input = None,
    labels: Input = None,
    out: PathLike | None = None,
    *,
    hints: Input = None,
    fact_checks: Input = None,
    method: str | None = None,
    encoder: PathLike | None = None,
    seed: int | None = None,
    device: Device | None = None,
    prevalence: float | None = None,
    from_model: PathLike | None = None,
    labels_random: bool = False,
    budget: int | None = None,
    max_posts: int | None = None,
    withdraw: PathLike | Sequence[PathLike] = (),
    keep_days: int | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Detector:
    """Make a detector for the topic of `target`, whose own labels are never read.

    `source` is labelled posts on older topics, and `labels` is labelled posts on the new one; `labels_random` says
    that they are a random sample of the target. `hints` is a model's or a rule's guesses, and `fact_checks` is claims
    that a desk has checked. Each of these is one input, or a list of paths, corpus names or data frames.

    With `out`, the run folder is written, an interrupted run resumes, and the labels, hints and fact-checks that the
    folder has kept are used, but for those of the files named in `withdraw`. `keep_days` removes the posts of all but
    that many days. Of more than `max_posts` posts (20,000), a random sample that large is learned from, and the rest
    are scored through a cascade. Other keywords are the command's options, with underscores.
    """
    named = {"method": method, "encoder": encoder, "seed": seed, "device": device, "prevalence": prevalence}
    chosen, checked, options = configure(methods_for("adapt"), named | settings, config)
    budget = check_budget(budget)
    withdrawn = [Path(one).name for one in ([withdraw] if isinstance(withdraw, str | os.PathLike) else withdraw)]
    if labels_random and labels is None:
        raise InputError("--labels-random describes the file of --labels, and none was given.")
    if keep_days is not None and not (isinstance(keep_days, int) and keep_days >= 1):
        raise InputError(f"--keep-days: expected a whole number from 1 up, but it is {keep_days!r}.")

    with collected_warnings() as warnings:
        inputs = Inputs.read(options, target, source, labels, hints, fact_checks)
        start = None if from_model is None else checked_start(Path(from_model), chosen, checked)
        folder = run_folder(out, [*inputs.paths, *([start] if start else [])], checked)
        store = folder.store if folder else Store.at(Path(os.devnull))
        rows = fitted_rows(inputs.target, max_posts, checked)
        pool, texts = pool_of(inputs.target, rows), [inputs.target.texts[i] for i in rows]
        memory = recall(store, inputs, pool, labels_random, withdrawn)
        claims = checked_claims([check for _, check in memory.fact_checks])
        task = _usable(Task(texts, inputs.topics(), memory.labels, hints=memory.hints, checked=claims), chosen)
        if start and not chosen.learns_from_target:
            if task.sources or checked.model_fields_set - {"encoder", "device", "seed"}:
                log.warning("%s with --from trains nothing, so --source and its settings are not used.", chosen.name)
            task, checked = replace(task, sources=[]), chosen.settings()

        files = [Audited(name_of(inputs.target), texts, [None] * len(texts), [i + 1 for i in rows])]
        files += [Audited.of(one, name_of(one)) for one in inputs.sources]
        with fitting(chosen, checked, replace(task, start=start), folder, files) as fitted:
            if folder and is_first_process():
                findings = [found for one in inputs.labels for found in conflicts.check(Audited.of(one, name_of(one)))]
                findings += [*drift_findings(store, memory.tally, pool), *fitted.findings]
                run = Adapted(inputs, rows, pool, memory, checked, fitted, findings)
                publish(run, folder, budget, keep_days, lambda: warnings.without_folders([*inputs.paths, folder.path]))
    return fitted.detector


def run_summary(folder: PathLike) -> dict[str, Any]:
    """Return the last `adapt` run's figures, top claims and posts to read first, as `--json` prints them."""
    return summary(open_run(Path(folder).expanduser()).posts)


def _usable(task: Task, method: Method) -> Task:
    """Leave out what the method cannot learn from, and say so. The folder keeps it all the same."""
    if len(task.labels) and not method.learns_from_target:
        log.warning("%s takes nothing from the target, so its labels are not used.", method.name)
        task = replace(task, labels=Labelled.of())
    if method.takes_hints:
        return task
    if len(task.hints):
        log.warning("%s does not learn from hints, so they are not used. Only %s does.", method.name, DEFAULT)
    if len(task.checked):
        log.warning("%s does not learn from fact-checks, so they are only matched to the posts.", method.name)
    return replace(task, hints={}, checked=CheckedClaims())
