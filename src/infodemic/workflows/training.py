"""`train`: a detector from labelled posts, for their own topic."""

import os
from dataclasses import replace
from typing import Any

from infodemic.claims.stream import Stream
from infodemic.detect.detector import Detector
from infodemic.detect.methods import methods_for
from infodemic.detect.methods.interface import Task, require_both_classes
from infodemic.errors import InputError
from infodemic.launch import is_first_process
from infodemic.quality.auditing.findings import Audited
from infodemic.records.posts import Posts
from infodemic.settings import Device
from infodemic.sources.reader import Input, Reader
from infodemic.sources.several import name_of
from infodemic.store.labels import LabelChanges
from infodemic.store.recording import NewRun
from infodemic.store.run_folder import RunFolder
from infodemic.store.summary import figures_of
from infodemic.text.repeats import sample_of
from infodemic.workflows.configuration import configure
from infodemic.workflows.inputs import class_counts
from infodemic.workflows.running import Fitted, collected_warnings, fitting, run_folder
from infodemic.workflows.scoring import PathLike

_REPORTED_POSTS = 1000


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
        with fitting(chosen, checked, task, folder, [Audited.of(read, name_of(read))]) as fitted:
            if folder and is_first_process():
                _publish(read, fitted, folder, warnings.without_folders([*reader.paths, folder.path]))
    return fitted.detector


def _publish(posts: Posts, fitted: Fitted, folder: RunFolder, warnings: list[str]) -> None:
    from infodemic.report.rendering import render
    from infodemic.report.run import Run

    detector, texts = fitted.detector, sample_of(fitted.task.labels.texts, _REPORTED_POSTS, 0)
    scores = detector.score_texts(texts)
    report = Run(
        detector=detector,
        name=name_of(posts),
        inputs=[("Posts", name_of(posts), class_counts(fitted.task.labels))],
        findings=fitted.findings,
        warnings=warnings,
        stream=Stream(texts, scores),
        flags=scores >= detector.threshold,
        held_out=fitted.fit.held_out,
    )
    folder.write(detector, {}, render(report), NewRun(detector.card.method, figures_of(detector)), LabelChanges())
