"""The review page's own loop, with a corpus's labels as the reviewer."""

import time
from functools import lru_cache, partial

import numpy as np

from infodemic.bench.budgets.protocol import MAIN, Target, draw_labels
from infodemic.bench.context import Context
from infodemic.bench.store import Cell, Row
from infodemic.desk.pool import Pool
from infodemic.desk.review.learner import Learner
from infodemic.desk.review.questions import Questions
from infodemic.desk.store import Answer
from infodemic.desk.tally import VERDICTS, Tally, merged
from infodemic.evaluation.metrics import balanced_accuracy
from infodemic.methods.fast.encoders import ENGLISH_ENCODER
from infodemic.methods.fast.settings import FastSettings
from infodemic.methods.fast.space import Features
from infodemic.methods.fast.topic import Topic
from infodemic.text.cleaning import clean
from infodemic.text.labelled import Labelled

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
def _prepared(context: Context, target: Target, encoder: str) -> tuple[Labelled, Pool, Learner, Features, np.ndarray]:
    posts, test = target.posts(context)
    pool = Pool(posts.texts, map(str, posts.labels))  # the ids carry the answers; the page's model never reads ids
    topic = Topic.of(posts.texts, Labelled.of(), FastSettings(encoder=encoder))
    learner = Learner(topic, pool, [context.corpus("liar:train")], Labelled.of())
    return posts, pool, learner, topic.features([clean(text, "light") for text in test.texts]), test.labels


def _run(context: Context, target: Target, encoder: str, strategy: str, labels: int, draw: int) -> Row:
    posts, pool, learner, test, truth = _prepared(context, target, encoder)
    known = draw_labels(posts, str(labels), 0, draw) if strategy == "random" else _review(pool, learner, labels, draw)
    started = time.perf_counter()
    outcome = learner.refit(known, []).outcome
    return {
        "refit_seconds": time.perf_counter() - started,
        "posts": len(posts),
        "balanced_accuracy": balanced_accuracy(truth, outcome.calibration(outcome.score(test)) >= outcome.threshold),
    }


def _review(pool: Pool, learner: Learner, answers: int, draw: int) -> Labelled:
    pool.order = np.random.default_rng(draw).permutation(len(pool.texts))
    questions, history = Questions(pool), list[Answer]()
    for turn in range(answers):
        tally = Tally(history)
        if turn % ANSWERS_BETWEEN_REFITS == 0:
            fit = learner.refit(merged(Labelled.of(), tally.labels(pool)), pool.judged(tally.answers))
        if asked := questions.next("tab", "corpus", "learn", tally, [], fit.questions, np.argsort(-fit.scores)):
            verdict, text = VERDICTS[int(pool.ids[asked.row])], pool.texts[asked.row]
            history.append(Answer(turn, "", "corpus", verdict, "", text, pool.target, asked.draw, False))
    return merged(Labelled.of(), Tally(history).labels(pool))
