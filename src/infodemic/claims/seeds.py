"""The claims that exist before any post is grouped: those that are known, and those that hints name."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from infodemic.claims.similarity import Pool, Vectors, parts
from infodemic.claims.stance import stances
from infodemic.encoders.embedding import Embedder
from infodemic.records.claims import Claim
from infodemic.records.hints import Hint
from infodemic.text.words import wording

# These were chosen on a model's claims for tweets on mpox and from PHEME, beside shuffled ones and rewordings.
_LEAST_SUPPORT = 0.04
"""About nine in ten read posts are this similar to their sentence or its other posts, and one in ten by chance."""
_SOUND_SHARE, _USELESS_SHARE, _HARMLESS_POSTS = 0.25, 0.6, 10
"""Of read posts with no support. Up to the first, all answers stand. Past the second, none does."""
_LEAST_ALIKE, _LEAST_SAME, _PREFERENCE = 0.4, 0.6, 3.3
"""For two sentences: the cosine of their meanings, and that less so many times their posts' preference."""
_LEAST_FIT = 0.6
"""The cosine of the centres of a sentence's posts and of a known claim that a post words."""
_MOST_ALL_CHATTER = 50
"""Set by eye. A model that finds no claim in more posts than this is not reading them."""
_FIGURE = re.compile(r"\d+")


@dataclass
class Seed:
    """A claim, by its rows in the pool."""

    known: Claim | None = None
    sentence: str = ""
    """A model's wording for it, if it gets one now."""
    stated: list[int] = field(default_factory=list)
    """Its wordings and examples, beginning with the one that stances are towards."""
    read: list[int] = field(default_factory=list)
    """The posts that hints put in it."""

    @property
    def anchors(self) -> list[int]:
        return list(dict.fromkeys(self.stated + self.read))


def believed(hints: Mapping[int, Hint], pool: Pool, vectors: Vectors) -> dict[int, Hint]:
    """Return the hints, by row, less those of a model whose claims have little to do with their posts."""
    seeds = _of_sentences(hints, pool)
    if not seeds and len(hints) > _MOST_ALL_CHATTER:
        return {}
    rows = [row for seed in seeds for row in seed.read]
    sizes = np.array([len(seed.read) for seed in seeds], dtype=np.int64)
    owners, posts = np.repeat(np.arange(len(seeds)), sizes), vectors.take(rows)
    with_sentence = posts.paired(vectors.take([seeds[i].stated[0] for i in owners]))
    with_fellows = sizes[owners] * posts.paired(posts.means(owners).take(owners)) - posts.paired(posts)
    support = np.maximum(with_sentence, with_fellows / (sizes[owners] - 1).clip(1))
    doubtful = {row for row, own in zip(rows, support, strict=True) if own < _LEAST_SUPPORT}
    if len(doubtful) <= max(_HARMLESS_POSTS, _SOUND_SHARE * len(rows)):
        return dict(hints)
    if len(doubtful) > _USELESS_SHARE * len(rows):
        return {}
    return {row: hint for row, hint in hints.items() if row not in doubtful}


def seeds_of(
    known: Sequence[Claim], hints: Mapping[int, Hint], pool: Pool, vectors: Vectors, embedder: Embedder | None
) -> list[Seed]:
    """Return the known claims that have any words, and then a seed for each other claim that the hints name."""
    seeds = [seed for claim in sorted(known, key=lambda claim: claim.id) if (seed := _of_known(claim, pool)).stated]
    named = _of_sentences(hints, pool)
    if not named:
        return seeds
    alike = _alike(seeds + named, len(seeds), vectors)
    fitting = _fitting(seeds, named, vectors)
    homes = list(seeds)  # for each known claim and sentence so far, the seed that it is in
    for place, seed in enumerate(named):
        candidates = [homes[i] for i in (*alike[len(homes)], *fitting[place])]
        home = next((other for other in candidates if _agree(seed, other, pool, embedder)), seed)
        homes.append(home)
        if home is seed:
            seeds.append(seed)
            continue
        if _quotes_a_post(home):
            home.sentence, home.stated = seed.sentence, seed.stated + home.stated
        else:
            home.stated += seed.stated
        home.read += seed.read
    return seeds


def _of_known(claim: Claim, pool: Pool) -> Seed:
    wordings = dict.fromkeys(map(wording, (claim.wording, *claim.examples)))
    return Seed(claim, stated=[pool.row_of[words] for words in wordings if words])


def _of_sentences(hints: Mapping[int, Hint], pool: Pool) -> list[Seed]:
    """Return a seed for each different sentence, the most used first."""
    seeds: dict[str, Seed] = {}
    for row, hint in sorted(hints.items()):
        if hint.claim and (words := wording(hint.claim)):
            seeds.setdefault(words, Seed(sentence=hint.claim, stated=[pool.row_of[words]])).read.append(row)
    return sorted(seeds.values(), key=lambda seed: (-len(seed.read), seed.sentence))


def _quotes_a_post(seed: Seed) -> bool:
    """Whether it is a known claim that is worded by a post, if at all. A wording with no examples is a person's."""
    claim = seed.known
    return bool(claim and not claim.by_model and not seed.sentence and (claim.examples or not claim.wording))


def _alike(seeds: list[Seed], first: int, vectors: Vectors) -> dict[int, list[int]]:
    """For each seed from `first` on, return the earlier ones whose sentence says the same, the surest first.

    Sentences on two rumours about one event are alike too. But there, the posts of each prefer their own sentence.
    Words are left out, or posts would also prefer the sentence that is in their language.
    """
    sentences = vectors.take([seed.stated[0] for seed in seeds]).by_meaning()
    posts = vectors.means_of([seed.read or seed.stated[1:] or seed.stated for seed in seeds]).unit().by_meaning()
    pairs = []
    for rows in parts(len(seeds), len(seeds)):
        later, earlier = np.nonzero(sentences.take(rows).similarities(sentences) >= _LEAST_ALIKE)
        pairs.append(np.array([later + rows.start, earlier]))
    later, earlier = np.hstack(pairs)
    later, earlier = (own[(later >= first) & (earlier < later)] for own in (later, earlier))

    def preference(own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return posts.take(own).paired(sentences.take(own)) - posts.take(own).paired(sentences.take(other))

    has_posts = np.array([bool(seed.read or seed.stated[1:]) for seed in seeds])[earlier]
    preferred = (preference(later, earlier) + has_posts * preference(earlier, later)) / (1 + has_posts)
    sameness = sentences.take(later).paired(sentences.take(earlier)) - _PREFERENCE * preferred
    sameness[[seeds[i].stated[0] in seeds[j].stated for i, j in zip(later, earlier, strict=True)]] = np.inf
    found = defaultdict(list)
    for pair in np.argsort(-sameness, kind="stable")[: (sameness >= _LEAST_SAME).sum()]:
        found[later[pair]].append(earlier[pair])
    return found


def _fitting(known: list[Seed], named: list[Seed], vectors: Vectors) -> dict[int, list[int]]:
    """For each of `named`, return the known claims that a post words and that it fits better than any other does."""
    quoting = [i for i, seed in enumerate(known) if _quotes_a_post(seed)]
    centres = vectors.means_of([known[i].anchors for i in quoting]).unit()
    nearest, fit = centres.nearest(vectors.means_of([seed.anchors for seed in named]).unit())
    found = defaultdict(list)
    for place in np.argsort(-fit, kind="stable")[: (fit >= _LEAST_FIT).sum()]:
        found[nearest[place]].append(quoting[place])
    return found


def _agree(seed: Seed, other: Seed, pool: Pool, embedder: Embedder | None) -> bool:
    """Whether one verdict can fit two like wordings: neither denies the other, or puts another figure for its own."""
    if (row := seed.stated[0]) == (other_row := other.stated[0]):
        return True
    own, others = (set(_FIGURE.findall(pool.wordings[i])) for i in (row, other_row))
    if own - others and others - own:
        return False
    texts, embeddings = [pool.texts[row], pool.texts[other_row]], pool.embeddings[[row, other_row]]
    return "disputes" not in stances(texts, texts[::-1], embedder, embeddings, embeddings[::-1])
