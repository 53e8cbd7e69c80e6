"""`adapt`, from its inputs to its outputs. `_run` is the whole of it, step by step."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from infodemic.detect.detector import Detector
from infodemic.detect.methods import DEFAULT, methods_for
from infodemic.detect.methods.interface import Method, Task
from infodemic.errors import InputError
from infodemic.garbage import seldom_collected
from infodemic.launch import is_first_process
from infodemic.quality.auditing.findings import Audited
from infodemic.records.labelled import CheckedClaims, Labelled
from infodemic.settings import Device, MethodSettings
from infodemic.sources.reader import Input
from infodemic.store.run_folder import Store
from infodemic.workflows.configuration import configure
from infodemic.workflows.editing import Editor
from infodemic.workflows.engines import Engine
from infodemic.workflows.inputs import Inputs, Request, checked_start
from infodemic.workflows.memory import drift_findings, recall, with_asked_hints
from infodemic.workflows.publishing import Adapted, Triage, publish, triage_of
from infodemic.workflows.queueing import score_posts
from infodemic.workflows.running import collected_warnings, fit, run_folder
from infodemic.workflows.scoring import PathLike
from infodemic.workflows.sharing_on_ray import sharing_on

log = logging.getLogger(__name__)


def adapt(
    target: Input,
    source: Input = None,
    labels: Input = None,
    out: PathLike | None = None,
    *,
    hints: Input | Callable[[list[str]], Any] = None,
    fact_checks: Input = None,
    method: str | None = None,
    encoder: PathLike | None = None,
    seed: int | None = None,
    device: Device | None = None,
    prevalence: float | None = None,
    from_model: PathLike | None = None,
    labels_random: bool = False,
    labels_day: str | int | None = None,
    url: str | None = None,
    model: str | None = None,
    count: int | None = None,
    api_key: str | None = None,
    budget: int | None = None,
    max_posts: int | None = None,
    withdraw: PathLike | Sequence[PathLike] = (),
    keep_days: int | None = None,
    engine: str = "local",
    ray_address: str | None = None,
    workers: int | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Detector:
    """Make a detector for the topic of `target`, whose own labels are never read.

    `source` is labelled posts on older topics, and `labels` is labelled posts on the new one; `labels_random` says
    that they are a random sample of the target. `hints` is a model's or a rule's guesses, and `fact_checks` is claims
    that a desk has checked. Each of these is one input, or a list of paths, corpus names or data frames. `labels` and
    `hints` may also be a plain array, with an entry for each row of the target.

    `hints` may be a function that answers for a list of texts. It, or the language `model` at `url`, is shown at most
    `count` posts (300), in rounds.

    With `out`, the run folder is written, an interrupted run resumes, and the labels, hints and fact-checks that the
    folder has kept are used, but for those of the files named in `withdraw`. `keep_days` removes the posts of all but
    that many days. Of more than `max_posts` posts (20,000), a random sample that large is learned from, and the rest
    are scored through a cascade. The `engine` "ray" shares the work on single posts among `workers`, here or on the
    cluster at `ray_address`. Other keywords are the command's options, with underscores.
    """
    given = dict(locals())
    return _run(given | given.pop("settings"), wants_frames=False)[0]


def triage(
    target: Input, source: Input = None, labels: Input = None, out: PathLike | None = None, **options: Any
) -> Triage:
    """Do what `adapt` does, and return the queue and the claims as data frames. It needs no folder."""
    found = _run({"target": target, "source": source, "labels": labels, "out": out, **options}, wants_frames=True)[1]
    if found is None:
        raise InputError("triage runs in one process. To share fine-tuning, use adapt with --out.")
    return found


@seldom_collected()
def _run(given: dict[str, Any], wants_frames: bool) -> tuple[Detector, Triage | None]:
    request, rest = Request.of(given)
    where = Engine.checked(rest.pop("engine", None), rest.pop("ray_address", None), rest.pop("workers", None), "cpu")
    method, settings, options = configure(methods_for("adapt"), rest, request.config)
    with collected_warnings() as warnings, sharing_on(where):
        # Read the inputs, and join them with what the folder has kept. Whatever can be refused is refused here.
        inputs = Inputs.read(request, options)
        start = None if request.from_model is None else checked_start(Path(request.from_model), method, settings)
        folder = run_folder(request.out, [*inputs.paths, *([start] if start else [])], settings)
        store = folder.store if folder else Store(None)
        memory = recall(store, inputs, request, settings)
        texts = [memory.arrival.posts.texts[post] for post in memory.pooled]
        task = Task(texts, inputs.topics(), memory.labels, checked=memory.checked, start=start)
        task, settings = _usable(task, method, settings)
        method.check(task)

        with folder.claimed() if folder and is_first_process() else nullcontext():
            if request.reader and is_first_process():
                memory = with_asked_hints(memory, store, request, settings)
            if method.takes_hints:
                task = replace(task, hints=memory.hints)
            elif memory.hints:
                log.warning(
                    "%s does not learn from hints, so they only shape the claims. %s does.", method.name, DEFAULT
                )
            rows = (memory.arrival.rows[memory.pooled] + 1).tolist()
            audited = [Audited(memory.arrival.given.name, texts, [None] * len(texts), rows)]
            fitted = fit(
                method, settings, task, folder, audited + [Audited.of(one, one.name) for one in inputs.sources]
            )
            if not ((folder or wants_frames) and is_first_process()):
                return fitted.detector, None

            fitted = replace(fitted, findings=[*drift_findings(store, memory), *fitted.findings])
            scoring = score_posts(memory, fitted, settings, request.budget)
            run = Adapted(request, inputs, memory, settings, fitted, scoring, warnings)
            published = publish(run, store, folder)
    if folder and store.labels.judgements() != published.judgements:  # an edit came while the outputs were written
        Editor(folder.path).refresh()
    return fitted.detector, triage_of(published, run) if wants_frames else None


def _usable(task: Task, method: Method, settings: MethodSettings) -> tuple[Task, MethodSettings]:
    """Leave out what the method cannot learn from, and say so. The folder keeps it all the same."""
    if len(task.labels) and not method.learns_from_target:
        log.warning("%s takes nothing from the target, so its labels are not used.", method.name)
        task = replace(task, labels=Labelled.of())
    if len(task.checked) and not method.takes_hints:
        log.warning(
            "%s does not learn from fact-checks or verdicts, so they are only shown with the posts.", method.name
        )
        task = replace(task, checked=CheckedClaims())
    if task.start and not method.learns_from_target:
        if task.sources or settings.model_fields_set - {"encoder", "device", "seed"}:
            log.warning("%s with --from trains nothing, so --source and its settings are not used.", method.name)
        return replace(task, sources=[]), method.settings()
    return task, settings
