"""The detector: text cleaning, a model, a calibration and a threshold."""

import hashlib
import importlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol, get_args

import numpy as np
import safetensors.numpy

from infodemic.detect import bundle
from infodemic.detect.manifest import Card, Kind, Manifest
from infodemic.detect.shift.calibration import Calibration
from infodemic.errors import InputError, ModelError
from infodemic.files import whole_folder
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.text.cleaning import Style, clean, text_key

SCORE_DIGITS = 6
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


@dataclass(frozen=True, eq=False)
class Detector:
    """Scores how much a post reads like the misinformation seen so far. It does not check facts."""

    model: Model = field(repr=False)
    cleaning: Style
    calibration: Calibration
    threshold: float
    card: Card = field(repr=False)
    seen: np.ndarray = field(repr=False)
    """Hashes of the labelled posts that it learned from."""

    def predict_proba(self, posts: Input, **read_options: Any) -> np.ndarray:
        """Return the probability of misinformation (n,), with NaN for a row that has no text."""
        return self.score_texts(Reader(ReadOptions.parse(read_options, "reading")).read(posts, "posts").texts)

    def predict(self, posts: Input, **read_options: Any) -> np.ndarray:
        """Return 1 for each post to review first and 0 for the others, rows with no text included."""
        return (self.predict_proba(posts, **read_options) >= self.threshold).astype(np.int64)

    def score_texts(self, texts: Sequence[str]) -> np.ndarray:
        return self.calibration(self.margins(texts))

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        """Return the raw log-odds, before calibration, with NaN for an empty text."""
        return margins_by(self.model, self.cleaning, texts)

    @property
    def cut(self) -> float:
        """The margin at which flags begin."""
        return self.calibration.margin_of(min(max(self.threshold, 1e-15), 1 - 1e-15))

    def count_seen(self, texts: Iterable[str]) -> int:
        return int(np.isin(text_hashes(texts), self.seen).sum())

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
        manifest = bundle.read_manifest(folder)
        model = load_model(manifest.kind, folder, manifest.model, device)
        return cls(model, manifest.cleaning, manifest.calibration, manifest.threshold, manifest.card, seen_by(folder))


def check_replaceable(path: Path) -> None:
    if path.exists() and not (path.is_dir() and (bundle.holds_detector(path) or not any(path.iterdir()))):
        raise InputError(f"{path} holds something other than a detector. Save to a new or empty folder.")


def load_model(kind: Kind, folder: Path, config: dict[str, Any], device: str) -> Model:
    if kind not in get_args(Kind):
        raise ModelError(f"The detector in {folder} holds a model of the kind {kind!r}. Upgrade infodemic.")
    # Imported only now, so that a wrong path is refused, and a student is run, without loading an encoder's libraries.
    module = importlib.import_module(f"infodemic.detect.models.{kind}")
    return getattr(module, kind.capitalize()).load(folder, config, device)


def margins_by(model: Model, cleaning: Style, texts: Sequence[str]) -> np.ndarray:
    """Clean the texts, and score each different one once. An empty text gets NaN."""
    places: dict[str, int] = {}
    cleaned = {text: clean(text, cleaning) for text in dict.fromkeys(texts)}
    rows = [places.setdefault(cleaned[text], len(places)) if text else -1 for text in texts]
    return np.append(model.margins(list(places)) if places else [], np.nan)[rows]


def seen_by(folder: Path) -> np.ndarray:
    return safetensors.numpy.load_file(folder / _SEEN)["hashes"]


def text_hashes(texts: Iterable[str]) -> np.ndarray:
    """Return 64 bits for each post: enough to know it again, and nothing to read it from."""
    keys = (text_key(text).encode() for text in texts)
    return np.frombuffer(b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys), dtype="<i8")
