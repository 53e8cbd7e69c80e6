"""The cells: known stories, real streams, and matching to fact-checks."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.claims import grouping, matching
from benchmarks.context import Context
from benchmarks.store import Cell, Row
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, load_embedder
from infodemic.errors import InputError
from infodemic.sources.corpora.layouts import STANDARD
from infodemic.text.repeats import sample_of

WORDS_ALONE = "none: words alone"
DRAWS = 3
STREAMS = {
    "mpox/july.csv": ENGLISH_ENCODER,
    "mpox/august.csv": ENGLISH_ENCODER,
    "whatsapp/messages.csv": MULTILINGUAL_ENCODER,
}
_SPLIT_STREAM = "mpox/july.csv"
POSTS, MOST_OF_AN_EVENT, DAYS = 900, 300, 3

_embedder = cache(load_embedder)


def cells(context: Context) -> list[Cell]:
    english = context.encoder or ENGLISH_ENCODER
    encoders = [english, WORDS_ALONE] if context.encoder else [english, MULTILINGUAL_ENCODER, WORDS_ALONE]
    keys: list[Row] = [
        *({"test": "stories", "encoder": name, "draw": draw} for name in encoders for draw in (None, *range(DRAWS))),
        *({"test": "ranking", "encoder": context.encoder or name, "file": file} for file, name in STREAMS.items()),
        *({"test": test, "encoder": english, "file": _SPLIT_STREAM} for test in ("two days", "large file")),
        *(
            {"test": test, "encoder": english, "file": file, "draw": draw}
            for test, file in (("events", "pheme"), ("events", "mediaeval"), ("rumours", "mediaeval"))
            for draw in range(1, DRAWS + 1)  # the draw of seed 0 was in sight when the settings were chosen
        ),
        *({"test": "by day", "encoder": english, "file": file} for file in ("fnc", "mediaeval", "mpox")),
        {"test": "matching", "encoder": english},
    ]
    return [Cell(key, partial(_run, context, **key)) for key in keys]


def _run(context: Context, test: str, encoder: str, draw: int | None = None, file: str = "") -> Row:
    data = _data_dir(context)
    if test == "stories":
        headlines, story = grouping.read_columns(data / "fnc" / "headlines.csv", "headline", "story")
        unrelated = [] if draw is None else sample_of(context.corpus("liar:test").texts, len(headlines), draw)
        return grouping.headlines(headlines, story, unrelated, None if encoder == WORDS_ALONE else _embedder(encoder))
    if test == "matching":
        return matching.measure(data, _embedder(encoder))
    if test == "by day":
        return grouping.by_day(*_in_days(data, file), _embedder(encoder))
    if test in ("events", "rumours"):
        posts = _drawn(_pheme(context) if file == "pheme" else _mediaeval(data), draw or 0)
        if test == "events":
            return grouping.events(posts["text"].to_list(), posts["event"].to_list(), _embedder(encoder))
        is_false = (posts["label"] == "fake").to_numpy()
        return grouping.rumours(posts["text"].to_list(), posts["image"].to_list(), is_false, _embedder(encoder))
    texts, labels = grouping.read_columns(data / file, "text", "is_misinfo")
    if test == "ranking":
        return grouping.ranking(texts, np.array(labels, dtype=int), encoder)
    return grouping.two_days(texts, encoder) if test == "two days" else grouping.large_file(texts, _embedder(encoder))


def _mediaeval(data: Path) -> pl.DataFrame:
    names = "text", "event", "image", "label", "date"
    return pl.DataFrame(dict(zip(names, grouping.read_columns(data / "mediaeval" / "posts.csv", *names), strict=True)))


def _pheme(context: Context) -> pl.DataFrame:
    events = {name: rows for name, rows in context.splits("pheme").items() if name not in (*STANDARD, "all")}
    return pl.DataFrame([{"text": row.text, "event": event} for event in sorted(events) for row in events[event]])


def _drawn(posts: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Large events are cut down first, since one storm is most of MediaEval."""
    rng = np.random.RandomState(seed)
    even = posts[rng.permutation(len(posts))].filter(pl.int_range(pl.len()).over("event") < MOST_OF_AN_EVENT)
    return even[rng.permutation(len(even))[:POSTS]]


def _in_days(data: Path, file: str) -> tuple[list[str], list[int], list[str] | None]:
    """Return the posts, the day of each, and their true groups if the file has any."""
    if file == "fnc":
        headlines, story = grouping.read_columns(data / "fnc" / "headlines.csv", "headline", "story")
        return headlines, (np.random.RandomState(0).permutation(len(story)) % DAYS).tolist(), story
    if file == "mpox":
        july, august = (grouping.read_columns(data / "mpox" / name, "text")[0] for name in ("july.csv", "august.csv"))
        return july + august, [0] * len(july) + [1] * len(august), None
    posts = _drawn(_mediaeval(data), 1).sort("date", maintain_order=True)
    days = posts.select((pl.int_range(pl.len()) * DAYS // pl.len()).over("event")).to_series()
    return posts["text"].to_list(), days.to_list(), posts["image"].to_list()


def _data_dir(context: Context) -> Path:
    if context.data_dir is None:
        raise InputError("claims: expected --data-dir, with the files that docs/grouping.md lists.")
    return context.data_dir
