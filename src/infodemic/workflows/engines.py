"""Where `score` runs: in this process, or on Ray's workers, which take whole files or pieces of one."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np

from infodemic.detect import bundle
from infodemic.detect.detector import Detector, Scored, seen_by
from infodemic.detect.manifest import Manifest
from infodemic.errors import InputError, NoRowsError
from infodemic.progress import Advance
from infodemic.settings import Device, Settings
from infodemic.sources.files.writing import check_writable
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.workflows.pool import Pool, pool_on_ray
from infodemic.workflows.streaming import ChunkScorer, InThisProcess, score_stream

log = logging.getLogger(__name__)

_PIECE_CHARACTERS = 50_000
"""Seconds of an encoder's work: long beside a call to a worker, and short enough that the workers end together."""

PIECES_AHEAD = 4
"""For each worker, so that one slow piece leaves no other worker idle."""


class Counts(NamedTuple):
    rows: int = 0
    flagged: int = 0
    unread: int = 0


class Engine(Settings):
    engine: Literal["local", "ray"] = "local"
    ray_address: str | None = None
    workers: int | None = None
    device: Device = "auto"

    @classmethod
    def checked(cls, engine: str | None, ray_address: str | None, workers: int | None, device: str) -> Self:
        chosen = cls.parse(
            {"engine": engine, "ray_address": ray_address, "workers": workers, "device": device}, "score"
        )
        if chosen.engine != "ray" and (ray_address or workers):
            raise InputError("--ray-address and --workers go with --engine ray.")
        if chosen.workers is not None and chosen.workers < 1:
            raise InputError(f"--workers: expected 1 or more, but it is {workers}.")
        return chosen

    @contextmanager
    def scorer(self, model: Detector | Path) -> Iterator[ChunkScorer]:
        """Yield what `score_stream` takes."""
        if self.engine == "local":
            yield InThisProcess(model if isinstance(model, Detector) else Detector.load(model, self.device))
        elif isinstance(model, Detector):
            raise InputError("--engine ray: expected the path of a detector, which each worker loads. Save it first.")
        else:
            with self.workers_for(model) as workers:
                yield workers

    @contextmanager
    def workers_for(self, model: Path) -> Iterator["Workers"]:
        folder = bundle.locate(model.expanduser().resolve())
        manifest = bundle.read_manifest(folder)
        on_gpu = self.device in ("auto", "cuda") and _slowest_part(manifest) in ("probe", "classifier")
        with pool_on_ray(self.ray_address, self.workers, on_gpu) as pool:
            yield Workers(
                pool, LazyDetector(folder, self.device), manifest.threshold, seen_by(folder), has_encoder(manifest)
            )


@dataclass
class LazyDetector:
    """Loaded where it is first used. Doing a job twice gives the same result, so a killed one is simply done again."""

    folder: Path
    device: str

    @cached_property
    def _scorer(self) -> InThisProcess:
        return InThisProcess(Detector.load(self.folder, self.device))

    def scored(self, texts: list[str]) -> Scored:
        return self._scorer.scored(texts)

    def score_file(self, source: Path, output: Path, options: ReadOptions) -> Counts:
        return score_file(self._scorer, source, output, options)


@dataclass(frozen=True)
class Workers:
    """This process reads and writes, and only texts and scores travel, so any format can be shared out."""

    pool: Pool
    detector: LazyDetector
    threshold: float
    seen: np.ndarray
    has_encoder: bool

    def score_chunks(self, chunks: Iterable[list[str]], advance: Advance) -> Iterator[Scored]:
        ends_chunk = deque[bool]()

        def jobs() -> Iterator[tuple[list[str]]]:
            for texts in chunks:
                pieces = _pieces(texts) if self.has_encoder else [texts]
                for number, piece in enumerate(pieces, 1):
                    ends_chunk.append(number == len(pieces))
                    yield (piece,)

        parts = []
        for part in self.pool.map(self.detector.scored, jobs(), PIECES_AHEAD * self.pool.size):
            advance(len(part.scores))
            parts.append(part)
            if ends_chunk.popleft():
                scores, reasons = zip(*parts, strict=True)
                yield Scored(np.concatenate(scores), list(chain.from_iterable(reasons)))
                parts = []


def score_file(scorer: ChunkScorer, source: Path, output: Path, options: ReadOptions) -> Counts:
    """A folder's files are often read as one table, so all of them get the column of reasons."""
    try:
        with Reader(options).stream(source) as posts:
            check_writable(posts.outline, output, posts.rows)
            results = score_stream(scorer, posts, output, always_reasons=True)
            return Counts(posts.rows, int(results.flags.sum()), results.unread)
    except NoRowsError:  # partitioned exports often have an empty part
        log.warning("%s has no rows, so it has no output.", source)
        return Counts()


def has_encoder(manifest: Manifest) -> bool:
    return _slowest_part(manifest) not in ("student", "words")


def _slowest_part(manifest: Manifest) -> str:
    return manifest.model.get("teacher", {}).get("kind", manifest.kind)


def _pieces(texts: list[str]) -> list[list[str]]:
    piece_of_text = np.cumsum([len(text) for text in texts]) // _PIECE_CHARACTERS
    starts = np.flatnonzero(np.diff(piece_of_text)) + 1
    return [texts[start:end] for start, end in pairwise([0, *starts, len(texts)])]
