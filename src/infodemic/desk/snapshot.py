"""What `adapt` leaves in the run folder for `review`: its inputs, so that the page can refit without them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from infodemic.desk.pool import Pool
from infodemic.errors import InputError
from infodemic.methods.fast.settings import FastSettings
from infodemic.text.labelled import Labelled

SNAPSHOT = Path(".infodemic", "inputs.json")


@dataclass(frozen=True)
class Snapshot:
    pool: Pool
    sources: list[Labelled]
    given: Labelled
    """The labels of `--labels`."""
    settings: FastSettings

    def to_json(self) -> str:
        content = {
            "texts": self.pool.texts,
            "ids": self.pool.ids,
            "labelled": [[p.texts, p.labels.tolist(), p.sampled.tolist()] for p in (self.given, *self.sources)],
            "settings": {key: value for key, value in self.settings if key not in ("encoder", "device")},
        }
        return json.dumps(content)

    @classmethod
    def read(cls, folder: Path) -> "Snapshot":
        try:
            content = json.loads((folder / SNAPSHOT).read_bytes())
            given, *sources = (Labelled(t, np.array(k, np.int64), np.array(s, bool)) for t, k, s in content["labelled"])
            return cls(Pool(content["texts"], content["ids"]), sources, given, FastSettings(**content["settings"]))
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{folder}: expected a run folder made by adapt, but its posts cannot be found there. Run "
                f"`infodemic adapt --target FILE --out {folder}`; labels already in the folder are kept."
            ) from None
