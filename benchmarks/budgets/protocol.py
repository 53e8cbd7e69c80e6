"""The targets, the draws of labels, and the cells."""

import time
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from benchmarks.budgets import coverage, streams
from benchmarks.context import Context, draw_labels, scores_of, thinned
from benchmarks.store import Cell, Row
from infodemic.detect.detector import Detector
from infodemic.detect.evaluation.metrics import auroc, balanced_accuracy, calibration_error
from infodemic.detect.methods.interface import Task
from infodemic.encoders.defaults import ENGLISH_ENCODER
from infodemic.records.labelled import Labelled

DRAWS, OTHER_DRAWS = 5, 3
BUDGETS = ("0", "20", "100", "10%")


@dataclass(frozen=True)
class Target:
    title: str
    pool: str
    """The posts adapted to, from which the labels are drawn too."""
    test: str
    tenth: int = 0
    """The paper's label budget."""
    prevalence: float | None = None
    event: str | None = None

    def posts(self, context: Context) -> tuple[Labelled, Labelled]:
        if self.event:
            splits = context.splits("pheme")
            training = {row.id for row in splits["train"]}
            rows = splits[self.event]
            whole = Labelled.of((row.text for row in rows), (row.is_misinfo for row in rows))
            in_pool = np.array([row.id in training for row in rows])
            return whole.take(np.flatnonzero(in_pool)), whole.take(np.flatnonzero(~in_pool))
        pool = context.corpus(self.pool)
        return thinned(pool, self.prevalence, 0) if self.prevalence else pool, context.corpus(self.test)


MAIN = (
    Target("Constraint", "constraint:train", "constraint:validation", 642),
    Target("CoAID", "coaid:train", "coaid:test", 495),
    Target("CoAID, de-duplicated", "coaid:unique-train", "coaid:unique-test", 354),
    Target("ANTiVax (76%)", "antivax:train", "antivax:test", 1144),
)
OTHER = (
    *(
        Target(f"PHEME {event}", "pheme:train", "pheme:test", event=event)
        for event in ("charliehebdo", "ferguson", "germanwings-crash", "ottawashooting", "sydneysiege")
    ),
    *(
        Target(f"GossipCop titles, {share:.0%} fake", "gossipcop:train", "gossipcop:test", prevalence=share)
        for share in (0.1, 0.7)
    ),
)
THINNED = {share: [replace(target, prevalence=share) for target in MAIN] for share in (0.05, 0.2)}


def cells(context: Context) -> list[Cell]:
    plan = []
    for targets, budgets, draws in ((MAIN, BUDGETS, DRAWS), (OTHER, BUDGETS[:3], OTHER_DRAWS)):
        for target in targets:
            plan.append((target, "fast, no source", "0", 0))
            for budget in budgets:
                plan += [
                    (target, m, budget, d) for d in range(1 if budget == "0" else draws) for m in ("fast", "rival")
                ]
    plan += [(target, "fast", "0", 0) for targets in THINNED.values() for target in targets]
    plan += [(target, "setfit", "20", 0) for target in MAIN]
    encoder = context.encoder or ENGLISH_ENCODER
    accuracy = [
        Cell(
            {"target": t.title, "prevalence": t.prevalence, "method": m, "labels": b, "draw": d, "encoder": encoder},
            partial(_run, context, t, m, b, d, encoder),
            needs="setfit" if m == "setfit" else None,
        )
        for t, m, b, d in plan
    ]
    return [*streams.cells(context), *accuracy, *coverage.cells(context)]


def _run(context: Context, target: Target, method: str, budget: str, draw: int, encoder: str) -> Row:
    from benchmarks import rivals

    pool, test = target.posts(context)
    source, labels = context.corpus("liar:train"), draw_labels(pool, budget, target.tenth, draw)
    started = time.perf_counter()
    if method == "rival":
        flags = rivals.logistic_regression(labels if labels.rarest else source, test.texts, encoder)
    elif method == "setfit":
        flags = rivals.setfit(labels, test.texts, encoder, draw)
    else:
        task = Task(pool.texts, [source] if method == "fast" else [], labels)
        even_cut = 0.5 if budget == "0" else None  # without it, only the top tenth is flagged
        detector = context.fit("adapt", "fast", task, encoder=encoder, seed=draw, prevalence=even_cut)
        return _measure(detector, pool, test) | {"seconds": time.perf_counter() - started}
    return {"balanced_accuracy": balanced_accuracy(test.labels, flags), "seconds": time.perf_counter() - started}


def _measure(detector: Detector, pool: Labelled, test: Labelled) -> Row:
    scores, trust = scores_of(detector, test.texts), detector.card.trust
    accuracy = balanced_accuracy(test.labels, scores >= detector.threshold)
    row: Row = {
        "balanced_accuracy": accuracy,
        "auroc": auroc(test.labels, scores),
        "calibration_error": calibration_error(test.labels, scores),
        "chosen": detector.card.details["chosen"],
    }
    if trust.prevalence:
        row["prevalence_covered"] = bool(trust.prevalence.low <= pool.labels.mean() <= trust.prevalence.high)
    return row
