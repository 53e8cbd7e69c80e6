"""The test sets: real posts, each with a claim and its stance toward it."""

import json
import re
from collections import defaultdict
from itertools import permutations
from pathlib import Path

import polars as pl

from benchmarks.context import Context
from benchmarks.hints.files import PATHS, hash_of, read_file, stored_answers
from infodemic.claims.stance import Lesson
from infodemic.sources.corpora import folder_of

RUMOUREVAL = "stance/rumoureval.csv"
LEAST_POSTS = 3
MORE_POSTS = Path(__file__).with_name("more_posts.json")
"""Further posts on the same claims, by hash. They are model-labelled, before any system's answer was seen."""
_WHOLE_FILES = {"mpox": ("mpox/july.csv", "mpox/august.csv"), "mediaeval": ("mediaeval/posts.csv",)}
_HASHED_CLAIM = re.compile("[0-9a-f]{8}")


def answered(context: Context, name: str) -> list[Lesson]:
    """The distinct posts of a file to which the model gave a claim and a stance, in the order of their hashes."""
    texts = {hash_of(text): text for text in read_file(context, name).texts}
    found = {
        key: (texts[key], hint.claim, hint.stance)
        for key, hint in stored_answers(name).items()
        if hint.claim and hint.stance and not _HASHED_CLAIM.fullmatch(hint.claim)
    }
    for path in _WHOLE_FILES.get(name, ()):
        texts |= {hash_of(text): text for text in _read(context, path)["text"]}
    for row in json.loads(MORE_POSTS.read_bytes()):
        if row["corpus"] == name:
            found |= {key: (texts[key], row["claim"], row["stance"]) for key in row["posts"].split()}
    return [found[key] for key in sorted(found)]


def false_claims(name: str) -> list[str]:
    """Those with a few posts, which the model mostly took for misinformation. They stand in for fact-checks."""
    chances = defaultdict(list)
    for hint in stored_answers(name).values():
        if hint.claim and hint.stance == "repeats" and not _HASHED_CLAIM.fullmatch(hint.claim):
            chances[hint.claim].append(hint.chance or 0.0)
    return sorted(claim for claim, own in chances.items() if len(own) >= LEAST_POSTS and sum(own) > len(own) / 2)


def sides(context: Context) -> list[Lesson]:
    """In each story of FNC-1 that has both sides, each headline that takes one is the claim in turn."""
    stories = defaultdict(list)
    for headline, story, side in _read(context, PATHS["fnc"]).select("headline", "story", "side").drop_nulls().rows():
        stories[story].append((headline, side))
    two_sided = (story for story in stories.values() if len({side for _, side in story}) > 1)
    pairs = (pair for story in two_sided for pair in permutations(story, 2))
    return [(post, claim, "repeats" if own == other else "disputes") for (post, own), (claim, other) in pairs]


def replies(context: Context) -> list[tuple[str, str, str]]:
    """RumourEval's test split, with the crowd's support, deny, query or comment."""
    return _read(context, RUMOUREVAL).filter(split="test").select("text", "rumour", "stance").fill_null("").rows()


def _read(context: Context, path: str) -> pl.DataFrame:
    return pl.read_csv(folder_of(path, context.data_dir), infer_schema=False)
