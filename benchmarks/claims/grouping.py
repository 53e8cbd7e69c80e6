"""The measures of grouping. Each runs `find_claims` as `adapt` does."""

import csv
from pathlib import Path

import numpy as np
from sklearn.metrics.cluster import pair_confusion_matrix

from benchmarks.store import Row
from infodemic.claims.finding import find_claims
from infodemic.claims.grouping import group
from infodemic.claims.records import Claims
from infodemic.claims.stream import Stream
from infodemic.encoders.embedding import Embedder
from infodemic.errors import InputError
from infodemic.text.words import encoder_text, wording

TOP_CLAIMS = 8
SPLITS = 20
SAMPLE_SHARE = 0.5
SMALL_BLOCK = 350


def read_columns(path: Path, *names: str) -> list[list[str]]:
    if not path.is_file():
        raise InputError(f"--data-dir: expected {path}, but it is not there. docs/claims.md says where it comes from.")
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row[names[0]].strip()]
    return [[row[name] for row in rows] for name in names]


def stories(headlines: list[str], story: list[str], unrelated: list[str], embedder: Embedder | None) -> Row:
    truth = [*story, *(f"unrelated {i}" for i in range(len(unrelated)))]
    return _pairwise(np.array(truth), _groups(_claims_of(headlines + unrelated, embedder)))


def ranking(texts: list[str], labels: np.ndarray, scores: np.ndarray, embedder: Embedder) -> Row:
    claims = find_claims(Stream(texts, scores), embedder)
    making = [claim.rows[~claims.disputes[claim.rows]] for claim in claims.ranked]
    top = np.concatenate(making[:TOP_CLAIMS])
    return {
        "posts": len(texts),
        "claims": len(making),
        "in_a_claim": sum(claim.posts for claim in claims.ranked) / len(texts),
        "misinfo": float(labels.mean()),
        "top_posts": len(top),
        "top_misinfo": float(labels[top].mean()),
        "mostly_misinfo": sum(bool(labels[rows].mean() > 0.5) for rows in making[:TOP_CLAIMS]),
    }


def two_days(texts: list[str], embedder: Embedder) -> Row:
    """Deal one stream into two days at random, so that every trend is false. Then rerun the second day."""
    false_trends, kept = 0, []
    for seed in range(SPLITS):
        shuffled = [texts[i] for i in np.random.default_rng(seed).permutation(len(texts))]
        monday, tuesday = shuffled[::2], shuffled[1::2]
        first = _claims_of(monday, embedder)
        second = find_claims(Stream(tuesday, np.zeros(len(tuesday))), embedder, None, monday, first.known)
        false_trends += any(claim.trend in ("new", "growing", "fading") for claim in second.ranked)
        kept += [claim.id in second.ids for claim in first.ranked if claim.posts >= 5]
    return {"false_trends": false_trends, "ids_kept": float(np.mean(kept))}


def large_file(texts: list[str], embedder: Embedder) -> Row:
    """What the two short cuts for large files lose: blocks, and placing unsampled posts by their words."""
    distinct = {wording(text): text for text in texts}
    wordings, embeddings = list(distinct), embedder([encoder_text(text) for text in distinct.values()])
    blocks = _pairwise(*(group(wordings, embeddings, block)[0] for block in (len(wordings), SMALL_BLOCK)))

    inside = np.random.default_rng(0).random(len(texts)) < SAMPLE_SHARE
    sample = [text for text, chosen in zip(texts, inside, strict=True) if chosen]
    claims = find_claims(Stream(texts, np.zeros(len(texts))), embedder, sample)
    whole, partial = _groups(_claims_of(texts, embedder)), _groups(claims)
    placed = np.array([claim_id is not None for claim_id in claims.ids])
    right = [whole[row] in whole[inside & (partial == partial[row])] for row in np.flatnonzero(placed & ~inside)]
    return {
        "posts": len(texts),
        "blocks_f1": blocks["f1"],
        "sampled_in_a_claim": float(placed[inside].mean()),
        "unsampled_in_a_claim": float(placed[~inside].mean()),
        "unsampled_agree": float(np.mean(right)),
    }


def _claims_of(texts: list[str], embedder: Embedder | None) -> Claims:
    return find_claims(Stream(texts, np.zeros(len(texts))), embedder)


def _groups(claims: Claims) -> np.ndarray:
    """A post in no claim is a group of its own."""
    return np.array([claim_id or -row - 1 for row, claim_id in enumerate(claims.ids)])


def _pairwise(truth: np.ndarray, found: np.ndarray) -> Row:
    (_, wrong), (missed, right) = pair_confusion_matrix(truth, found).tolist()
    return {
        "precision": right / max(1, right + wrong),
        "recall": right / max(1, right + missed),
        "f1": 2 * right / max(1, 2 * right + wrong + missed),
    }
