"""`cleanse`: a labelled file without the rows that are probably wrong, or those that do most harm."""

import logging
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
import polars as pl

from infodemic.detect.detector import text_hashes
from infodemic.detect.manifest import FORMAT_VERSION
from infodemic.detect.methods import DEFAULT
from infodemic.detect.methods.interface import require_both_classes
from infodemic.errors import InputError
from infodemic.garbage import seldom_collected
from infodemic.launch import process_count
from infodemic.quality.cleansing.estimators import ESTIMATORS, most_harmful
from infodemic.records.labelled import content_checksum
from infodemic.settings import EncoderSettings
from infodemic.sources.files.writing import write_table
from infodemic.sources.reader import Input, Reader
from infodemic.workflows.configuration import configure
from infodemic.workflows.scoring import PathLike, check_output
from infodemic.workflows.streaming import unused_name

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cleansing:
    influence: np.ndarray
    """For each row: positive helps on the trusted posts, negative harms, and NaN has no text or no label."""
    dropped: np.ndarray
    """For each row, whether it was dropped."""


@seldom_collected()
def cleanse(
    posts: Input,
    against: Input,
    out: PathLike | None = None,
    *,
    drop: float | None = None,
    method: str | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Cleansing:
    """Measure each labelled post's influence on the trusted posts of `against`, and drop those probably wrong.

    With `drop`, that share of the labelled rows goes instead, the most harmful first. With `out`, the kept rows are
    written there and the dropped ones beside it, each with its `influence` (`influence_2` if the file has that column).
    """
    estimator, checked, options = configure(ESTIMATORS, {"method": method, **settings}, config)
    if process_count() > 1:
        raise InputError(f"This is one of {process_count()} processes (WORLD_SIZE), and cleanse runs alone.")
    if drop is not None and not 0 <= drop < 1:
        raise InputError(f"--drop: expected a fraction from 0 to below 1, such as 0.2 for 20%, but found {drop}.")
    reader = Reader(options, several=True)
    read, read_trusted = reader.read(posts, "labelled"), reader.read(against, "labelled")
    reader.check_options()
    training, trusted = read.labelled(), read_trusted.labelled()
    require_both_classes(training, read.origin)
    require_both_classes(trusted, read_trusted.origin)
    if shared := int(np.isin(text_hashes(trusted.texts), text_hashes(training.texts)).sum()):
        log.warning(
            "%d of the %d trusted posts are in %s too, where they vouch for their copies.",
            shared,
            len(trusted),
            read.origin,
        )
    path, workspace = None if out is None else Path(out).expanduser(), None
    if path:
        check_output(read.table, path, reader.paths)
        check_output(read.table, dropped_path(path), reader.paths)
        inputs = [training.checksum(), trusted.checksum()]
        key = content_checksum([FORMAT_VERSION, estimator.name, checked.model_dump(), *inputs])
        workspace = path.with_name(f".{path.name}.checkpoints") / key[:16]

    from infodemic.quality.cleansing.comparison import Comparison

    if drop is None and estimator.name != DEFAULT:
        log.warning("Without --drop, the default rule chooses the rows. %s gives only their influence.", estimator.name)
    comparison = Comparison(training, trusted, cast(EncoderSettings, checked))
    found = estimator.influences(comparison, workspace)
    worst = comparison.probably_wrong() if drop is None else most_harmful(found, drop)
    if len(set(np.delete(training.labels, worst))) < 2:
        advice = "Give a smaller --drop" if drop else "Check that both files mean the same by their labels"
        raise InputError(f"Dropping {len(worst):,} rows would leave a class with no posts. {advice}.")
    log.info("Dropping %d of %d misinformation and %d of %d reliable posts.", *_class_counts(training.labels, worst))

    rows = np.array(read.labelled_rows())
    influence, dropped = np.full(len(read.texts), np.nan), np.zeros(len(read.texts), dtype=bool)
    influence[rows], dropped[rows[worst]] = found, True
    if path and workspace:
        name = unused_name("influence", read.table.names)
        if name != "influence":
            log.info("%s has a column named influence, so the new one is %s.", read.origin, name)
        table = read.table.with_column(name, pl.Series(influence, nan_to_null=True))
        write_table(table.take(rows[worst].tolist()), dropped_path(path))  # first, so that no row is ever in neither
        write_table(table.take(np.flatnonzero(~dropped).tolist()), path)
        shutil.rmtree(workspace.parent, ignore_errors=True)
    return Cleansing(influence, dropped)


def dropped_path(out: Path) -> Path:
    return out.with_name(f"{out.stem}.dropped{out.suffix}")


def _class_counts(labels: np.ndarray, worst: np.ndarray) -> list[int]:
    return [int((part == label).sum()) for label in (1, 0) for part in (labels[worst], labels)]
