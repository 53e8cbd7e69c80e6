"""How often the 95% interval for accuracy holds, over many random samples of labels."""

from functools import partial

import numpy as np

from benchmarks.budgets.streams import STREAMS, Stream, embedded, posts_of
from benchmarks.context import Context
from benchmarks.store import Cell, Row
from infodemic.detect.evaluation.metrics import balanced_accuracy
from infodemic.detect.methods.fast import algorithm
from infodemic.detect.methods.fast.learning import Evidence
from infodemic.records.labelled import Labelled

SAMPLES = 200
BUDGETS, PREVALENCES = (30, 100, 500), (0.05, 0.2, 0.5)
STREAM = next(stream for stream in STREAMS if stream.title == "PHEME")


def cells(context: Context) -> list[Cell]:
    return [
        Cell(
            {"coverage": STREAM.title, "labels": budget, "share": share, "encoder": STREAM.encoder(context)},
            partial(_run, context, STREAM, budget, share),
        )
        for budget in BUDGETS
        for share in PREVALENCES
    ]


def _run(context: Context, stream: Stream, budget: int, prevalence: float) -> Row:
    """The truth is each detector's accuracy on thousands of other posts, so it has little error of its own."""
    truth, (topic, features) = posts_of(context, stream).labels, embedded(context, stream)
    prior, rng, held, widths = topic.prior([], Labelled.of()), np.random.default_rng(0), [], []
    for _ in range(SAMPLES):
        misinfo = rng.binomial(budget, prevalence)
        counts = (budget - misinfo, misinfo)
        rows = np.concatenate([rng.permutation(np.flatnonzero(truth == k))[: counts[k]] for k in (0, 1)])
        evidence = Evidence(features.take(rows), truth[rows], np.ones(len(rows)), np.arange(len(rows)), truth[rows])
        outcome = algorithm.learn(topic.posts, topic.rows, prior, evidence, None, 0)
        if estimate := outcome.trust.balanced_accuracy:
            flags = outcome.calibration(outcome.score(features)) >= outcome.threshold
            accuracy = balanced_accuracy(np.delete(truth, rows), np.delete(flags, rows))
            held.append(estimate.low <= accuracy <= estimate.high)
            widths.append(estimate.high - estimate.low)
    return {"given_a_figure": len(held), "held": sum(held), "width": float(np.mean(widths)) if widths else None}
