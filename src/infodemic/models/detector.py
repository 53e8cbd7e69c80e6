"""The detector: text cleaning, a model, a calibration and a threshold."""

import hashlib
import importlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import safetensors.numpy

from infodemic.data.cleaning import Style, clean, text_key
from infodemic.data.options import ReadOptions
from infodemic.data.reader import Input, Reader
from infodemic.errors import InputError
from infodemic.files import whole_folder
from infodemic.models import bundle
from infodemic.models.manifest import Card, Manifest
from infodemic.shift.calibration import Calibration

SCORE_DIGITS = 6
_SEEN = "seen.safetensors"


class Model(Protocol):
    kind: str

    def margins(self, texts: Sequence[str]) -> np.ndarray:
        """Return the raw log-odds of misinformation for each cleaned text."""

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Return (n, d), in which posts that the model sees as alike lie together."""

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the weights, and return the settings that the manifest must keep."""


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
        if isinstance(posts, list | tuple) and not posts:
            return np.zeros(0)
        return self.score_texts(Reader(ReadOptions.parse(read_options, "reading")).read(posts, "posts").texts)

    def predict(self, posts: Input, **read_options: Any) -> np.ndarray:
        """Return 1 for each post to review first and 0 for the others, rows with no text included."""
        return (self.predict_proba(posts, **read_options) >= self.threshold).astype(np.int64)

    def score_texts(self, texts: Sequence[str]) -> np.ndarray:
        cleaned = {text: clean(text, self.cleaning) for text in dict.fromkeys(texts) if text}
        distinct = list(dict.fromkeys(cleaned.values()))
        scores = dict(zip(distinct, self.calibration(self.model.margins(distinct)), strict=True)) if distinct else {}
        return np.array([scores[cleaned[text]] if text else np.nan for text in texts])

    def count_seen(self, texts: Iterable[str]) -> int:
        return int(np.isin(text_hashes(texts), self.seen).sum())

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the detector to a new or empty folder, or in place of another detector."""
        path = Path(folder).expanduser()
        if path.exists() and not (path.is_dir() and (bundle.holds_detector(path) or not any(path.iterdir()))):
            raise InputError(f"{path} holds something other than a detector. Save to a new or empty folder.")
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
        # Imported only now, so that a wrong path is refused without waiting for torch.
        module = importlib.import_module(f"infodemic.models.{manifest.kind}")
        model = getattr(module, manifest.kind.capitalize()).load(folder, manifest.model, device)
        return cls(model, manifest.cleaning, manifest.calibration, manifest.threshold, manifest.card, seen_by(folder))


def seen_by(folder: Path) -> np.ndarray:
    return safetensors.numpy.load_file(folder / _SEEN)["hashes"]


def text_hashes(texts: Iterable[str]) -> np.ndarray:
    """Return 64 bits for each post: enough to know it again, and nothing to read it from."""
    keys = (text_key(text).encode() for text in texts)
    return np.frombuffer(b"".join(hashlib.blake2b(key, digest_size=8).digest() for key in keys), dtype="<i8")
