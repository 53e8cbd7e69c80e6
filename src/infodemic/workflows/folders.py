"""Scoring a folder of files into another, here or on Ray."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from infodemic.errors import InputError, NoRowsError, listing
from infodemic.files import LITTER, remove_drafts, whole_folder
from infodemic.io.formats import FORMATS, format_of
from infodemic.io.options import ReadOptions
from infodemic.io.reader import Reader
from infodemic.io.writing import check_writable
from infodemic.models import bundle
from infodemic.models.detector import Detector
from infodemic.progress import progress, step
from infodemic.settings import Device, Settings
from infodemic.workflows.scoring import PathLike
from infodemic.workflows.streaming import score_stream

log = logging.getLogger(__name__)

_MARK = "_infodemic"
"""An empty file that shows a folder to be our output. Readers of Parquet folders pass over such names."""


class _Choices(Settings):
    engine: Literal["local", "ray"] = "local"
    ray_address: str | None = None
    workers: int | None = None
    device: Device = "auto"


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

    With the engine "ray", `workers` each load the detector once and take whole files, so on a cluster
    all three paths must be on storage that every node has.
    """
    given = {"engine": engine, "ray_address": ray_address, "workers": workers, "device": device}
    chosen, options = _Choices.parse(given, "score"), ReadOptions.parse(read_options, "score")
    if chosen.engine != "ray" and (ray_address or workers):
        raise InputError("--ray-address and --workers go with --engine ray.")
    if workers is not None and workers < 1:
        raise InputError(f"--workers: expected 1 or more, but it is {workers}.")
    source, target, detector = (Path(path).expanduser().resolve() for path in (folder, out, model))
    detector = bundle.locate(detector)
    manifest, outputs = bundle.read_manifest(detector), _outputs(source)
    kind = manifest.model.get("teacher", {}).get("kind", manifest.kind)
    _check_out(target, source, set(outputs.values()))
    if kind not in ("student", "words"):  # an encoder may take hours to reach a file that cannot be read
        for name in outputs:
            with suppress(NoRowsError), Reader(options).stream(source / name):
                pass
    with whole_folder(target) as draft:
        jobs = [(str(source / name), str(draft / output)) for name, output in outputs.items()]
        scorer = _FileScorer(detector, chosen.device, options)
        if chosen.engine == "ray":
            from infodemic.serving.cluster import run_on_ray

            on_gpu = chosen.device in ("auto", "cuda") and kind in ("probe", "classifier")
            counts = run_on_ray(scorer, jobs, ray_address, workers, on_gpu)
        else:
            counts = []
            with progress("Scoring", len(jobs)) as advance:
                for job in jobs:
                    with step(advance, 1):
                        counts.append(scorer(*job))
        for place in {Path(output).parent for _, output in jobs}:
            remove_drafts(place)  # of workers that were killed
        (draft / _MARK).touch()
    rows, flagged = map(sum, zip(*counts, strict=True))
    log.info("Flagged %s of %s rows, from %s files, in %s.", f"{flagged:,}", f"{rows:,}", f"{len(jobs):,}", out)
    return rows


@dataclass
class _FileScorer:
    """Doing a file twice gives the same output, so a killed worker's file is simply done again."""

    model: Path
    device: str
    options: ReadOptions

    @cached_property
    def _detector(self) -> Detector:
        return Detector.load(self.model, self.device)

    def __call__(self, source: str, output: str) -> tuple[int, int]:
        try:
            with Reader(self.options).stream(Path(source)) as posts:
                check_writable(posts.outline, Path(output), posts.rows)
                return posts.rows, int(score_stream(self._detector, posts, Path(output))[1].sum())
        except NoRowsError:  # partitioned exports often have an empty part
            log.warning("%s has no rows, so it has no output.", source)
            return 0, 0


def _outputs(folder: Path) -> dict[Path, Path]:
    """Map each file's path in the folder to that of its output."""
    if not folder.is_dir():
        raise InputError(f"{folder}: expected a folder of files, such as Parquet or JSON Lines, but it is not one.")
    names = sorted(path.relative_to(folder) for path in _files_under(folder, {folder}))
    wanted = [name for name in names if format_of(name.name) in FORMATS and format_of(name.name) != ".txt"]
    if not wanted:
        raise InputError(f"{folder}: expected files such as .parquet or .jsonl, but found {listing(names) or 'none'}.")
    if others := sorted(set(names) - set(wanted)):
        log.warning("%s: these are not tables of posts, and are left out: %s.", folder, listing(others))
    outputs = {name: name.with_suffix("") if name.suffix.lower() == ".gz" else name for name in wanted}
    if twice := [name for name, output in outputs.items() if output != name and output in outputs]:
        raise InputError(f"{folder} holds {listing(twice)} both packed and unpacked. Keep one of each.")
    return outputs


def _files_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, but no folder is entered twice."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "_")) or _is_litter(path):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            seen.add(path.resolve())
            yield from _files_under(path, seen)


def _is_litter(path: Path) -> bool:
    """Excel and LibreOffice keep a lock file beside each file that they have open."""
    return path.name in LITTER or path.name.startswith(("~$", ".~lock."))


def _check_out(out: Path, source: Path, outputs: set[Path]) -> None:
    if out.is_relative_to(source) or source.is_relative_to(out):
        raise InputError(f"--out {out} is the input folder, lies in it or holds it. Choose another folder.")
    if out.is_file() or (not out.exists() and format_of(out.name) in FORMATS):
        raise InputError(f"--out {out}: expected a folder, since the input is one, but this names a file.")
    held = {path.relative_to(out) for path in out.rglob("*") if not path.is_dir() and not _is_litter(path)}
    if lost := held - (outputs | {Path(_MARK)} if Path(_MARK) in held else set()):
        raise InputError(f"--out {out} holds {listing(sorted(lost), 3)}, which would be lost. Choose another folder.")
