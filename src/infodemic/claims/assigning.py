"""From a run's posts to their claims."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from types import MappingProxyType

import numpy as np

from infodemic.claims.grouping import group
from infodemic.claims.groups import _MOST_CHATTER, _disputes, _form
from infodemic.claims.joining import nearest_by_words, nearest_seeds
from infodemic.claims.pool import Embedded
from infodemic.claims.seeds import Seed, seeds_of
from infodemic.claims.stance import denial_chances, stances
from infodemic.detect.methods.fast.traits import traits_of
from infodemic.encoders.embedding import Embedder
from infodemic.records.claims import Claim
from infodemic.records.hints import Hints, Stance
from infodemic.text.words import encoder_text, wording

LEAST_POSTS = 3
EXAMPLES = 8
_LEAST_WORDS = 3


@dataclass(frozen=True)
class Assignment:
    claims: list[Claim]
    """The known claims that hints have now worded, and then the new ones, largest first."""
    ids: np.ndarray
    """Each post's claim, or 0."""
    stances: list[Stance | None]
    """Each post's, toward its claim."""
    clarity: np.ndarray
    """Higher for a post that is a clearer statement of its claim."""


def assign_claims(
    texts: Sequence[str],
    embedder: Embedder | None,
    known: Sequence[Claim] = (),
    hints: Hints = MappingProxyType({}),
    sample: Sequence[str] | None = None,
    first_id: int = 1,
) -> Assignment:
    """Put posts in the known claims, and in new ones that are numbered from `first_id`.

    Only hinted posts and `sample`, a random part of `texts`, are embedded. The others join by their words, as all do
    with no `embedder`.
    """
    wording_of = {text: wording(text) for text in {*texts, *(sample or ())}}
    wordings = [wording_of[text] for text in texts]
    copies = Counter(wordings)
    said = {text: hints[text] for text in sorted(hints) if hints[text].claim and wording(text)}
    seeds = seeds_of(known, said)
    pooled = {wording_of[text]: text for text in sorted(texts if sample is None else sample, reverse=True)}
    pooled = {words: text for words, text in pooled.items() if len(words.split()) >= _LEAST_WORDS}
    pooled |= {wording(text): text for text in said if wording(text) in copies}
    posts = Embedded.of((pooled[words] for words in sorted(pooled)), embedder)
    if not len(posts):
        return Assignment([], np.zeros(len(texts), np.int64), [None] * len(texts), np.zeros(len(texts)))

    groups, similarity = group(posts.wordings, posts.embeddings)
    joined = np.full(len(posts), -1)
    anchors = Embedded.of((text for seed in seeds for text in seed.anchors), embedder)
    owners = np.repeat(np.arange(len(seeds)), [len(seed.anchors) for seed in seeds])
    if seeds:
        joined, similarity = nearest_seeds(posts, groups, anchors, owners, embedder)
        fixed = dict(zip(anchors.wordings, owners, strict=True))
        joined = np.array([fixed.get(words, seed) for words, seed in zip(posts.wordings, joined, strict=True)])
    chatter = traits_of(embedder, posts.embeddings).chatter if embedder else np.zeros(len(posts))
    free = joined < 0
    sizes = np.bincount(groups, free * [copies[words] for words in posts.wordings])
    is_claim = (sizes >= LEAST_POSTS) & (np.bincount(groups, free * np.where(chatter <= _MOST_CHATTER, 1, -1)) >= 0)
    joined = np.where(free & is_claim[groups], len(seeds) + is_claim.cumsum()[groups] - 1, joined)
    seeds += [Seed() for _ in range(is_claim.sum())]
    if not seeds:
        return Assignment([], np.zeros(len(texts), np.int64), [None] * len(texts), np.zeros(len(texts)))

    rows = np.flatnonzero(joined >= 0)
    members, joined, everything = posts.take(rows), joined[rows], posts.take(rows) + anchors
    vectors = similarity(everything.wordings, everything.embeddings)
    means = vectors.means(np.concatenate([joined, owners]))
    read = list(map(encoder_text, members.texts))
    denial = denial_chances(read, embedder, members.embeddings)
    typicality = vectors.take(slice(len(rows))).paired(means.take(joined))
    clarity = typicality * (1 - denial) * (1 - chatter[rows] / 2) * _form(members.wordings, members.texts)
    order = np.argsort(-clarity, kind="stable")
    clearest = {joined[row]: members.texts[row] for row in order[::-1]}
    statements = Embedded.of((seed.statement or clearest[i] for i, seed in enumerate(seeds)), embedder)
    shown, both = list(map(encoder_text, statements.texts)), members + statements
    disputes = _disputes(
        read + shown,
        len(rows) + np.concatenate([joined, np.arange(len(seeds))]),
        np.concatenate([denial * [text != shown[i] for text, i in zip(read, joined, strict=True)], [0] * len(seeds)]),
        embedder,
        both.embeddings,
    )
    hinted = {wording(text): hint.stance for text, hint in said.items()}
    placed = {
        words: (joined[row], hinted.get(words) or ("disputes" if disputes[row] else "repeats"), clarity[row])
        for row, words in enumerate(members.wordings)
    }
    others = {words: text for text, words in sorted(wording_of.items()) if words not in pooled}
    others = {words: text for words, text in others.items() if len(words.split()) >= _LEAST_WORDS}
    nearest = nearest_by_words(list(others), similarity, means.by_words().unit().words)
    joining = [(words, seed) for words, seed in zip(others, nearest, strict=True) if seed >= 0]
    sides = stances([others[words] for words, _ in joining], [shown[seed] for _, seed in joining], None)
    placed |= {words: (seed, side, 0.0) for (words, seed), side in zip(joining, sides, strict=True)}

    totals: Counter[int] = Counter()
    for words, (seed, _, _) in placed.items():
        totals[seed] += copies[words]
    examples: list[list[str]] = [[] for _ in seeds]
    for row in order:
        if placed[members.wordings[row]][1] == "repeats":
            examples[joined[row]].append(members.texts[row])
    ids, unused, claims = {}, count(first_id), []
    for i in sorted(range(len(seeds)), key=lambda i: (-totals[i], statements.texts[i])):
        if claim := seeds[i].known:
            ids[i] = claim.id
            if seeds[i].sentence:
                claims.append(replace(claim, wording=seeds[i].sentence, by_model=True))
        elif totals[i] >= LEAST_POSTS:
            ids[i] = next(unused)
            claims.append(Claim(ids[i], statements.texts[i], bool(seeds[i].sentence), tuple(examples[i][:EXAMPLES])))
    placed = {words: (ids[seed], *rest) for words, (seed, *rest) in placed.items() if seed in ids}
    found = [placed.get(words, (0, None, 0.0)) for words in wordings]
    claim_ids, sides, clarity = zip(*found, strict=True)
    return Assignment(claims, np.array(claim_ids), list(sides), np.array(clarity))
