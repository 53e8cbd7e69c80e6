"""Making a detector: `adapt` and `train`."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from infodemic.auditing import conflicts
from infodemic.auditing.findings import Audited, Finding
from infodemic.desk.file_labels import label_changes
from infodemic.desk.pool import Pool
from infodemic.desk.run_folder import RunFolder
from infodemic.desk.snapshot import Snapshot
from infodemic.desk.store import LabelStore
from infodemic.desk.tally import Tally
from infodemic.errors import InputError
from infodemic.exporting.bulk import LEAST_TO_DISTIL
from infodemic.io.label_matching import match_labels
from infodemic.io.posts import Posts
from infodemic.io.reader import Input, Reader
from infodemic.methods import methods_for
from infodemic.methods.fast.settings import FastSettings
from infodemic.methods.interface import Method, Task, require_both_classes
from infodemic.models import bundle
from infodemic.models.detector import Detector
from infodemic.settings import EncoderSettings, MethodSettings
from infodemic.text.labelled import Labelled
from infodemic.text.repeats import sample_of
from infodemic.workflows.configuration import configure
from infodemic.workflows.running import Job, run
from infodemic.workflows.scoring import PathLike, check_budget

log = logging.getLogger(__name__)

MAX_POSTS = 20_000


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
    max_posts: int | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Detector:
    """Make a detector for the topic of `target`, whose own labels are never read.

    `source` is labelled posts on older topics: one input, or a list of paths, names or data frames.
    `labels` is labelled posts on the new topic; `labels_random` says that they are a random sample.
    With `out`, the run folder is written, an interrupted run resumes, and what was labelled there in
    review is used. Of more than `max_posts` posts (20,000), a random sample that large is learned from,
    and the rest are scored through a cascade. Other keywords are the command's options, with underscores.
    """
    chosen, checked, options = configure(methods_for("adapt"), {"method": method, **settings}, config)
    budget = check_budget(budget)
    if labels_random and labels is None:
        raise InputError("--labels-random describes the file of --labels, and none was given.")
    reader = Reader(options, several=True)
    posts = reader.read(target, "target")
    sources = [reader.read(one, "labelled") for one in _each_source(source)]
    labels_read = None if labels is None else reader.read(labels, "labels")
    known = match_labels(labels_read, posts, labels_random) if labels_read else Labelled.of()
    reader.check_options()
    start = None if from_model is None else _check_start(Path(from_model).expanduser(), chosen, checked)
    folder = _run_folder(out, [*reader.paths, *([start] if start else [])], checked)

    rows = [i for i, text in enumerate(posts.texts) if text]
    found = f"{len(rows):,} with text, of {len(posts.texts):,} rows"
    if len(rows) > (most := _most_posts(max_posts, checked)):
        # Sorted first, so that the same posts in another order give the same sample.
        rows = sample_of(sorted(rows, key=posts.texts.__getitem__), most, checked.seed)
        found += f". The fit, the audit, this report and review use a random sample of {most:,}"
        log.info("%s: %s (--max-posts).", posts.origin, found.replace("this report", "the report"))
    texts, ids = [posts.texts[i] for i in rows], [posts.ids[i] if posts.ids else "" for i in rows]
    frozen = FastSettings(**{key: value for key, value in checked if key in FastSettings.model_fields})
    snapshot = Snapshot(Pool(texts, ids), _topics(sources), known, frozen)
    inputs = [("Posts", _name(posts), found)]
    inputs += [("Older topic", _name(one), _counts(one.labelled())) for one in sources]
    inputs += [("Labels", _name(labels_read), _counts(known))] if labels_read else []
    history = LabelStore(folder.path).history() if folder else []
    given = (
        [
            replace(
                labels_read, texts=known.texts, ids=None, labels=known.labels.tolist(), sampled=known.sampled.tolist()
            )
        ]
        if labels_read
        else []
    )
    changes, findings = label_changes(given, history, snapshot.pool.target), list[Finding]()
    known = Tally(changes.applied(history)).labelled(snapshot.pool)
    if len(known) and not chosen.learns_from_target:
        log.warning("%s takes nothing from the target, so its labels are not used.", chosen.name)
        known = Labelled.of()

    if (
        start
        and not chosen.learns_from_target
        and (sources or checked.model_fields_set - {"encoder", "device", "seed"})
    ):
        log.warning("%s with --from trains nothing, so --source and its settings are not used.", chosen.name)
        snapshot, checked = replace(snapshot, sources=[]), chosen.settings()

    task = Task(texts, snapshot.sources, known, start=start)
    chosen.check(task)
    files = [Audited(_name(posts), texts, [None] * len(texts)), *(Audited.of(one, _name(one)) for one in sources)]
    if labels_read:
        findings += conflicts.check(Audited(_name(labels_read), snapshot.given.texts, snapshot.given.labels.tolist()))
    return run(Job(chosen, checked, task, folder, files, inputs, posts, snapshot, budget, findings, changes))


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
    folder, inputs = _run_folder(out, reader.paths, checked), [("Posts", _name(read), _counts(task.labels))]
    return run(Job(chosen, checked, task, folder, [Audited.of(read, _name(read))], inputs))


def _most_posts(given: int | None, settings: MethodSettings) -> int:
    if given is not None and not (isinstance(given, int) and given >= LEAST_TO_DISTIL):
        raise InputError(f"--max-posts: expected a whole number from {LEAST_TO_DISTIL} up, but it is {given!r}.")
    return given or max(MAX_POSTS, getattr(settings, "max_target_posts", 0))


def _name(posts: Posts) -> str:
    """Without its folder, since a report gets passed around."""
    return Path(posts.origin).name


def _counts(posts: Labelled) -> str:
    drawn = f"; {posts.sampled.sum():,} drawn at random" if posts.sampled.any() else ""
    return f"{posts.labels.sum():,} misinformation and {len(posts) - posts.labels.sum():,} reliable{drawn}"


def _each_source(source: Input) -> list[Input]:
    def is_whole_input(item: Any) -> bool:
        parts = item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
        holds_rows = any(isinstance(part, list | tuple) for part in parts) and not any(
            isinstance(part, str) for part in parts
        )
        return holds_rows or isinstance(item, str | os.PathLike) or hasattr(item, "columns")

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
