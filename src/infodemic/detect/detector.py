"""The detector: text cleaning, a model, a calibration and a threshold."""

import hashlib
import importlib
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, Protocol, get_args

import numpy as np
import safetensors.numpy

from infodemic.detect import bundle
from infodemic.detect.languages import unfamiliar, why_unread
from infodemic.detect.manifest import Card, Kind, Manifest
from infodemic.detect.models.student import Student
from infodemic.detect.recent import Recent
from infodemic.detect.shift.calibration import Calibration
from infodemic.errors import InputError, ModelError
from infodemic.files import whole_folder
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.text.cleaning import Style, clean, text_key
from infodemic.text.repeats import post_key

SCORE_DIGITS = 6
"""In what is written out. Further digits are rounding noise."""
_SEEN = "seen.safetensors"


class Model(Protocol):
    kind: str

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        """Return the raw log-odds of misinformation for each cleaned text."""

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the weights, and return the settings that the manifest must keep."""


class EmbeddingModel(Model, Protocol):
    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Return (n, d), in which posts that the model sees as alike lie together."""


class Scored(NamedTuple):
    scores: np.ndarray
    reasons: list[str]
    """As `Detector.unread` gives them."""


@dataclass(frozen=True, eq=False)
class Detector:
    """Scores how much a post reads like the misinformation seen so far. It does not check facts."""

    model: Model = field(repr=False)
    cleaning: Style
    calibration: Calibration
    threshold: float
    card: Card = field(repr=False)
    seen: np.ndarray = field(repr=False)
    """The `post_hashes` of the labelled posts that it learned from."""

    def predict_proba(self, posts: Input, **read_options: Any) -> np.ndarray:
        """Return the probability of misinformation (n,), with NaN for a row that has no text or cannot be read."""
        return self.score_texts(_texts_of(posts, read_options))

    def predict(self, posts: Input, **read_options: Any) -> np.ndarray:
        """Return 1 for each post to review first and 0 for the others, rows with no text included.

        If some posts cannot be read, it is a masked array in which they have no value.
        """
        texts = _texts_of(posts, read_options)
        return masked_flags(np.where(list(map(bool, texts)), self.score_texts(texts), -np.inf), self.threshold)

    def score_texts(self, texts: Sequence[str]) -> np.ndarray:
        return self.calibration(self.margins(texts))

    def scored(self, texts: Sequence[str], recent: Recent | None = None) -> Scored:
        scores, reasons = self.calibration(self.margins(texts, recent)), [""] * len(texts)
        rows = np.flatnonzero(np.isnan(scores)).tolist()
        for row, reason in zip(rows, self.unread([texts[row] for row in rows]), strict=True):
            reasons[row] = reason
        return Scored(scores, reasons)

    def margins(self, texts: Sequence[str], recent: Recent | None = None) -> np.ndarray:
        """Return the raw log-odds, before calibration, with NaN for a text that is empty or cannot be read."""
        if not isinstance(self.model, Student):
            readable = set(self.readable(list(dict.fromkeys(texts))))
            return margins_by(self.model, self.cleaning, [text if text in readable else "" for text in texts], recent)
        # One pass gives a student's margins and the few posts that are worth the time of a look at their language.
        distinct, rows = _distinct(texts)
        margins, known_shares = self.model.estimates(distinct)
        doubtful = np.flatnonzero(unfamiliar(self.card, distinct, known_shares))
        reasons = why_unread(self.model, self.card, [distinct[place] for place in doubtful.tolist()])
        margins[doubtful[np.array(reasons, dtype=object) != ""]] = np.nan
        self.model.warn_of_guesses(margins)
        return np.append(margins, np.nan)[rows]

    def unread(self, texts: Sequence[str]) -> list[str]:
        """Return for each text why this detector cannot read it, or "" if it can or the text is empty."""
        if isinstance(self.model, Student):
            doubtful = unfamiliar(self.card, texts, self.model.estimates(texts)[1])
            texts = [text if is_doubtful else "" for text, is_doubtful in zip(texts, doubtful, strict=True)]
        return why_unread(self.model, self.card, texts)

    def readable(self, texts: Sequence[str]) -> list[str]:
        """Return the texts that would get a score."""
        return [text for text, reason in zip(texts, self.unread(texts), strict=True) if text and not reason]

    @property
    def cut(self) -> float:
        """The margin at which flags begin."""
        return self.calibration.margin_of(min(max(self.threshold, 1e-15), 1 - 1e-15))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the detector to a new or empty folder, or in place of another detector."""
        path = Path(folder).expanduser()
        check_replaceable(path)
        with whole_folder(path) as draft:
            config = self.model.save(draft)
            (draft / _SEEN).write_bytes(safetensors.numpy.save({"hashes": np.unique(self.seen)}))
            manifest = Manifest.model_validate(
                {
                    "infodemic_version": version("infodemic"),
                    "kind": self.model.kind,
                    "model": config,
                    "cleaning": self.cleaning,
                    "calibration": self.calibration,
                    "threshold": self.threshold,
                    "card": self.card,
                    "files": bundle.file_checksums(draft),
                }
            )
            (draft / bundle.MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")
            bundle.keep_additions(path, draft)

    @classmethod
    def load(cls, path: str | os.PathLike[str], device: str = "auto") -> "Detector":
        folder = bundle.locate(Path(path).expanduser())
        manifest = bundle.unchecked_manifest(folder)
        with ThreadPoolExecutor(1) as thread:  # the checksums and the imports each take a tenth of a second
            checked = thread.submit(bundle.check_files, folder, manifest)
            _model_class(manifest.kind)
            checked.result()
        model = load_model(manifest.kind, folder, manifest.model, device)
        return cls(model, manifest.cleaning, manifest.calibration, manifest.threshold, manifest.card, seen_by(folder))


def masked_flags(scores: np.ndarray, threshold: float) -> np.ndarray:
    """Whole numbers have no NaN, so a mask stands for it."""
    flags, unread = (scores >= threshold).astype(np.int64), np.isnan(scores)
    return np.ma.masked_array(flags, unread) if unread.any() else flags


def check_replaceable(path: Path) -> None:
    if path.exists() and not (path.is_dir() and (bundle.holds_detector(path) or not any(path.iterdir()))):
        raise InputError(f"{path} holds something other than a detector. Save to a new or empty folder.")


def load_model(kind: Kind, folder: Path, config: dict[str, Any], device: str) -> Model:
    if kind not in get_args(Kind):
        raise ModelError(f"The detector in {folder} holds a model of the kind {kind!r}. Upgrade infodemic.")
    return _model_class(kind).load(folder, config, device)


def _model_class(kind: Kind) -> Any:
    """Imported only now, so that a wrong path is refused, and a student is run, without an encoder's libraries."""
    return getattr(importlib.import_module(f"infodemic.detect.models.{kind}"), kind.capitalize())


def margins_by(model: Model, cleaning: Style, texts: Sequence[str], recent: Recent | None = None) -> np.ndarray:
    """Clean the texts, and score each different one once. An empty text gets NaN."""
    given, rows = _distinct(texts)
    places: dict[str, int] = {}
    place_of_given = [places.setdefault(clean(text, cleaning), len(places)) for text in given]
    if not places:
        return np.full(len(texts), np.nan)
    margins = recent.margins(list(places), model.margins) if recent else model.margins(list(places))
    return np.append(margins[place_of_given], np.nan)[rows]


def _distinct(texts: Sequence[str]) -> tuple[list[str], list[int]]:
    """Each different text, and each row's place among them, which is -1 for an empty one."""
    places: dict[str, int] = {}
    rows = [places.setdefault(text, len(places)) if text else -1 for text in texts]
    return list(places), rows


def _texts_of(posts: Input, read_options: dict[str, Any]) -> list[str]:
    return Reader(ReadOptions.parse(read_options, "reading")).read(posts, "posts").texts


def seen_by(folder: Path) -> np.ndarray:
    return safetensors.numpy.load_file(folder / _SEEN)["hashes"]


def is_seen(texts: Sequence[str], seen: np.ndarray) -> np.ndarray:
    """Whether each post, or a copy of it, is among a detector's `seen`."""
    if not len(seen):
        return np.zeros(len(texts), dtype=bool)
    by_text, by_key = np.isin(post_hashes(texts), seen)
    return by_text | by_key


def post_hashes(texts: Sequence[str]) -> np.ndarray:
    """Return (2, n): the `text_hashes`, which are all that older detectors hold, and the `post_key`s."""
    keys = bytes.fromhex("".join(map(post_key, texts)))
    return np.stack([text_hashes(texts), np.frombuffer(keys, dtype="<i8")])


def text_hashes(texts: Iterable[str]) -> np.ndarray:
    """Return 64 bits for each post: enough to know it again, and nothing to read it from."""
    keys = (text_key(text).encode() for text in texts)
    return np.frombuffer(b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys), dtype="<i8")
