"""The cells. Those that are timed need the machine to themselves."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.context import Context
from benchmarks.speed import accuracy, scoring
from benchmarks.store import Cell, Row
from infodemic.detect.methods.finetune.plain import PAPER_ENCODER
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER

FEW, DAY, MANY, MOST = 2000, 6000, 100_000, 1_000_000
ARTICLES, SAMPLE, DRAWS = 295, 1200, 5
TESTS = {"constraint": "validation", "coaid": "test", "antivax": "test"}
_SMALL_ENCODER = "sentence-transformers/paraphrase-MiniLM-L3-v2"


def cells(context: Context) -> list[Cell]:
    """The `paper` profile adds the exports, the largest files and training, which take about an hour."""
    names = (ENGLISH_ENCODER, MULTILINGUAL_ENCODER, PAPER_ENCODER, _SMALL_ENCODER)
    encoder, multilingual, large, small = (context.encoder or name for name in names)
    found = []

    def add(experiment: Callable[..., Row], needs: str | None = None, **arguments: Any) -> None:
        key = {"experiment": experiment.__name__} | arguments
        found.append(Cell(key, partial(experiment, context, **arguments), needs))

    add(scoring.race, "sentence_transformers", encoder=encoder, posts=DAY, many=MOST)
    add(scoring.race_on_tweets, "sentence_transformers", encoder=encoder)
    add(scoring.adapting, encoder=encoder, posts=DAY)
    add(scoring.articles, encoder=multilingual, posts=ARTICLES)
    for corpus in TESTS:
        for experiment in (accuracy.precision, accuracy.layers):
            add(experiment, encoder=encoder, corpus=f"{corpus}:train", posts=SAMPLE, draws=DRAWS)
    add(accuracy.windows, encoder=encoder, corpus="gettingreal:all", posts=ARTICLES, draws=DRAWS)
    if context.profile == "paper":
        from benchmarks.speed import training

        for corpus, test in TESTS.items():
            add(accuracy.exports, encoder=encoder, corpus=corpus, test=test)
        for suffix in (".csv", ".jsonl", ".parquet"):
            add(scoring.streaming, encoder=encoder, kind="student", suffix=suffix, counts=[MANY, MOST])
        add(scoring.streaming, encoder=encoder, kind="default", suffix=".csv", counts=[FEW, 10 * FEW])
        add(scoring.desk, encoder=encoder, posts=MOST, commands=["adapt"])
        add(scoring.desk, encoder=encoder, posts=MANY, commands=["adapt", "review", "audit"])
        add(training.training, encoder=large, steps=10)
        add(training.training_accuracy, encoder=small, posts=FEW, rate=2e-4, seeds=2)
    return found
