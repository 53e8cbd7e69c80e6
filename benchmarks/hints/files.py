"""The files that a model has read, and its stored answers."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.context import Context
from infodemic.records.hints import Hint
from infodemic.sources.corpora import folder_of

PATHS = {
    "mpox": "mpox/july.csv",
    "mediaeval": "mediaeval/posts.csv",
    "pheme": "pheme",
    "whatsapp": "whatsapp/messages.csv",
    "fnc": "fnc/headlines.csv",
}
WHOLE = "mediaeval-whole"
POSTS, MOST_OF_AN_EVENT = 900, 300
ANSWERS = Path(__file__).with_name("answers")


@dataclass(frozen=True)
class File:
    texts: list[str]
    labels: np.ndarray
    groups: list[str]
    """The rumour or story of each post. Like `labels`, it is empty if the file has none."""


def is_here(context: Context, name: str) -> bool:
    return folder_of(PATHS[name], context.data_dir).exists()


@cache
def read_file(context: Context, name: str) -> File:
    if name == "pheme":
        rows = context.splits("pheme")["all"]
        drawn = _drawn(pl.DataFrame({"text": [r.text for r in rows], "label": [r.is_misinfo for r in rows]}))
        return File(drawn["text"].to_list(), drawn["label"].cast(int).to_numpy(), [])
    path = folder_of(PATHS["mediaeval" if name == WHOLE else name], context.data_dir)
    frame = pl.read_csv(path, infer_schema=False)
    if name == "fnc":
        return File(frame["headline"].to_list(), np.zeros(0), frame["story"].to_list())
    if name in ("mpox", "whatsapp"):
        frame = _drawn(frame)
        return File(frame["text"].to_list(), frame["is_misinfo"].cast(int).to_numpy(), [])
    if name != WHOLE:  # one storm is most of it
        shuffled = frame[np.random.RandomState(0).permutation(len(frame))]
        frame = _drawn(shuffled.filter(pl.int_range(pl.len()).over("event") < MOST_OF_AN_EVENT))
    return File(frame["text"].to_list(), (frame["label"] != "real").cast(int).to_numpy(), frame["image"].to_list())


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def stored_answers(name: str) -> dict[str, Hint]:
    """By the hash of each post's text."""
    stored = json.loads((ANSWERS / f"{name}.json").read_bytes())
    claims = stored["claims"]
    return {key: Hint(chance, claims[i], stance or None) for key, (chance, stance, i) in stored["answers"].items()}


def _drawn(frame: pl.DataFrame) -> pl.DataFrame:
    return frame[np.sort(np.random.RandomState(0).permutation(len(frame))[:POSTS])]
