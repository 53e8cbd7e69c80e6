"""The review page's own loop, with a corpus's labels as the reviewer."""

import statistics
import time
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from benchmarks.budgets.protocol import MAIN, Target
from benchmarks.context import Context, draw_labels
from benchmarks.store import Cell, Row
from infodemic.app.review.learner import Learner
from infodemic.app.review.post_views import LISTED_POSTS
from infodemic.app.review.questions import Questions
from infodemic.claims.assigning import assign_claims
from infodemic.detect.evaluation.metrics import balanced_accuracy
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.fast.space import Features
from infodemic.detect.methods.fast.topic import Topic
from infodemic.encoders.defaults import ENGLISH_ENCODER
from infodemic.records.judgements import VERDICTS, Answer
from infodemic.records.labelled import Labelled
from infodemic.store.pool import Pool
from infodemic.store.register import priority
from infodemic.store.tally import Tally
from infodemic.text.cleaning import clean

TARGETS = (*MAIN, Target("GossipCop titles, 10% fake", "gossipcop:train", "gossipcop:test", prevalence=0.1))
RUNS = {
    ("review", 100): "100 in review",
    ("claims", 100): "100 with claims",
    ("whole claims", 100): "100 with claims, none unticked",
    ("random", 100): "100 at random",
    ("random", 300): "300 at random",
}
DRAWS, ANSWERS_BETWEEN_REFITS = 3, 5
CLAIMS, ANSWERS_PER_CLAIM = 10, 3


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


@dataclass(frozen=True)
class _Prepared:
    posts: Labelled
    pool: Pool
    """Its ids carry the answers. The page's model never reads ids."""
    learner: Learner
    test: Features
    truth: np.ndarray
    claims: list[list[int]]
    """For each claim, most pressing first, the rows of the pool that the page lists to be ticked."""


@lru_cache(maxsize=1)
def _prepared(context: Context, target: Target, encoder: str) -> _Prepared:
    posts, test = target.posts(context)
    pool, unlabelled = Pool(posts.texts, map(str, posts.labels)), Labelled.of()
    topic = Topic.of(posts.texts, unlabelled, FastSettings(encoder=encoder))
    learner = Learner(topic, topic.prior([context.corpus("liar:train")], unlabelled), pool)
    scores = learner.refit(unlabelled, []).scores
    found, of_rows = assign_claims(pool.texts, topic.embedder), np.array([scores[key] for key in pool.keys])
    making = found.ids * [stance != "disputes" for stance in found.stances]
    members = [np.flatnonzero(making == claim) for claim in np.unique(making[making > 0])]
    members.sort(key=lambda rows: -priority(of_rows[rows].mean(), len(rows)))
    claims = [_listed(pool, rows) for rows in members]
    features = topic.features([clean(text, "light") for text in test.texts])
    return _Prepared(posts, pool, learner, features, test.labels, claims)


def _listed(pool: Pool, rows: np.ndarray) -> list[int]:
    groups = np.unique(pool.group_of[rows])
    return pool.leaders[groups[np.argsort(-pool.sizes[groups], kind="stable")][:LISTED_POSTS]].tolist()


def _run(context: Context, target: Target, encoder: str, strategy: str, labels: int, draw: int) -> Row:
    prepared = _prepared(context, target, encoder)
    if strategy == "random":
        known = draw_labels(prepared.posts, str(labels), 0, draw)
    else:
        claims = [] if strategy == "review" else prepared.claims[:CLAIMS]
        history = answers_on_claims(prepared.pool, claims, unticking=strategy == "claims")
        known = _review(prepared.pool, prepared.learner, history, labels - ANSWERS_PER_CLAIM * len(claims), draw)
    started = time.perf_counter()
    outcome = prepared.learner.refit(known, []).outcome
    seconds, flags = (
        time.perf_counter() - started,
        outcome.calibration(outcome.score(prepared.test)) >= outcome.threshold,
    )
    return {
        "refit_seconds": seconds,
        "posts": len(prepared.posts),
        "labelled": len(known),
        "balanced_accuracy": balanced_accuracy(prepared.truth, flags),
    }


def answers_on_claims(pool: Pool, claims: list[list[int]], unticking: bool) -> list[Answer]:
    """A claim gets the label that most of its posts have. With `unticking`, its other posts are left out."""
    answers = []
    for rows in claims:
        label = statistics.mode(pool.ids[row] for row in rows)
        ticked = [row for row in rows if pool.ids[row] == label or not unticking]
        verdict = VERDICTS[int(label)]
        answers += [Answer(verdict, pool.texts[row], "", pool.target, "corpus", kind="claim") for row in ticked]
    return answers


def _review(pool: Pool, learner: Learner, history: list[Answer], answers: int, draw: int) -> Labelled:
    pool.order = np.random.default_rng(draw).permutation(len(pool.texts))
    questions = Questions(pool)
    for turn in range(answers):
        tally = Tally(history)
        if turn % ANSWERS_BETWEEN_REFITS == 0:
            fit = learner.refit(tally.labelled(pool), tally.verdicts)
        if asked := questions.next("tab", "corpus", "learn", tally, fit.questions, fit.scores, tally.verdicts):
            row = pool.row_of[asked.key] if asked.draw is None else pool.order[asked.draw]
            verdict = VERDICTS[int(pool.ids[row])]
            history.append(Answer(verdict, pool.texts[row], "", pool.target, "corpus", asked.draw))
    return Tally(history).labelled(pool)
