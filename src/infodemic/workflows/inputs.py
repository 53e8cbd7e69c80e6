"""Reading and checking what `adapt` is given, before any model is loaded."""

import logging
import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from infodemic.asking.readers import PostReader
from infodemic.detect import bundle
from infodemic.detect.exporting.distilling import LEAST_TO_DISTIL
from infodemic.detect.methods.interface import Method, require_both_classes
from infodemic.errors import InputError, listing
from infodemic.records.fact_checks import FactCheck
from infodemic.records.labelled import Labelled
from infodemic.records.posts import Posts, unit_of
from infodemic.settings import MethodSettings
from infodemic.sources.fact_checks import read_fact_checks
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Input, Reader, each_input
from infodemic.text.repeats import sample_of
from infodemic.workflows.asking import reader_for
from infodemic.workflows.pictures import Pictures
from infodemic.workflows.scoring import PathLike, check_budget
from infodemic.workflows.target_folder import read_target

log = logging.getLogger(__name__)

MAX_POSTS = 20_000
"""About as many as the default encoder reads in two minutes on two cores."""


@dataclass(frozen=True)
class DescribedFile(os.PathLike[str]):
    """An input with reading options of its own, as the page gives them. The command's options serve every file."""

    path: Path
    options: ReadOptions
    labels_random: bool = False
    labels_day: str | None = None

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Request:
    """The arguments of `adapt` that are neither a method's settings nor reading options."""

    target: Input
    source: Input = None
    labels: Input = None
    hints: Input = None
    fact_checks: Input = None
    out: PathLike | None = None
    reader: PostReader | None = None
    """The language model, or the function that was given as hints."""
    count: int | None = None
    from_model: PathLike | None = None
    labels_random: bool = False
    labels_day: str | None = None
    budget: int | None = None
    max_posts: int | None = None
    withdraw: tuple[str, ...] = ()
    keep_days: int | None = None
    config: PathLike | None = None

    @classmethod
    def of(cls, given: dict[str, Any]) -> tuple["Request", dict[str, Any]]:
        """Return the checked request, and the keywords that are left."""
        rest = dict(given)
        own = {one.name: rest.pop(one.name) for one in fields(cls) if one.name in rest and one.name != "reader"}
        reader = reader_for(
            own.get("hints"), *(rest.pop(name, None) for name in ("url", "model", "api_key", "parallel"))
        )
        files, day = own.get("withdraw") or (), own.get("labels_day")
        own |= {
            "reader": reader,
            "hints": None if callable(own.get("hints")) else own.get("hints"),
            "budget": check_budget(own.get("budget")),
            "labels_day": None if day is None else str(day),
            "withdraw": tuple(map(os.fspath, [files] if isinstance(files, str | os.PathLike) else files)),
        }
        return cls(**own), rest

    def __post_init__(self) -> None:
        for option, value, least in (
            ("--keep-days", self.keep_days, 1),
            ("--count", self.count, 1),
            ("--max-posts", self.max_posts, LEAST_TO_DISTIL),
        ):
            if value is not None and not (isinstance(value, int) and value >= least):
                raise InputError(f"{option}: expected a whole number from {least} up, but it is {value!r}.")
        if self.labels_random and self.labels is None:
            raise InputError("--labels-random describes the file of --labels, and none was given.")
        if self.labels_day is not None and self.labels is None and self.hints is None:
            raise InputError("--labels-day describes the ids in --labels or --hints, and neither was given.")
        if self.count is not None and not self.reader:
            raise InputError("--count is how many posts a language model reads. Name one with --url and --model.")


@dataclass(frozen=True)
class Inputs:
    targets: list[Posts]
    sources: list[Posts]
    labels: list[Posts]
    hints: list[Posts]
    fact_checks: list[tuple[str, FactCheck]]
    """Each with its file's path."""
    paths: list[Path]
    options: ReadOptions
    described: dict[Path | None, DescribedFile]
    thumbnails: dict[str, bytes]

    @classmethod
    def read(cls, request: Request, options: ReadOptions) -> "Inputs":
        reader, described = Reader(options, several=True), dict[Path | None, DescribedFile]()

        def reader_of(one: Input) -> Reader:
            if not isinstance(one, DescribedFile):
                return reader
            described[one.path] = one
            reader.paths.append(one.path)
            return Reader(one.options, several=True)

        given_targets = each_input(request.target, may_be_posts=True) or [request.target]
        pictures = Pictures()
        others = {role: getattr(request, role) for role in ("source", "fact_checks", "labels", "hints", "target")}
        targets = [posts for one in given_targets for posts in read_target(one, reader_of(one), request.out, others)]
        targets = pictures.added_to(targets)
        unit = unit_of(targets)
        if unused := [one.name for one in targets if one.reach_unit not in ("", unit)]:
            log.warning("Reach counts %s, as most rows do, so that of %s is not used.", unit, listing(unused, 3))
        pictures.require_text(targets)

        def on_target(given: Input, use: Literal["labels", "hints"]) -> list[Posts]:
            _check_same_index(request.target, given, use)
            aligned = None if given is None else reader.aligned(given, Posts.joined(targets), use)
            return [reader_of(one).read(one, use) for one in each_input(given)] if aligned is None else [aligned]

        inputs = cls(
            targets,
            [reader.read(one, "labelled") for one in each_input(request.source)],
            on_target(request.labels, "labels"),
            on_target(request.hints, "hints"),
            [
                (_origin(one), check)
                for one in each_input(request.fact_checks, may_be_posts=True)
                for check in read_fact_checks([one], reader_of(one))
            ],
            reader.paths,
            options,
            described,
            pictures.thumbnails,
        )
        reader.check_options()
        return inputs

    def topics(self) -> list[Labelled]:
        """Each source is a topic, except that files of one class, such as fake.csv and real.csv, make one together."""
        labelled = [source.labelled() for source in self.sources]
        topics = [posts for posts in labelled if posts.rarest]
        if halves := [source for source, posts in zip(self.sources, labelled, strict=True) if not posts.rarest]:
            topics.append(Labelled.joined([source.labelled() for source in halves]))
            require_both_classes(topics[-1], ", ".join(source.origin for source in halves))
        return topics


def _origin(checks: Input) -> str:
    return (
        str(Path(checks).expanduser().resolve()) if isinstance(checks, str | os.PathLike) else "the fact-checks given"
    )


def _check_same_index(target: Input, column: Input, use: str) -> None:
    """pandas would match a series by its index, and NumPy by position. Where those differ, neither is safe."""
    if (
        hasattr(target, "iloc")
        and hasattr(column, "iloc")
        and column.ndim == 1
        and not column.index.equals(target.index)
    ):
        is_fresh = (
            column.index.equals(column.reset_index(drop=True).index) and not column.index.isin(target.index).all()
        )
        if not is_fresh:
            raise InputError(
                f"The series of {use} has another index than the target. Give {use}.reindex(target.index) to match "
                f"them by it, or {use}.to_numpy() to match them by position."
            )


def pooled_posts(posts: Posts, max_posts: int | None, settings: MethodSettings) -> list[int]:
    """Return every post's number, or those of a random sample if there are too many."""
    rows = list(range(len(posts)))
    most = max_posts or max(MAX_POSTS, getattr(settings, "max_target_posts", 0))
    if len(rows) <= most:
        return rows
    log.info("%s: the fit uses a random sample of %s of the posts (--max-posts).", posts.origin, f"{most:,}")
    # Sorted first, so that the same posts in another order give the same sample.
    return sample_of(sorted(rows, key=posts.texts.__getitem__), most, settings.seed)


def checked_start(path: Path, method: Method, settings: MethodSettings) -> Path:
    """Return the folder of the detector that `--from` names."""
    folder = bundle.locate(path.expanduser())
    manifest = bundle.read_manifest(folder)
    if not method.takes_start:
        raise InputError(f"--method {method.name} cannot start --from a detector. Give the older posts with --source.")
    if manifest.kind != "classifier":
        raise InputError(
            f"--from {path}: expected a fine-tuned detector, but it was made by {manifest.card.method}. "
            "Make one with `infodemic adapt --method source-only`, on the same --source."
        )
    named = getattr(settings, "encoder", None)
    if named and manifest.card.encoder not in (named, f"local:{Path(named).name}"):
        raise InputError(f"--from {path} brings its own encoder, {manifest.card.encoder}. Leave out --encoder.")
    return folder


def class_counts(posts: Labelled) -> str:
    drawn = f"; {posts.sampled.sum():,} drawn at random" if posts.sampled.any() else ""
    return f"{posts.labels.sum():,} misinformation and {len(posts) - posts.labels.sum():,} reliable{drawn}"
