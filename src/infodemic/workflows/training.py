"""`train`: a detector from labelled posts, for their own topic."""

import os
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from infodemic.detect.detector import Detector
from infodemic.detect.methods import methods_for
from infodemic.detect.methods.interface import Task, require_both_classes
from infodemic.errors import InputError
from infodemic.garbage import seldom_collected
from infodemic.launch import is_first_process
from infodemic.quality.auditing.findings import Audited
from infodemic.records.posts import Posts
from infodemic.settings import Device
from infodemic.sources.reader import Input, Reader
from infodemic.store.recording import add_run
from infodemic.store.run_folder import RunFolder
from infodemic.swapping import REPORT, check_not_held
from infodemic.text.repeats import sample_of
from infodemic.workflows.configuration import configure
from infodemic.workflows.inputs import class_counts
from infodemic.workflows.running import Fitted, collected_warnings, figures_of, fit, run_folder
from infodemic.workflows.scoring import PathLike

_REPORTED_POSTS = 1000
"""Enough for the plot of the scores."""


@seldom_collected()
def train(
    posts: Input,
    out: PathLike | None = None,
    *,
    method: str | None = None,
    encoder: PathLike | None = None,
    seed: int | None = None,
    device: Device | None = None,
    validation: Input = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Detector:
    """Make a detector from labelled posts, for their own topic.

    When fine-tuning, `validation` chooses the checkpoint and calibrates, in place of a held-out tenth. Other keywords
    are the command's options, with underscores.
    """
    if out is not None and not isinstance(out, str | os.PathLike):
        raise InputError(
            f"train's second argument is the folder to write, but it is a {type(out).__name__}. For texts and labels "
            "apart, use infodemic.train(list(zip(X, y))) or infodemic.MisinfoClassifier().fit(X, y)."
        )
    named = {"method": method, "encoder": encoder, "seed": seed, "device": device}
    chosen, checked, options = configure(methods_for("train"), named | settings, config)
    with collected_warnings() as warnings:
        reader = Reader(options, several=validation is not None)
        read = reader.read(posts, "labelled")
        task = Task([], labels=read.labelled())
        require_both_classes(task.labels, read.origin)
        if validation is not None:
            if not chosen.takes_validation:
                raise InputError(
                    f"--method {chosen.name} cross-validates on its training file. Leave out --validation."
                )
            task = replace(task, validation=reader.read(validation, "labelled").labelled())
            require_both_classes(task.validation, "--validation")
        reader.check_options()
        folder = run_folder(out, reader.paths, checked)
        if folder and (folder.store.last_run(adapting=True) or folder.store.labels.history()):
            raise InputError(
                f"--out {folder.path} is the folder of an adapt run, whose queue and report train would remove. "
                "Choose another folder, or give these posts to adapt with --labels."
            )
        chosen.check(task)
        with folder.claimed() if folder and is_first_process() else nullcontext():
            fitted = fit(chosen, checked, task, folder, [Audited.of(read, read.name)])
            if folder and is_first_process():
                _publish(read, fitted, folder, warnings.without_folders([*reader.paths, folder.path]))
    return fitted.detector


def _publish(posts: Posts, fitted: Fitted, folder: RunFolder, warnings: list[str]) -> None:
    from infodemic.report.rendering import Report, write_report

    detector, figures = fitted.detector, figures_of(fitted.detector)
    scores = detector.score_texts(sample_of(fitted.task.labels.texts, _REPORTED_POSTS, 0))
    inputs = [("Posts", posts.name, class_counts(fitted.task.labels))]
    flags, figures_shown = scores >= detector.threshold, figures | {"warnings": warnings}
    report = Report(
        detector.card, detector.threshold, posts.name, figures_shown, inputs, fitted.findings, scores, flags
    )
    with folder.staging(detector) as (token, staged), folder.store.posts(writing=True) as store:
        write_report(report, staged / REPORT)
        check_not_held(folder.path)
        add_run(store, token, detector.card.method, figures)
