"""The review page's own loop, with a corpus's labels as the reviewer."""

import time
from functools import lru_cache, partial

import numpy as np

from infodemic.bench.budgets.protocol import MAIN, Target, draw_labels
from infodemic.bench.context import Context
from infodemic.bench.store import Cell, Row
from infodemic.data.cleaning import clean, text_key
from infodemic.data.posts import Labelled, content_checksum
from infodemic.evaluation.metrics import balanced_accuracy
from infodemic.frozen.encoders import ENGLISH_ENCODER
from infodemic.frozen.settings import FastSettings
from infodemic.frozen.space import Features
from infodemic.frozen.topic import Topic
from infodemic.reviewing.learner import Learner
from infodemic.reviewing.questions import Questions
from infodemic.reviewing.store import Answer
from infodemic.reviewing.tally import VERDICTS, Tally, merged

TARGETS = (*MAIN, Target("GossipCop titles, 10% fake", "gossipcop:train", "gossipcop:test", prevalence=0.1))
RUNS = (("review", 100), ("random", 100), ("random", 300))
DRAWS, ANSWERS_BETWEEN_REFITS = 3, 5


def cells(context: Context) -> list[Cell]:
    encoder = context.encoder or ENGLISH_ENCODER
    return [
        Cell(
            {"target": target.title, "strategy": strategy, "labels": labels, "draw": draw, "encoder": encoder},
            partial(_run, context, target, encoder, strategy, labels, draw),
        )
        for target in TARGETS
        for strategy, labels in RUNS
        for draw in range(DRAWS)
    ]


@lru_cache(maxsize=1)
def _prepared(context: Context, target: Target, encoder: str) -> tuple[Labelled, Learner, Features, np.ndarray]:
    pool, test = target.posts(context)
    topic = Topic.of(pool.texts, Labelled.of(), FastSettings(encoder=encoder))
    learner = Learner(topic, pool.texts, [context.corpus("liar:train")])
    return pool, learner, topic.features([clean(text, "light") for text in test.texts]), test.labels


def _run(context: Context, target: Target, encoder: str, strategy: str, labels: int, draw: int) -> Row:
    pool, learner, test, truth = _prepared(context, target, encoder)
    if strategy == "random":
        known, judged = draw_labels(pool, str(labels), 0, draw), set[int]()
    else:
        known, judged = _review(pool, learner, labels, draw)
    started = time.perf_counter()
    outcome = learner.refit(known, judged).outcome
    return {
        "refit_seconds": time.perf_counter() - started,
        "posts": len(pool),
        "balanced_accuracy": balanced_accuracy(truth, outcome.calibration(outcome.score(test)) >= outcome.threshold),
        "misinfo_labels": int(known.labels.sum()),
    }


def _review(pool: Labelled, learner: Learner, answers: int, draw: int) -> tuple[Labelled, set[int]]:
    target, ids = content_checksum(draw), [""] * len(pool)  # each draw has its own random order
    questions = Questions(target, [text_key(text) for text in pool.texts], learner.leaders, learner.group_of)
    history: list[Answer] = []
    while True:
        tally = Tally(history)
        known, judged = (
            merged(Labelled.of(), tally.labels(target, pool.texts, ids)),
            questions.judged_groups(tally.answers),
        )
        if len(history) == answers:
            return known, judged
        if len(history) % ANSWERS_BETWEEN_REFITS == 0:
            belief = learner.refit(known, judged)
        asked = questions.next("tab", "corpus", "learn", tally, judged, belief.questions, np.argsort(-belief.scores))
        if asked is None:
            return known, judged
        verdict = VERDICTS[pool.labels[asked.row]]
        history.append(
            Answer(len(history), "", "corpus", verdict, "", pool.texts[asked.row], target, asked.draw, False)
        )
