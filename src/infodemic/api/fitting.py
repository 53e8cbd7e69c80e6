"""Making a detector: `adapt` and `train`."""

import logging
import os
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from infodemic.api.configuration import configure
from infodemic.api.run_folder import RunFolder
from infodemic.api.scoring import PathLike, check_budget, flags_of, ranking, with_scores
from infodemic.data.matching import match_labels
from infodemic.data.posts import Labelled, Posts, content_checksum
from infodemic.data.reader import Input, Reader
from infodemic.errors import InputError
from infodemic.methods import methods_for
from infodemic.methods.fitting import check_not_collapsed, fit_detector, input_checksums
from infodemic.methods.interface import Method, Task, require_both_classes
from infodemic.models import bundle
from infodemic.models.detector import Detector
from infodemic.settings import EncoderSettings, MethodSettings

log = logging.getLogger(__name__)


def adapt(
    target: Input,
    source: Input = None,
    labels: Input = None,
    out: PathLike | None = None,
    *,
    method: str | None = None,
    from_model: PathLike | None = None,
    labels_random: bool = False,
    budget: int | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Detector:
    """Make a detector for the topic of `target`, whose own labels are never read.

    `source` is labelled posts on older topics: one input, or a list of paths, names or data frames.
    `labels` is labelled posts on the new topic; `labels_random` says that they are a random sample.
    With `out`, the run folder is written and an interrupted run resumes. Other keywords are the
    command's options, with underscores.
    """
    chosen, checked, options = configure(methods_for("adapt"), {"method": method, **settings}, config)
    budget = check_budget(budget)
    if labels_random and labels is None:
        raise InputError("--labels-random describes the file of --labels, and none was given.")
    reader = Reader(options, several=True)
    posts = reader.read(target, "target")
    sources = [reader.read(one, "labelled") for one in _each_source(source)]
    known = Labelled.of() if labels is None else match_labels(reader.read(labels, "labels"), posts)
    reader.check_options()
    if labels_random:
        known = replace(known, sampled=np.ones(len(known), dtype=bool))
    if len(known) and not chosen.learns_from_target:
        log.warning("%s takes nothing from the target, so --labels is not used.", chosen.name)
        known = Labelled.of()

    start = None if from_model is None else _check_start(Path(from_model).expanduser(), chosen, checked)
    task = Task([text for text in posts.texts if text], _topics(sources), known, start=start)
    folder = _run_folder(out, [*reader.paths, *([start] if start else [])], checked)
    chosen.check(task)
    return _run(chosen, checked, task, folder, posts, budget)


def train(
    posts: Input,
    out: PathLike | None = None,
    *,
    method: str | None = None,
    validation: Input = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Detector:
    """Make a detector from labelled posts, for their own topic.

    When fine-tuning, `validation` chooses the checkpoint and calibrates, in place of a held-out tenth.
    """
    chosen, checked, options = configure(methods_for("train"), {"method": method, **settings}, config)
    reader = Reader(options, several=validation is not None)
    read = reader.read(posts, "labelled")
    task = Task([], labels=read.labelled())
    require_both_classes(task.labels, read.origin)
    if validation is not None:
        if not chosen.takes_validation:
            raise InputError(f"--method {chosen.name} cross-validates on its training file. Leave out --validation.")
        task = replace(task, validation=reader.read(validation, "labelled").labelled())
        require_both_classes(task.validation, "--validation")
    reader.check_options()
    chosen.check(task)
    return _run(chosen, checked, task, _run_folder(out, reader.paths, checked))


def _run(
    method: Method,
    settings: MethodSettings,
    task: Task,
    folder: RunFolder | None,
    target: Posts | None = None,
    budget: int | None = None,
) -> Detector:
    fingerprint = content_checksum([method.name, settings.model_dump(mode="json"), input_checksums(task)])
    with folder.claimed(fingerprint) if folder else nullcontext() as workspace:
        detector = fit_detector(method, settings, replace(task, workspace=workspace))
        queue = None
        if target:
            scores = detector.score_texts(target.texts)
            check_not_collapsed(detector, method, task, scores[~np.isnan(scores)])
            flags = flags_of(scores, detector.threshold, budget)
            queue = with_scores(target.table, scores, flags).take(ranking(scores).tolist())
            log.info("Flagged %s of %s posts.", f"{flags.sum():,}", f"{len(task.target):,}")
        else:
            check_not_collapsed(detector, method, task, np.zeros(0))
        if folder:
            folder.write(detector, queue)
    return detector


def _each_source(source: Input) -> list[Input]:
    def is_whole_input(item: Any) -> bool:
        return isinstance(item, str | os.PathLike) or hasattr(item, "columns")

    if source is None:
        return []
    return list(source) if isinstance(source, list | tuple) and all(map(is_whole_input, source)) else [source]


def _topics(sources: list[Posts]) -> list[Labelled]:
    """Each file is a topic, except that files of one class, such as fake.csv and real.csv, make one together."""
    labelled = [source.labelled() for source in sources]
    topics = [posts for posts in labelled if posts.rarest]
    if halves := [source for source, posts in zip(sources, labelled, strict=True) if not posts.rarest]:
        topics.append(Labelled.joined([source.labelled() for source in halves]))
        require_both_classes(topics[-1], ", ".join(source.origin for source in halves))
    return topics


def _check_start(path: Path, method: Method, settings: MethodSettings) -> Path:
    folder = bundle.locate(path)
    manifest = bundle.read_manifest(folder)
    if not method.takes_start:
        raise InputError(f"--method {method.name} cannot start --from a detector. Give the older posts with --source.")
    if manifest.kind != "classifier":
        raise InputError(
            f"--from {path}: expected a fine-tuned detector, but it was made by {manifest.card.method}. "
            "Make one with `infodemic train --method finetune`."
        )
    named = _encoder(settings)
    if named and manifest.card.encoder not in (named, f"local:{Path(named).name}"):
        raise InputError(f"--from {path} brings its own encoder, {manifest.card.encoder}. Leave out --encoder.")
    return folder


def _run_folder(out: PathLike | None, inputs: list[Path], settings: MethodSettings) -> RunFolder | None:
    encoder = _encoder(settings)
    return None if out is None else RunFolder(out, [*inputs, *([Path(encoder)] if encoder else [])])


def _encoder(settings: MethodSettings) -> str | None:
    return settings.encoder if isinstance(settings, EncoderSettings) else None
