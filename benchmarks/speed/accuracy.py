"""The cells on what speed costs in accuracy: 8 bits, fewer windows or layers, and the exports."""

import json
from pathlib import Path

import numpy as np

from benchmarks.context import Context, draw_labels, scores_of
from benchmarks.speed.materials import LABELS, detector
from benchmarks.store import Row
from infodemic.detect.detector import Detector
from infodemic.detect.evaluation.metrics import balanced_accuracy
from infodemic.detect.methods.interface import Task
from infodemic.encoders.defaults import load_embedder
from infodemic.encoders.frozen import load_frozen
from infodemic.files import whole_folder
from infodemic.records.labelled import Labelled

KINDS = ("default", "cascade", "student")
PRECISIONS = ("auto", "fp32")
WINDOWS = (1, 2, 16)
LAYERS = (8, 4, 0)


def precision(context: Context, encoder: str, corpus: str, posts: int, draws: int) -> Row:
    sample = _sample(context.corpus(corpus), posts)
    return {name: _accuracies(context, sample, draws, encoder=encoder, precision=name) for name in PRECISIONS}


def windows(context: Context, encoder: str, corpus: str, posts: int, draws: int) -> Row:
    sample = _sample(context.corpus(corpus), posts)
    return {str(most): _accuracies(context, sample, draws, encoder=encoder, max_windows=most) for most in WINDOWS}


def layers(context: Context, encoder: str, corpus: str, posts: int, draws: int) -> Row:
    sample = _sample(context.corpus(corpus), posts)
    encoders = {"all": encoder} | {str(kept): str(_first_layers(context, encoder, kept)) for kept in LAYERS}
    prefix = load_embedder(encoder).prefix
    return {kept: _accuracies(context, sample, draws, encoder=own, prefix=prefix) for kept, own in encoders.items()}


def _first_layers(context: Context, encoder: str, kept: int) -> Path:
    def make(folder: Path) -> None:
        with whole_folder(folder) as draft:
            load_frozen(encoder, "cpu").save(draft / "encoder")
            config = json.loads((path := draft / "encoder" / "config.json").read_bytes())
            path.write_text(json.dumps(config | {"num_hidden_layers": min(kept, config["num_hidden_layers"])}))

    return context.shared(["layers", encoder, kept], make) / "encoder"


def exports(context: Context, encoder: str, corpus: str, test: str) -> Row:
    posts, row = context.corpus(f"{corpus}:{test}"), {}
    for kind in KINDS:
        model = Detector.load(detector(context, encoder, kind, corpus))
        row[kind] = balanced_accuracy(posts.labels, scores_of(model, posts.texts) >= model.threshold)
    return row


def _sample(posts: Labelled, count: int) -> Labelled:
    return posts.take(np.random.default_rng(0).permutation(len(posts))[:count])


def _accuracies(context: Context, posts: Labelled, draws: int, **settings: object) -> list[float]:
    """Return the balanced accuracy on the posts whose labels were not given, with no labels and with `LABELS`."""

    def accuracy(labels: Labelled) -> float:
        even_cut = None if len(labels) else 0.5
        fitted = context.fit("adapt", "fast", Task(posts.texts, [], labels), prevalence=even_cut, **settings)
        given = set(labels.texts)
        rest = posts.take(np.flatnonzero([text not in given for text in posts.texts]))
        return balanced_accuracy(rest.labels, scores_of(fitted, rest.texts) >= fitted.threshold)

    with_labels = [accuracy(draw_labels(posts, str(LABELS), 0, draw)) for draw in range(draws)]
    return [round(accuracy(Labelled.of()), 4), round(float(np.mean(with_labels)), 4)]
