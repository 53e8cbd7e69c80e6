"""Matching tweets to fact-checks on CheckThat! 2020."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.store import Row
from benchmarks.tables import table
from infodemic.claims.matching import MIN_SIMILARITY, claim_index, distinct_checks, match_posts
from infodemic.encoders.embedding import Embedder
from infodemic.errors import InputError
from infodemic.records.fact_checks import FactCheck
from infodemic.text.cleaning import clean
from infodemic.text.repeats import post_key

SPLITS = ("train", "dev")
TOP = 5


@dataclass(frozen=True)
class _Tweets:
    texts: list[str]
    answers: list[set[str]]
    """The ids of each tweet's right fact-checks."""


def measure(data_dir: Path, embedder: Embedder) -> Row:
    published = _rows(data_dir / "checkthat" / "verified_claims.docs.tsv")[1:]
    checks = [FactCheck(number, claim, title) for number, claim, title in published]
    figures: Row = {}
    for split in SPLITS:
        tweets = _tweets(data_dir / "checkthat" / split)
        found = {"tweets": len(tweets.texts)} | _ranking(tweets, checks, embedder) | _cut(tweets, checks, embedder)
        figures |= {f"{split}_{name}": value for name, value in found.items()}
    return figures | {"fact_checks": len(checks), "distinct_fact_checks": len(distinct_checks(checks))}


def _rows(path: Path) -> list[list[str]]:
    if not path.is_file():
        raise InputError(f"--data-dir: expected {path}, but it is not there. docs/grouping.md says where to get it.")
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t"))


def _tweets(folder: Path) -> _Tweets:
    answers = defaultdict(set)
    for tweet, _, check, _ in _rows(folder / "tweet-vclaim-pairs.qrels"):
        answers[tweet].add(check)
    rows = _rows(folder / "tweets.queries.tsv")[1:]
    return _Tweets([text for _, text in rows], [answers[tweet] for tweet, _ in rows])


def _with_repeats(answers: list[set[str]], checks: list[FactCheck]) -> list[set[str]]:
    keys, same = {check.id: post_key(check.claim) for check in checks}, defaultdict(set)
    for check, key in keys.items():
        same[key].add(check)
    return [{repeat for check in own for repeat in same[keys[check]]} for own in answers]


def _ranking(tweets: _Tweets, checks: list[FactCheck], embedder: Embedder) -> Row:
    posts, kept = [clean(text, "light") for text in tweets.texts], distinct_checks(checks)
    embeddings = embedder(posts)
    ranked = claim_index(kept, posts, embeddings, embedder).nearest(posts, embeddings, TOP)
    figures = {}
    for way, answers in (("listed", tweets.answers), ("any", _with_repeats(tweets.answers, checks))):
        right = np.array([[kept[row].id in own for row in rows] for rows, own in zip(ranked, answers, strict=True)])
        figures[f"first_{way}"] = float(right[:, 0].mean())
        figures[f"mrr_{way}"] = float((right / np.arange(1, TOP + 1)).max(1).mean())
    return figures


def _cut(tweets: _Tweets, checks: list[FactCheck], embedder: Embedder) -> Row:
    answers = _with_repeats(tweets.answers, checks)
    best = zip(match_posts(tweets.texts, checks, embedder, min_similarity=0), answers, strict=True)
    stay = [match.similarity >= MIN_SIMILARITY for match, own in best if match and match.fact_check.id in own]
    right = set().union(*answers)
    without = match_posts(tweets.texts, [check for check in checks if check.id not in right], embedder)
    return {"kept": float(np.mean(stay)), "unmatched": without.count(None) / len(without)}


def section(row: Row) -> str:
    header = ["split", "tweets", "right one first", f"MRR@{TOP}", "first, repeats allowed", "MRR, repeats allowed"]
    header += ["right matches that stay", "no match without the right ones"]
    fields = ("first_listed", "mrr_listed", "first_any", "mrr_any", "kept", "unmatched")
    lines = [
        [split, row[f"{split}_tweets"], *(f"{row[f'{split}_{field}']:.3f}" for field in fields)] for split in SPLITS
    ]
    return f"""## Matching posts to fact-checks

CheckThat! 2020's tweets are matched to its {row["fact_checks"]:,} fact-checks with {row["encoder"]}.
Only {row["distinct_fact_checks"]:,} are distinct, and of those that repeat each other, `match` names the first in the
file. The first two figures count only the one that the publisher lists as right, and the next two any of its repeats.
The last two are at the default cut of {MIN_SIMILARITY}. The settings were chosen on `train`, so go by `dev`.

{table(header, lines)}"""
