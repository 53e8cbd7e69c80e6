"""One function for each kind of cell."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from infodemic.bench.canmd.profiles import CORPORA
from infodemic.bench.context import Context
from infodemic.bench.maps import map_of
from infodemic.bench.store import Row
from infodemic.evaluation.metrics import all_metrics, balanced_accuracy
from infodemic.methods.interface import Task
from infodemic.models.detector import Detector, EmbeddingModel
from infodemic.shift.calibration import calibrate
from infodemic.text.cleaning import clean, text_key
from infodemic.text.labelled import Labelled


def statistics(context: Context, corpus: str) -> Row:
    splits = CORPORA[corpus]
    posts = Labelled.joined([context.corpus(name) for name in (splits.train, splits.validation, splits.test)])
    words = np.mean([len(text.split()) for text in posts.texts])
    test, known = context.corpus(splits.test), set(map(text_key, context.corpus(splits.validation).texts))
    return {
        "posts": len(posts),
        "misinfo_share": float(posts.labels.mean()),
        "words": float(words),
        "test_counts": np.bincount(test.labels, minlength=2).tolist(),
        "test_repeats": float(np.mean([text_key(text) in known for text in test.texts])),
    }


def supervised(context: Context, corpus: str, method: str, encoder: str) -> Row:
    splits = CORPORA[corpus]
    task = Task([], labels=context.corpus(splits.train))
    if method == "finetune":
        task = replace(task, validation=context.corpus(splits.validation))
    detector, test = context.fit("train", method, task, encoder=encoder), context.corpus(splits.test)
    return _measured(detector, test, detector.score_texts(test.texts))


def default(context: Context, source: str, target: str, labelled: bool, encoder: str) -> Row:
    task, test = _task(context, source, target), context.corpus(CORPORA[target].test)
    labels = replace(task.labels, sampled=np.ones(len(task.labels), dtype=bool)) if labelled else Labelled.of()
    detector = context.fit("adapt", "fast", replace(task, labels=labels), encoder=encoder)
    return _measured(detector, test, detector.score_texts(test.texts))


def fine_tuned(
    context: Context,
    source: str,
    target: str,
    method: str,
    encoder: str,
    seed: int,
    epochs: int | None,
    changes: dict[str, Any],
) -> Row:
    """Each source is trained on once, with seed 0. DAAT post-trains first, so it starts from the pretrained encoder."""
    task, test = _task(context, source, target), context.corpus(CORPORA[target].test)
    shared = {"encoder": encoder} | ({"epochs": epochs} if epochs else {})
    if method != "daat":
        start = context.shared_model("adapt", "source-only", Task([], task.sources), **shared, seed=0)
        task = replace(task, start=start)
    if method == "source-only":
        detector = Detector.load(start)
    else:
        detector = context.fit("adapt", method, task, **shared, seed=seed, **changes)

    margins, known = detector.margins(test.texts), task.labels.labels
    row = _measured(detector, test, detector.calibration(margins))
    row["likelier_class"] = balanced_accuracy(test.labels, margins > 0)
    if method == "source-only":
        # The control: how much of an adaptation's gain would the same labels give by moving the threshold alone?
        recalibrated = calibrate(detector.margins(task.labels.texts), known)(margins) >= known.mean()
        row["recalibrated"] = balanced_accuracy(test.labels, recalibrated)
    else:
        row["validation"] = max(detector.card.details["adaptation_validation"])
    details = detector.card.details
    row["epochs_run"] = len(details.get("adaptation_validation") or details["source_validation"])
    if target == "constraint" and not (changes or seed or epochs):
        points = map_of(
            cast(EmbeddingModel, detector.model).vectors([clean(text, detector.cleaning) for text in test.texts])
        )
        row["map"] = np.column_stack([points, test.labels]).tolist()
    return row


def _task(context: Context, source: str, target: str) -> Task:
    """The target's training split, without its labels, and its validation split as the label budget."""
    posts, labels = (context.corpus(name) for name in (CORPORA[target].train, CORPORA[target].validation))
    return Task(posts.texts, [context.corpus(CORPORA[source].train)], labels)


def _measured(detector: Detector, test: Labelled, scores: np.ndarray) -> Row:
    metrics = all_metrics(test.labels, scores, (scores >= detector.threshold).astype(np.int64))
    kept = {name: metrics[name] for name in ("balanced_accuracy", "accuracy", "reliable_f1", "auroc")}
    return kept | {"labels": detector.card.label_budget}
