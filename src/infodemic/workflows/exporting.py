"""`export`: a faster detector that imitates a finished one."""

import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from infodemic.detect import bundle
from infodemic.detect.detector import Detector, Model, check_replaceable, margins_by
from infodemic.detect.exporting.agreement import LEAST_AGREEMENT, in_words, is_close
from infodemic.detect.exporting.distilling import LEAST_TO_DISTIL, student_of
from infodemic.detect.exporting.quantising import int8_of
from infodemic.detect.methods.fast import descriptions
from infodemic.detect.models.probe import Probe
from infodemic.encoders.cache import EmbeddingCache
from infodemic.errors import InputError, ModelError
from infodemic.settings import Settings
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.text.repeats import sample_of
from infodemic.workflows.scoring import PathLike, load

log = logging.getLogger(__name__)

RESCORED = 0.2
"""Set by eye. The speed benchmark shows what it costs and gains."""
_MOST_POSTS = {"int8": 1000, "student": 20_000, "cascade": 20_000}
"""They bound the encoder's time. Set by eye."""
_MADE_FROM = {
    "int8": ("probe", "classifier"),
    "student": ("probe", "classifier", "words", "int8"),
    "cascade": ("probe", "classifier", "int8"),
}


class _Choices(Settings):
    kind: Literal["int8", "student", "cascade"]
    rescored: float = Field(RESCORED, gt=0, lt=1)
    least_agreement: float | None = Field(None, ge=0, le=1)


def export(
    model: Detector | PathLike,
    kind: str,
    out: PathLike | None = None,
    *,
    posts: Input = None,
    rescored: float | None = None,
    least_agreement: float | None = None,
    device: str = "auto",
    **read_options: Any,
) -> Detector:
    """Make a faster detector: "int8", "student" or "cascade". Its `card.export` says how well it agrees.

    `posts` are like those that it will score; they default to the target of the run folder `model`.
    A cascade hands about the share `rescored` of posts back to the original.
    """
    chosen = _Choices.parse({"kind": kind, "rescored": rescored, "least_agreement": least_agreement}, "export")
    if rescored is not None and kind != "cascade":
        raise InputError("--rescored goes with --kind cascade.")
    folder = None if isinstance(model, Detector) else bundle.locate(Path(model).expanduser())
    _check_original(bundle.read_manifest(folder).kind if folder else model.model.kind, kind)  # type: ignore[union-attr]
    if out is not None:
        _check_out(Path(out).expanduser(), folder)
    texts = _texts(posts, folder, kind, ReadOptions.parse(read_options, "export"))
    original = model if isinstance(model, Detector) else load(model, device)
    texts = _enough(original.readable(texts), kind)
    margins = margins_by(_with_cache(original.model), original.cleaning, texts)
    if kind == "int8":
        exported = int8_of(original, texts, margins)
    else:
        exported = student_of(original, texts, margins, chosen.rescored if kind == "cascade" else 0.0)

    least = LEAST_AGREEMENT[kind] if chosen.least_agreement is None else chosen.least_agreement
    if exported.card.export and not is_close(agreement := exported.card.export.agreement, least):
        advice = "Use the original" if kind == "int8" else "Give more --posts, or try --kind int8"
        raise ModelError(
            f"The {kind} export is too far from the original, and was not saved: {in_words(agreement)}. The weighted "
            f"share and the correlation must reach {least:g} (--least-agreement). {advice}."
        )
    if out is not None:
        exported.save(out)
    return exported


def _check_original(found: str, kind: str) -> None:
    if found not in _MADE_FROM[kind]:
        why = "has no encoder" if found == "words" else f"is already an export ({found})"
        raise InputError(f"--kind {kind} cannot be made from this detector, which {why}.")


def _check_out(path: Path, original: Path | None) -> None:
    if original and path.resolve().is_relative_to(original.resolve()):
        raise InputError(f"--out {path} is the detector to be exported, or lies inside it. Choose another folder.")
    check_replaceable(path)
    if bundle.holds_detector(path) and not bundle.holds_export(path):
        raise InputError(f"--out {path} holds a trained detector, which an export does not replace. Choose another.")


def _texts(posts: Input, folder: Path | None, kind: str, options: ReadOptions) -> list[str]:
    texts = [] if posts is None else Reader(options).read(posts, "posts").texts
    if posts is None and folder and folder.name == "model":
        from infodemic.store.run_folder import open_run

        with suppress(InputError), open_run(folder.parent).snapshot() as snapshot:
            texts = snapshot.store.pool(snapshot.run.target).texts
    return sample_of(sorted(set(texts) - {""}), _MOST_POSTS[kind], 0)


def _enough(distinct: list[str], kind: str) -> list[str]:
    if kind == "int8" and len(distinct) < len(general := [*descriptions.MISINFO, *descriptions.RELIABLE]):
        log.warning("With few or no --posts, agreement is measured on %d general sentences.", len(general))
        return distinct + general
    if kind != "int8" and len(distinct) < LEAST_TO_DISTIL:
        raise InputError(
            f"A student learns from posts on the topic: expected at least {LEAST_TO_DISTIL} different ones that the "
            f"original can read, and best thousands, but found {len(distinct)}. Give them with --posts; they need no "
            "labels."
        )
    return distinct


def _with_cache(model: Model) -> Model:
    """`adapt` has usually embedded these very posts."""
    if not isinstance(model, Probe):
        return model
    return replace(model, embedder=replace(model.embedder, cache=EmbeddingCache()))
