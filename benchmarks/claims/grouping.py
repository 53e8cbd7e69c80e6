"""The measures of grouping. Each runs `assign_claims` as `adapt` does."""

import csv
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import infodemic
from benchmarks.claims.pairs import pairwise
from benchmarks.store import Row
from infodemic.claims.assigning import assign_claims
from infodemic.claims.grouping import group, large_groups
from infodemic.claims.similarity import Pool
from infodemic.encoders.embedding import Embedder
from infodemic.errors import InputError
from infodemic.records.claims import Claim
from infodemic.text.words import wording

TOP_CLAIMS = 8
SPLITS = 20
SAMPLE_SHARE = 0.5
SMALL_BLOCK = 350


def read_columns(path: Path, *names: str) -> list[list[str]]:
    if not path.is_file():
        raise InputError(f"--data-dir: expected {path}, but it is not there. docs/grouping.md says where to get it.")
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row[names[0]].strip()]
    return [[row[name] for row in rows] for name in names]


def headlines(texts: list[str], story: list[str], unrelated: list[str], embedder: Embedder | None) -> Row:
    return pairwise([*story, *[None] * len(unrelated)], assign_claims(texts + unrelated, embedder).ids)


def events(texts: list[str], event: list[str], embedder: Embedder) -> Row:
    found = assign_claims(texts, embedder).stories
    return pairwise(event, found) | {"in_a_story": float(np.mean(found > 0))}


def rumours(texts: list[str], rumour: list[str], is_false: np.ndarray, embedder: Embedder) -> Row:
    """The whole file is grouped, and the false posts are counted."""
    found = assign_claims(texts, embedder).ids[is_false]
    return pairwise(np.array(rumour)[is_false], found) | {"in_a_claim": float(np.mean(found > 0))}


def ranking(texts: list[str], labels: np.ndarray, encoder: str) -> Row:
    found = infodemic.triage(pl.DataFrame({"text": texts, "row": range(len(texts))}), encoder=encoder)
    queue, claims = found.queue, found.claims
    making = queue.filter(pl.col("claim_stance") != "disputes")
    top = [labels[making.filter(claim_id=number)["row"]] for number in claims["claim_id"][:TOP_CLAIMS]]
    return {
        "posts": len(texts),
        "claims": len(claims),
        "in_a_claim": queue["claim_id"].count() / len(texts),
        "misinfo": float(labels.mean()),
        "top_posts": sum(map(len, top)),
        "top_misinfo": float(np.concatenate(top).mean()),
        "mostly_misinfo": sum(bool(own.mean() > 0.5) for own in top),
    }


def two_days(texts: list[str], encoder: str) -> Row:
    """Deal one stream into two days of a workspace at random, so that every trend is false."""
    false_trends, kept = 0, []
    for seed in range(SPLITS):
        shuffled = [texts[i] for i in np.random.default_rng(seed).permutation(len(texts))]
        with TemporaryDirectory() as folder:
            first, second = (
                infodemic.triage(day, out=Path(folder) / "run", encoder=encoder).claims
                for day in (shuffled[::2], shuffled[1::2])
            )
        false_trends += second["change"].is_in(["new", "growing", "fading", "gone"]).any()
        present = set(second.filter(pl.col("posts") > 0)["claim_id"])
        kept += [number in present for number in first.filter(pl.col("posts") >= 5)["claim_id"]]
    return {"false_trends": false_trends, "ids_kept": float(np.mean(kept))}


def by_day(texts: list[str], days: Sequence[int], truth: list[str] | None, embedder: Embedder) -> Row:
    """Give the posts day by day, with the claims so far, and compare with giving them at once."""
    ids = np.zeros(len(texts), np.int64)
    known: list[Claim] = []
    for day in sorted(set(days)):
        rows = np.flatnonzero(np.array(days) == day)
        found = assign_claims([texts[row] for row in rows], embedder, known, first_id=len(known) + 1)
        ids[rows], known = found.ids, known + found.claims
    at_once = assign_claims(texts, embedder).ids
    figures = {"days": len(set(days)), "agreement": pairwise(at_once, ids)["f1"]}
    if truth:
        figures |= {"f1": pairwise(truth, ids)["f1"], "f1_at_once": pairwise(truth, at_once)["f1"]}
    return figures


def large_file(texts: list[str], embedder: Embedder) -> Row:
    """What the two short cuts for large files lose: blocks, and placing unsampled posts by their words."""
    pool = Pool.of({wording(text): text for text in texts}, embedder, {})
    vectors = pool.vectors(large_groups(pool))
    blocks = pairwise(*(group(vectors, block) + 1 for block in (len(pool), SMALL_BLOCK)))

    inside = np.random.default_rng(0).random(len(texts)) < SAMPLE_SHARE
    sample = [text for text, chosen in zip(texts, inside, strict=True) if chosen]
    whole, partial = assign_claims(texts, embedder).ids, assign_claims(texts, embedder, sample=sample).ids
    joined = np.flatnonzero((partial > 0) & ~inside)
    right = [bool(whole[row]) and whole[row] in whole[inside & (partial == partial[row])] for row in joined]
    return {
        "posts": len(texts),
        "blocks_f1": blocks["f1"],
        "sampled_in_a_claim": float(np.mean(partial[inside] > 0)),
        "unsampled_in_a_claim": float(np.mean(partial[~inside] > 0)),
        "unsampled_agree": float(np.mean(right)),
    }
