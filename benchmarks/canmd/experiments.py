"""One function for each kind of cell."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from benchmarks.canmd.profiles import CORPORA, Size
from benchmarks.context import Context, every_margin, scores_of
from benchmarks.maps import map_of
from benchmarks.store import Row
from infodemic.detect.detector import Detector, EmbeddingModel
from infodemic.detect.evaluation.metrics import all_metrics, auroc, balanced_accuracy
from infodemic.detect.methods.interface import Task
from infodemic.detect.shift.calibration import calibrate_for_cut
from infodemic.records.labelled import Labelled
from infodemic.text.cleaning import clean, text_key

_SCORED_POSTS = 1000
"""The labels place a fine-tuned model's cut. Target posts only show that they may, and a large encoder reads slowly."""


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
    return _measured(detector, test, scores_of(detector, test.texts))


def default(context: Context, source: str, target: str, labelled: bool, encoder: str) -> Row:
    task, test = _task(context, source, target), context.corpus(CORPORA[target].test)
    labels = replace(task.labels, sampled=np.ones(len(task.labels), dtype=bool)) if labelled else Labelled.of()
    prevalence = None if labelled else 0.5  # or else only the top tenth is flagged
    detector = context.fit("adapt", "fast", replace(task, labels=labels), encoder=encoder, prevalence=prevalence)
    return _measured(detector, test, scores_of(detector, test.texts))


def fine_tuned(
    context: Context,
    source: str,
    target: str,
    method: str,
    size: dict[str, Any],
    seed: int,
    source_seed: int,
    settings: dict[str, Any],
    mapped: bool = False,
) -> Row:
    """Every method starts from the same model of the source. `size` has the fields of a `Size`."""
    task, test, run = _task(context, source, target), context.corpus(CORPORA[target].test), Size(**size)
    on_source = {"encoder": run.encoder, "epochs": run.source_epochs, "seed": source_seed}
    start = context.shared_model("adapt", "source-only", Task([], task.sources), **on_source)
    if method == "source-only":
        detector = Detector.load(start)
    else:
        rows = np.sort(np.random.default_rng(seed).permutation(len(task.target))[: run.target_posts])
        task = replace(task, target=[task.target[i] for i in rows], start=start)
        epochs = run.epochs if method == "canmd" else run.adversarial_epochs
        context = replace(context, most_scored=_SCORED_POSTS)
        detector = context.fit("adapt", method, task, encoder=run.encoder, epochs=epochs, seed=seed, **settings)

    margins = every_margin(detector, test.texts)
    row = _measured(detector, test, detector.calibration(margins))
    row["likelier_class"] = balanced_accuracy(test.labels, margins > 0)
    if method == "source-only":
        # The control: how much of an adaptation's gain would the same labels give by moving the threshold alone?
        known, on_labels = task.labels.labels, every_margin(detector, task.labels.texts)
        calibration = calibrate_for_cut(on_labels, known)
        row["recalibrated"] = balanced_accuracy(test.labels, calibration(margins) >= known.mean())
        row["validation"] = balanced_accuracy(known, calibration(on_labels) >= known.mean())
        row["validation_auroc"] = auroc(known, on_labels)
    else:
        row |= _on_labels(detector.card.details)
    if mapped:
        cleaned = [clean(text, detector.cleaning) for text in test.texts]
        row["map"] = np.column_stack(
            [map_of(cast(EmbeddingModel, detector.model).vectors(cleaned)), test.labels]
        ).tolist()
    return row


def _on_labels(details: dict[str, Any]) -> Row:
    """What the target's labels said of the model that was kept, and of each round, the unadapted model first."""
    accuracies = [details["unadapted_validation"], *details["adaptation_validation"]]
    aurocs, kept = [details["unadapted_auroc"], *details["adaptation_auroc"]], details["kept_round"]
    return {
        "kept_epoch": details["kept_epoch"],
        "kept_round": kept,
        "validation": accuracies[kept],
        "validation_auroc": aurocs[kept],
        "post_trained": details.get("post_trained"),
        "by_epoch": np.round([accuracies, aurocs], 4).tolist(),
    }


def _task(context: Context, source: str, target: str) -> Task:
    """The target's training split, without its labels, and its validation split as the label budget."""
    posts, labels = (context.corpus(name) for name in (CORPORA[target].train, CORPORA[target].validation))
    return Task(posts.texts, [context.corpus(CORPORA[source].train)], labels)


def _measured(detector: Detector, test: Labelled, scores: np.ndarray) -> Row:
    metrics = all_metrics(test.labels, scores, (scores >= detector.threshold).astype(np.int64))
    kept = {name: metrics[name] for name in ("balanced_accuracy", "accuracy", "reliable_f1", "auroc")}
    return kept | {"labels": detector.card.label_budget}
