"""The cells. Those that are timed need the machine to themselves."""

from collections.abc import Callable
from functools import partial
from typing import Any

from infodemic.bench.context import Context
from infodemic.bench.speed import scoring, training
from infodemic.bench.store import Cell, Row
from infodemic.methods.fast.encoders import ENGLISH_ENCODER
from infodemic.methods.finetune.plain import PAPER_ENCODER

FEW, SOME, MANY, MOST = 2000, 10_000, 100_000, 1_000_000
TESTS = {"constraint": "validation", "coaid": "test", "antivax": "test"}
_SMALL_ENCODER = "sentence-transformers/paraphrase-MiniLM-L3-v2"


def cells(context: Context) -> list[Cell]:
    encoder, large, small = (context.encoder or name for name in (ENGLISH_ENCODER, PAPER_ENCODER, _SMALL_ENCODER))
    found = []

    def add(experiment: Callable[..., Row], needs: str | None = None, **arguments: Any) -> None:
        key = {"experiment": experiment.__name__} | arguments
        found.append(Cell(key, partial(experiment, context, **arguments), needs))

    add(scoring.race, "sentence_transformers", encoder=encoder, large_encoder=large, posts=FEW, many=MOST)
    for corpus, test in TESTS.items():
        add(scoring.exports, "onnxruntime", encoder=encoder, corpus=corpus, test=test)
    for suffix in (".csv", ".jsonl", ".parquet"):
        add(scoring.streaming, encoder=encoder, kind="student", suffix=suffix, counts=[MANY, MOST])
    add(scoring.streaming, encoder=encoder, kind="default", suffix=".csv", counts=[FEW, 10 * FEW])
    add(training.training, encoder=large, steps=10)
    add(training.training_accuracy, encoder=small, posts=FEW, rate=2e-4, seeds=2)
    add(scoring.desk, encoder=encoder, posts=MOST, commands=["adapt"])
    for posts in (SOME, MANY):
        add(scoring.desk, encoder=small, posts=posts, commands=["adapt", "review", "audit"])
    return found
