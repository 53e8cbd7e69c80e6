"""One function for each kind of cell. The posts are the package's written examples, so no corpus is needed."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.store import Row
from infodemic import public
from infodemic.detect.detector import Detector
from infodemic.detect.evaluation.metrics import auroc
from infodemic.detect.methods.fast.examples import read_examples
from infodemic.encoders.defaults import load_embedder
from infodemic.encoders.embedding import Embedder
from infodemic.records.labelled import Labelled

SOURCE_POSTS, TARGET_POSTS, TRUSTED_POSTS, TEST_POSTS, TIMED_POSTS = 1500, 500, 200, 200, 20_000
LEAST_AUROC = 0.65
MOST_DIFFERENCE = 0.02
"""Between a score on the GPU, in fp16, and on the CPU."""

_ON_CPU = """import json, sys, infodemic
print(json.dumps(infodemic.load(sys.argv[1], device="cpu").predict_proba(json.load(sys.stdin)).tolist()))"""


@cache
def _posts() -> tuple[Labelled, Labelled, Labelled, Labelled]:
    """The source is on half of the topics. The target, the trusted and the test posts are on the others."""
    examples = read_examples(english_only=True)
    posts, order = (
        Labelled.of(examples.texts, examples.is_misinfo),
        np.random.default_rng(0).permutation(len(examples.texts)),
    )
    is_old = np.isin(examples.topics, np.unique(examples.topics)[::2])[order]
    target, trusted, test, _ = np.split(order[~is_old], np.cumsum([TARGET_POSTS, TRUSTED_POSTS, TEST_POSTS]))
    return posts.take(order[is_old][:SOURCE_POSTS]), posts.take(target), posts.take(trusted), posts.take(test)


def _pairs(posts: Labelled) -> list[tuple[str, str]]:
    return [(text, "fake" if label else "real") for text, label in zip(posts.texts, posts.labels, strict=True)]


def detecting(command: str, method: str, device: str, settings: dict[str, Any]) -> Row:
    """Make a detector on the device, and score the same posts with it there and in a process that sees no GPU.

    It adapts with no labels, since with them a stage that ruined the model would be undone, and pass unseen.
    """
    source, target, _, test = _posts()
    options: dict[str, Any] = {"method": method, "device": device, **settings}
    if command == "train":
        made = public.train(_pairs(source), **options)
    else:
        made = public.adapt(target.texts, _pairs(source), **options)
    with TemporaryDirectory() as folder:
        made.save(folder)
        scores = Detector.load(folder, device).predict_proba(test.texts)
        difference = float(np.abs(scores - _scores_on_cpu(Path(folder), test.texts)).max())
    ranking = auroc(test.labels, scores)
    return {
        "auroc": ranking,
        "difference": difference,
        "passed": bool(ranking >= LEAST_AUROC and difference <= MOST_DIFFERENCE),
    }


def _scores_on_cpu(detector: Path, texts: list[str]) -> np.ndarray:
    command, hidden = [sys.executable, "-c", _ON_CPU, str(detector)], os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    ended = subprocess.run(command, input=json.dumps(texts), env=hidden, capture_output=True, text=True)
    if ended.returncode:
        raise RuntimeError(f"On the CPU: {ended.stderr.strip().rpartition(chr(10))[2]}")
    return np.array(json.loads(ended.stdout))


def cleansing(method: str, device: str, settings: dict[str, Any]) -> Row:
    """Whether every post gets an influence. How well they find wrong labels is the matter of `bench robustness`."""
    source, _, trusted, _ = _posts()
    found = public.cleanse(
        _pairs(source), _pairs(trusted), drop=0.2, method=method, device=device, **settings
    ).influence
    return {"passed": bool(np.isfinite(found).all() and found.std() > 0)}


def scoring_speed(encoder: str, device: str) -> Row:
    """Posts embedded in a second, with no cache, beside sentence-transformers at its defaults."""
    from sentence_transformers import SentenceTransformer

    written = read_examples(english_only=True).texts
    texts = [f"{written[i % len(written)]} {i}" for i in range(TIMED_POSTS)]
    loaded, peer = load_embedder(encoder, device=device), SentenceTransformer(encoder, device=device)

    def speed(embed: Callable[[list[str]], object]) -> float:
        embed(texts[:100])
        started = time.perf_counter()
        embed(texts)  # each returns an array on the CPU, so the GPU has finished
        return len(texts) / (time.perf_counter() - started)

    theirs = speed(lambda posts: peer.encode(posts, prompt=loaded.prefix))
    return {"ours": speed(Embedder(loaded.encoder, loaded.prefix, None, loaded.max_windows)), "peer": theirs}


def training_speed(encoder: str, steps: int) -> Row:
    """Posts trained on in a second, beside the faster of the Trainer's two ways to batch."""
    from benchmarks.speed.training import speeds

    found = speeds(_posts()[0], encoder, steps)
    return {"ours": found["ours"], "peer": max(found["dynamic"], found["grouped"])}
