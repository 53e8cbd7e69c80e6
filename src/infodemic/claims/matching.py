"""Finding the fact-check that answers each post."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from infodemic.claims.claim_index import ClaimIndex
from infodemic.claims.stance import Stance, stances
from infodemic.encoders.embedding import Embedder
from infodemic.encoders.tokens import chunks
from infodemic.records.fact_checks import FactCheck
from infodemic.sharing import for_each
from infodemic.text.cleaning import clean
from infodemic.text.repeats import post_key

MIN_SIMILARITY = 0.5
"""Even odds, since the similarity is fitted as a chance. `benchmarks/claims` measures this cut."""
MATCH_COLUMNS = (
    "fact_check",
    "fact_check_claim",
    "fact_check_url",
    "fact_check_verdict",
    "fact_check_similarity",
    "stance",
)
_POSTS_AT_ONCE = 10_000
"""Set by eye, to bound memory."""


@dataclass(frozen=True)
class Match:
    fact_check: FactCheck
    similarity: float
    """From 0 to 1."""
    stance: Stance
    """The post's, towards the checked claim."""


def match_posts(
    texts: Sequence[str],
    checks: Sequence[FactCheck],
    embedder: Embedder,
    embeddings: np.ndarray | None = None,
    min_similarity: float = MIN_SIMILARITY,
    sample: Sequence[str] | None = None,
) -> list[Match | None]:
    """Return each post's best fact-check, or None. `embeddings` are those of the cleaned texts, if already made.

    Give the whole stream at once: it shows what is merely the topic. With a `sample` of it, the encoder reads those
    posts, and of the others only those that have some of a claim's words.
    """
    if not checks:
        return [None] * len(texts)
    cleaned = for_each(partial(clean, style="light"), texts)
    row_of = {text: row for row, text in enumerate(cleaned) if text}
    if not row_of:
        return [None] * len(texts)
    checks = distinct_checks(checks)

    # Shuffled, so that the first part is a fair sample of the stream, whatever the order of the rows.
    sampled = row_of.keys() & {clean(text, "light") for text in sample or ()} or row_of.keys()
    distinct = np.random.RandomState(0).permutation(np.array(sorted(sampled), dtype=object)).tolist()

    def vectors_of(posts: list[str]) -> np.ndarray:
        return embedder(posts) if embeddings is None else embeddings[[row_of[post] for post in posts]]

    first, later = distinct[:_POSTS_AT_ONCE], distinct[_POSTS_AT_ONCE:]
    index = claim_index(checks, first, first_vectors := vectors_of(first), embedder)
    if others := [text for text in row_of if text not in sampled]:
        later += compress(others, index.share_words(others))
    found: dict[str, Match] = {}
    for posts in [first, *chunks(later, _POSTS_AT_ONCE)]:
        vectors = first_vectors if posts is first else vectors_of(posts)
        nearest = index.nearest(posts, vectors)[:, 0]
        similarities = index.similarity(posts, vectors, nearest).round(3)
        kept = np.flatnonzero(similarities >= min_similarity)
        matched, rows = [posts[i] for i in kept], nearest[kept]
        sides = stances(matched, [checks[row].claim for row in rows], embedder, vectors[kept], index.embeddings[rows])
        for post, row, similarity, stance in zip(matched, rows, similarities[kept].tolist(), sides, strict=True):
            found[post] = Match(checks[row], similarity, stance)
    return [found.get(text) for text in cleaned]


def claim_index(
    checks: Sequence[FactCheck], posts: Sequence[str], embeddings: np.ndarray, embedder: Embedder
) -> ClaimIndex:
    claims, titles = [clean(c.claim, "light") for c in checks], [clean(c.title, "light") for c in checks]
    return ClaimIndex(claims, titles, posts, embeddings, embedder)


def distinct_checks(checks: Sequence[FactCheck]) -> list[FactCheck]:
    """Of fact-checks whose claims differ only in case and punctuation, keep the first."""
    first: dict[str, FactCheck] = {}
    for check in checks:
        first.setdefault(post_key(check.claim), check)
    return list(first.values())


def match_columns(matches: Sequence[Match | None]) -> dict[str, list[Any]]:
    """Return `MATCH_COLUMNS`, with None for a post that has no match."""
    rows = [_cells(match) if match else (None,) * len(MATCH_COLUMNS) for match in matches]
    return {name: [row[i] for row in rows] for i, name in enumerate(MATCH_COLUMNS)}


def _cells(match: Match) -> tuple[Any, ...]:
    check = match.fact_check
    return check.id, check.claim, check.url or None, check.verdict, match.similarity, match.stance
