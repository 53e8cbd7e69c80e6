"""The cells. They time whole processes, and need the machine to themselves."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.claims.pairs import pairwise
from benchmarks.context import Context
from benchmarks.scale import materials, peer
from benchmarks.speed.materials import cold, detector
from benchmarks.speed.meter import measure
from benchmarks.store import Cell, Row
from infodemic.encoders.bert import BertEncoder
from infodemic.encoders.bert_graph import rounded
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, load_embedder
from infodemic.encoders.onnx_writer import MICROSOFT, GraphWriter
from infodemic.encoders.runtime import Session

ADDED, WORKSPACE, MANY, MOST, MEGABYTES = 1000, 200_000, 100_000, 1_000_000, 200
_SIDE, _TIMED_POSTS = 1024, 200


def cells(context: Context) -> list[Cell]:
    encoder, multilingual = (context.encoder or name for name in (ENGLISH_ENCODER, MULTILINGUAL_ENCODER))

    def cell(experiment: Callable[..., Row], needs: str | None = None, **arguments: Any) -> Cell:
        return Cell({"experiment": experiment.__name__} | arguments, partial(experiment, context, **arguments), needs)

    return [
        cell(peak, encoder=encoder),
        cell(telegram, encoder=encoder, megabytes=MEGABYTES),
        cell(million, encoder=encoder, counts=[MANY, MOST]),
        cell(adding, encoder=encoder, added=ADDED, workspace=WORKSPACE),
        cell(bertopic, "bertopic", encoder=multilingual),
    ]


def _adapt(target: Path, out: Path, encoder: str, *more: object) -> list[object]:
    return ["-m", "infodemic", "adapt", "--target", target, "--encoder", encoder, "--out", out, *more]


def bertopic(context: Context, encoder: str) -> Row:
    posts = materials.read(context, materials.EVENTS).with_row_index("row")
    with cold(context) as (folder, environment):
        posts.select("row", "text", "author", "date").write_csv(file := folder / "posts.csv")
        runs = {
            "infodemic": measure(_adapt(file, folder / "run", encoder), environment),
            "BERTopic": measure(["-P", peer.__file__, encoder, file, folder / "topics.csv"], environment),
        }
        queue = pl.read_csv(folder / "run" / "queue.csv", infer_schema=False).sort(pl.col("row").cast(int))
        groups = {"infodemic": queue["story_id"], "BERTopic": pl.read_csv(folder / "topics.csv")["topic"]}
    return {
        "posts": len(posts),
        "runs": [{"tool": name} | run | pairwise(posts["event"], groups[name]) for name, run in runs.items()],
    }


def million(context: Context, encoder: str, counts: list[int]) -> Row:
    runs = []
    for count in counts:
        with cold(context) as (folder, environment):
            pl.DataFrame({"claim": [own[0] for own in materials.RUMOURS[: materials.CHECKED]]}).write_csv(
                checks := folder / "checks.csv"
            )
            file = materials.write_day(context, folder / "posts.csv", count, 0, planted=True)
            run = measure(_adapt(file, folder / "run", encoder, "--fact-checks", checks), environment)
            queue = pl.read_csv(folder / "run" / "queue.csv", infer_schema=False)
        planted = [
            own
            for _, own in queue.filter(pl.col("planted") != "0")
            .sort("planted")
            .group_by("planted", maintain_order=True)
        ]
        in_claim = [max(own["claim_id"].drop_nulls().value_counts()["count"], default=0) for own in planted]
        claims = [own["claim_id"].drop_nulls().mode().first() for own in planted]
        sizes = [int((queue["claim_id"] == claim).sum()) if claim else 0 for claim in claims]
        matched = [
            int((own["fact_check_claim"] == said[0]).sum())
            for own, said in zip(planted, materials.RUMOURS, strict=True)
        ]
        runs.append({"posts": count, "in_claim": in_claim, "claim_sizes": sizes, "matched": matched} | run)
    return {"runs": runs}


def adding(context: Context, encoder: str, added: int, workspace: int) -> Row:
    """The same new day, into an empty workspace and into a full one. Neither cache has its posts."""
    runs = []
    for held in (0, workspace):
        with cold(context) as (folder, environment):
            if held:
                measure(
                    _adapt(materials.write_day(context, folder / "a.csv", held, 0), folder / "run", encoder),
                    environment,
                )
            day = materials.write_day(context, folder / "b.csv", added, 1)
            runs.append({"held": held} | measure(_adapt(day, folder / "run", encoder), environment))
    return {"runs": runs}


def telegram(context: Context, encoder: str, megabytes: int) -> Row:
    student = detector(context, encoder, "student")
    with cold(context) as (folder, environment):
        file = materials.write_telegram(context, folder / "result.json", megabytes)
        run = measure(["-m", "infodemic", "score", student, file, "--out", folder / "scored.csv"], environment)
        return {"file_megabytes": round(file.stat().st_size / 2**20), "run": run}


def peak(context: Context, encoder: str) -> Row:
    """Operations in a second of one core: of the encoder's products on tweets, and of one large product in 8 bits."""
    network = load_embedder(encoder, device="cpu").encoder
    assert isinstance(network, BertEncoder)
    sequences = [own[0] for own in network.tokenizer.windows(materials.different_posts(context, _TIMED_POSTS, 0), 256)]
    shape, square = network.shape, np.random.default_rng(0).standard_normal((_SIDE, _SIDE), np.float32)
    in_token = 2 * shape.layers * shape.width * (4 * shape.width + 2 * shape.inner_width)
    graph = GraphWriter()
    product = graph.add("DynamicQuantizeMatMul", "rows", *rounded(square), domain=MICROSOFT)
    session, rows = Session(graph.model(["rows"], [product]), graph.weights), square[None]
    return {
        "encoder_rate": in_token * sum(map(len, sequences)) / _processor_seconds(lambda: network.pooled(sequences)),
        "product_rate": 2 * _SIDE**3 / _processor_seconds(lambda: session(rows=rows)),
    }


def _processor_seconds(work: Callable[[], object]) -> float:
    """The least of five."""
    times = []
    for _ in range(5):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)
