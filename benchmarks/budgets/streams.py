"""The ranking of whole files, with no labels and with what a desk might bring."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np

from benchmarks.context import Context, draw_labels
from benchmarks.store import Cell, Row
from infodemic.detect.detector import text_hashes
from infodemic.detect.evaluation.metrics import auroc
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.fast.space import Features
from infodemic.detect.methods.fast.topic import Topic
from infodemic.detect.shift.calibration import expit
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from infodemic.records.hints import Hint, Hints
from infodemic.records.labelled import Labelled
from infodemic.sources.corpora import folder_of
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.text.cleaning import clean

DRAWS, HINTED_POSTS, ZERO_SHOT_POSTS = 3, 200, 200
ZERO_SHOT_MODEL = "facebook/bart-large-mnli"
SOURCES = ("liar", "fever", "gossipcop", "gettingreal", "pheme", "constraint", "coaid", "antivax", "tweets19")
MODEL_HINTS = Path(__file__).with_name("model_hints.json")
"""A language model's guesses, given without the labels, by each post's hash."""


@dataclass(frozen=True)
class Stream:
    title: str
    parts: tuple[str, ...]
    """Splits of a public corpus, or a plain file of texts and labels under the data folder."""
    is_english: bool = True

    def is_here(self, context: Context) -> bool:
        return ":" in self.parts[0] or folder_of(self.parts[0], context.data_dir).exists()

    def encoder(self, context: Context) -> str:
        return context.encoder or (ENGLISH_ENCODER if self.is_english else MULTILINGUAL_ENCODER)


STREAMS = (
    Stream("mpox, July", ("mpox/july.csv",)),
    Stream("mpox, August", ("mpox/august.csv",)),
    Stream("PHEME", ("pheme:all",)),
    Stream("Constraint", ("constraint:all",)),
    Stream("ANTiVax (76%)", ("antivax:all",)),
    Stream("CoAID, de-duplicated", ("coaid:unique-train", "coaid:unique-validation", "coaid:unique-test")),
    Stream("GossipCop titles", ("gossipcop:all",)),
    Stream("Portuguese", ("whatsapp/messages.csv",), is_english=False),
    Stream("Chinese", ("checked/posts.csv",), is_english=False),
    Stream("Arabic", ("nlp4if-arabic/posts.csv",), is_english=False),
)


@cache
def posts_of(context: Context, stream: Stream) -> Labelled:
    if ":" in stream.parts[0]:
        return Labelled.joined([context.corpus(part) for part in stream.parts])
    return Reader(ReadOptions()).read(folder_of(stream.parts[0], context.data_dir), "labelled").labelled()


@lru_cache(maxsize=1)
def embedded(context: Context, stream: Stream) -> tuple[Topic, Features]:
    """The topic as `adapt` sees it with default settings, and the features of every row."""
    texts = posts_of(context, stream).texts
    topic = Topic.of(texts, Labelled.of(), FastSettings(encoder=context.encoder))
    return topic, topic.features([clean(text, "light") for text in texts])


def cells(context: Context) -> list[Cell]:
    plan = []
    for stream in (one for one in STREAMS if one.is_here(context)):
        given = [("nothing", "0"), ("model hints", "0"), ("noisy hints", "0"), ("nothing", "20"), ("nothing", "100")]
        given += [(hints, "50") for hints in ("nothing", "random hints", "inverted hints")]
        given += [("sources", "0")] if stream.is_english else []
        plan += [(stream, *one, draw) for one in given for draw in range(1 if one[1] == "0" else DRAWS)]
    ours = [
        Cell(
            {
                "stream": stream.title,
                "given": given,
                "labels": labels,
                "draw": draw,
                "encoder": stream.encoder(context),
            },
            partial(_run, context, stream, given, labels, draw),
        )
        for stream, given, labels, draw in plan
    ]
    return ours + [
        Cell({"stream": stream.title, "given": "zero-shot"}, partial(_zero_shot, context, stream), needs="transformers")
        for stream in STREAMS
        if stream.is_english and stream.is_here(context)
    ]


def sample_rows(posts: Labelled, count: int) -> np.ndarray:
    """The rows that get hints, and that the zero-shot rival reads."""
    return np.random.RandomState(1).permutation(len(posts))[:count]


def _run(context: Context, stream: Stream, given: str, budget: str, draw: int) -> Row:
    posts, (topic, features) = posts_of(context, stream), embedded(context, stream)
    labels, hints = draw_labels(posts, budget, 0, draw), _hints(posts, given, draw)
    others = [name for name in SOURCES if given == "sources" and not stream.parts[0].startswith(f"{name}:")]
    sources = [context.corpus(f"{name}:{'all' if name == 'tweets19' else 'train'}") for name in others]
    margins = topic.learn(topic.prior(sources, labels, hints), labels).score(features)
    unseen = ~np.isin(text_hashes(posts.texts), text_hashes([*labels.texts, *hints]))
    row = _ranking(posts.labels[unseen], margins[unseen]) | {"posts": len(posts), "share": float(posts.labels.mean())}
    if given == "nothing" and budget == "0":
        rows = sample_rows(posts, ZERO_SHOT_POSTS)
        row["auroc_of_sample"] = auroc(posts.labels[rows], margins[rows])
    return row


def _hints(posts: Labelled, given: str, draw: int) -> Hints:
    if "hints" not in given:
        return {}
    hinted, rng = posts.take(sample_rows(posts, HINTED_POSTS)), np.random.default_rng(draw)
    if given == "model hints":
        stored = json.loads(MODEL_HINTS.read_bytes())
        keys = (f"{key:016x}" for key in text_hashes(hinted.texts).view(np.uint64))
        known = {text: stored[key] for text, key in zip(hinted.texts, keys, strict=True) if key in stored}
        return {text: Hint(chance) for text, chance in known.items()}
    noisy = expit(2 * (2 * hinted.labels - 1 + rng.normal(size=len(hinted))))  # on the wrong side for 16% of posts
    chances = {"noisy hints": noisy, "inverted hints": 1 - noisy, "random hints": rng.random(len(hinted))}
    return dict(zip(hinted.texts, map(Hint, chances[given].tolist()), strict=True))


def _zero_shot(context: Context, stream: Stream) -> Row:
    from benchmarks import rivals

    posts = posts_of(context, stream)
    sample = posts.take(sample_rows(posts, ZERO_SHOT_POSTS))
    return _ranking(sample.labels, rivals.zero_shot(sample.texts, ZERO_SHOT_MODEL))


def _ranking(labels: np.ndarray, scores: np.ndarray) -> Row:
    top = np.argsort(-scores, kind="stable")[: len(labels) // 10]
    return {"auroc": auroc(labels, scores), "top_tenth": float(labels[top].mean())}
