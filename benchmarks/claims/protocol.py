"""The cells: known stories, real streams, and matching to fact-checks."""

from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.claims import grouping, matching
from benchmarks.context import Context
from benchmarks.store import Cell, Row
from infodemic.detect.methods.interface import Task
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, load_embedder
from infodemic.errors import InputError
from infodemic.text.repeats import sample_of

WORDS_ALONE = "none: words alone"
DRAWS = 3
STREAMS = {
    "mpox/july.csv": ENGLISH_ENCODER,
    "mpox/august.csv": ENGLISH_ENCODER,
    "whatsapp/messages.csv": MULTILINGUAL_ENCODER,
}
_SPLIT_STREAM = "mpox/july.csv"

_embedder = cache(load_embedder)


def cells(context: Context) -> list[Cell]:
    english = context.encoder or ENGLISH_ENCODER
    encoders = [english, WORDS_ALONE] if context.encoder else [english, MULTILINGUAL_ENCODER, WORDS_ALONE]
    keys: list[Row] = [
        *({"test": "stories", "encoder": name, "draw": draw} for name in encoders for draw in (None, *range(DRAWS))),
        *({"test": "ranking", "encoder": context.encoder or name, "file": file} for file, name in STREAMS.items()),
        *({"test": test, "encoder": english, "file": _SPLIT_STREAM} for test in ("two days", "large file")),
        {"test": "matching", "encoder": english},
    ]
    return [Cell(key, partial(_run, context, **key)) for key in keys]


def _run(context: Context, test: str, encoder: str, draw: int | None = None, file: str = "") -> Row:
    data = _data_dir(context)
    if test == "stories":
        headlines, story = grouping.read_columns(data / "fnc" / "headlines.csv", "headline", "story")
        unrelated = [] if draw is None else sample_of(context.corpus("liar:test").texts, len(headlines), draw)
        return grouping.stories(headlines, story, unrelated, None if encoder == WORDS_ALONE else _embedder(encoder))
    if test == "matching":
        return matching.measure(data, _embedder(encoder))
    texts, labels = grouping.read_columns(data / file, "text", "is_misinfo")
    if test == "ranking":
        scores = context.fit("adapt", "fast", Task(texts), encoder=encoder).score_texts(texts)
        return grouping.ranking(texts, np.array(labels, dtype=int), scores, _embedder(encoder))
    return (grouping.two_days if test == "two days" else grouping.large_file)(texts, _embedder(encoder))


def _data_dir(context: Context) -> Path:
    if context.data_dir is None:
        raise InputError("bench claims: expected --data-dir, with the files that docs/claims.md lists.")
    return context.data_dir
