"""Reading and checking what `adapt` is given, before any model is loaded."""

import logging
from dataclasses import dataclass
from pathlib import Path

from infodemic.detect import bundle
from infodemic.detect.exporting.bulk import LEAST_TO_DISTIL
from infodemic.detect.methods.interface import Method, require_both_classes
from infodemic.errors import InputError
from infodemic.records.fact_checks import FactCheck
from infodemic.records.labelled import Labelled
from infodemic.records.posts import Posts
from infodemic.settings import MethodSettings
from infodemic.sources.fact_checks import read_fact_checks
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.sources.several import each_input, joined_targets
from infodemic.store.pool import Pool
from infodemic.text.repeats import sample_of

log = logging.getLogger(__name__)

MAX_POSTS = 20_000


@dataclass(frozen=True)
class Inputs:
    target: Posts
    sources: list[Posts]
    labels: list[Posts]
    hints: list[Posts]
    fact_checks: list[tuple[str, FactCheck]]
    """Each with its file's name."""
    paths: list[Path]

    @classmethod
    def read(
        cls, options: ReadOptions, target: Input, source: Input, labels: Input, hints: Input, fact_checks: Input
    ) -> "Inputs":
        reader = Reader(options, several=True)
        inputs = cls(
            joined_targets([reader.read(one, "target") for one in each_input(target, may_be_posts=True) or [target]]),
            [reader.read(one, "labelled") for one in each_input(source)],
            [reader.read(one, "labels") for one in each_input(labels)],
            [reader.read(one, "hints") for one in each_input(hints)],
            [
                (Path(one).name if isinstance(one, str | Path) else "the fact-checks given", check)
                for one in each_input(fact_checks, may_be_posts=True)
                for check in read_fact_checks([one], reader)
            ],
            reader.paths,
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


def fitted_rows(posts: Posts, max_posts: int | None, settings: MethodSettings) -> list[int]:
    """Return the rows with text, or a random sample of them if there are too many."""
    if max_posts is not None and not (isinstance(max_posts, int) and max_posts >= LEAST_TO_DISTIL):
        raise InputError(f"--max-posts: expected a whole number from {LEAST_TO_DISTIL} up, but it is {max_posts!r}.")
    rows = [i for i, text in enumerate(posts.texts) if text]
    most = max_posts or max(MAX_POSTS, getattr(settings, "max_target_posts", 0))
    if len(rows) <= most:
        return rows
    log.info("%s: the fit uses a random sample of %s of the posts (--max-posts).", posts.origin, f"{most:,}")
    # Sorted first, so that the same posts in another order give the same sample.
    return sample_of(sorted(rows, key=posts.texts.__getitem__), most, settings.seed)


def pool_of(posts: Posts, rows: list[int]) -> Pool:
    return Pool((posts.texts[i] for i in rows), (posts.ids[i] if posts.ids else "" for i in rows))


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
