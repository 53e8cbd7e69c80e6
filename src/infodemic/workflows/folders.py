"""Scoring a folder of files into another, here or on Ray."""

import logging
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from infodemic.detect import bundle
from infodemic.detect.detector import Detector
from infodemic.errors import InputError, NoRowsError, listing
from infodemic.files import remove_drafts, whole_folder
from infodemic.progress import progress, step
from infodemic.sources.files.folders import files_under, is_litter, is_table, tables_in
from infodemic.sources.files.formats import FORMATS, format_of, output_name
from infodemic.sources.images.finding import SUFFIXES, export_in
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.workflows.engines import Counts, Engine, has_encoder, score_file
from infodemic.workflows.scoring import PathLike, warn_of_unread
from infodemic.workflows.streaming import InThisProcess

log = logging.getLogger(__name__)

_MARK = "_infodemic"
"""An empty file that shows a folder to be our output. Readers of Parquet folders pass over such names."""

_Job = tuple[Path, Path]


def score_folder(
    model: PathLike,
    folder: PathLike,
    out: PathLike,
    *,
    engine: str = "local",
    ray_address: str | None = None,
    workers: int | None = None,
    device: str = "auto",
    **read_options: Any,
) -> int:
    """Score each file under `folder` into one of the same name under `out`. Return the number of rows.

    With the engine "ray" on a cluster, all three paths must be on storage that every node has.
    """
    chosen, options = Engine.checked(engine, ray_address, workers, device), ReadOptions.parse(read_options, "score")
    source, target, detector = (Path(path).expanduser().resolve() for path in (folder, out, model))
    detector = bundle.locate(detector)
    manifest, outputs = bundle.read_manifest(detector), _outputs(source)
    _check_out(target, source, set(outputs.values()))
    if has_encoder(manifest):  # an encoder may take hours to reach a file that cannot be read
        for name in outputs:
            with suppress(NoRowsError), Reader(options).stream(source / name):
                pass
    with whole_folder(target) as draft:
        jobs = [(source / name, draft / output) for name, output in outputs.items()]
        counts = (_on_ray if chosen.engine == "ray" else _here)(chosen, detector, jobs, options)
        for place in {output.parent for _, output in jobs}:
            remove_drafts(place)  # of workers that were killed
        (draft / _MARK).touch()
    rows, flagged, unread = map(sum, zip(*counts, strict=True))
    log.info("Marked %s of %s rows to read first, in %s files in %s.", f"{flagged:,}", f"{rows:,}", len(jobs), out)
    warn_of_unread(unread)
    return rows


def is_one_input(folder: Path, out: Path) -> bool:
    """An unzipped export, or screenshots with no table among them, can be scored into one file."""
    if not (str(out) == "-" or format_of(out.name) in FORMATS) or out.is_dir():
        return False
    names = [path.name for path in files_under(folder)]
    has_images = any(name.lower().endswith(SUFFIXES) for name in names)
    return bool(export_in(folder)) or (has_images and not any(map(is_table, names)))


def _here(engine: Engine, model: Path, jobs: list[_Job], options: ReadOptions) -> list[Counts]:
    scorer, counts = InThisProcess(Detector.load(model, engine.device)), []
    with progress("Scoring", len(jobs)) as advance:
        for job in jobs:
            with step(advance, 1):
                counts.append(score_file(scorer, *job, options))
    return counts


def _on_ray(engine: Engine, model: Path, jobs: list[_Job], options: ReadOptions) -> list[Counts]:
    """Workers take whole files, the largest first. A file that would keep one busy long after the rest is shared."""
    sizes, counts = {job: job[0].stat().st_size for job in jobs}, []
    total, whole = sum(sizes.values()), sorted(jobs, key=sizes.__getitem__, reverse=True)
    with engine.workers_for(model) as workers, progress("Scoring", total) as advance:
        # Without an encoder, this process reads and writes a shared file only as fast as about two workers score it.
        sharers = workers.pool.size if workers.has_encoder else min(workers.pool.size, 2)
        while whole and sizes[whole[0]] > total / sharers:
            with step(advance, sizes[job := whole.pop(0)]):
                counts.append(score_file(workers, *job, options))
        done = workers.pool.map(workers.detector.score_file, [(*job, options) for job in whole], len(whole))
        for job, count in zip(whole, done, strict=True):
            counts.append(count)
            advance(sizes[job])
    return counts


def _outputs(folder: Path) -> dict[Path, Path]:
    """Map each file's path in the folder to that of its output."""
    if not folder.is_dir():
        raise InputError(f"{folder}: expected a folder of files, such as Parquet or JSON Lines, but it is not one.")
    wanted = tables_in(folder)
    outputs = {name: output_name(name) for name in wanted}
    takers = Counter(outputs.values())
    if twice := [name for name, output in outputs.items() if takers[output] > 1]:
        raise InputError(f"{folder} holds {listing(twice)}, whose outputs would have the same name. Keep one of each.")
    return outputs


def _check_out(out: Path, source: Path, outputs: set[Path]) -> None:
    if out.is_relative_to(source) or source.is_relative_to(out):
        raise InputError(f"--out {out} is the input folder, lies in it or holds it. Choose another folder.")
    if out.is_file() or (not out.exists() and format_of(out.name) in FORMATS):
        raise InputError(f"--out {out}: expected a folder, since the input is one, but this names a file.")
    held = {path.relative_to(out) for path in out.rglob("*") if not path.is_dir() and not is_litter(path)}
    if lost := held - (outputs | {Path(_MARK)} if Path(_MARK) in held else set()):
        raise InputError(f"--out {out} holds {listing(sorted(lost), 3)}, which would be lost. Choose another folder.")
