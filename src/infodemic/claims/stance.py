"""Whether a post repeats a claim or disputes it.

A linear model screens every pair. With a default encoder, a pair model reads those that are in doubt. What a desk has
taught then corrects the result. `docs/stance.md` has the method and its limits.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from infodemic.claims.stance_models import (
    DISPUTES,
    REPEATS,
    PairModel,
    cues_of,
    linear_logits,
    toward_claim,
    weights_for,
    word_features,
)
from infodemic.encoders.embedding import Embedder
from infodemic.records.hints import Stance
from infodemic.text.cleaning import clean
from infodemic.text.repeats import post_key

Lesson = tuple[str, str, Stance]
"""A post, a claim, and the post's stance toward it."""

# Chosen on held-out topics of the written texts, and on the benchmark's `fnc` and `pheme`.
_PLAINLY_REPEATS = 0.9
"""The linear model's chance above which the pair model is spared. Reading every pair is a little better, and slow."""
_PAIR_WEIGHT = 0.6
"""The pair model's share of the logits."""
_SHARPNESS = 2.5
"""Of the log-odds that a claim is a denial. Doubt about that would leave all its posts unclear."""
_FEWER_DENIALS = 1.0
"""Taken from the linear model's log-odds, since far fewer claims are denials than written texts are."""
_THRESHOLDS, _WORDS_THRESHOLDS = (0.75, 0.7), (0.5, 0.7)
"""The least chances of repeating and of disputing. Words alone are seldom as sure, even when they are right."""

# Set by eye.
_OTHER_CLAIM, _ANY_POST = 0.5, 0.05
"""A lesson's reach to the same words under another claim, and to any post on its own claim."""
_LESSON_NOISE = 0.1
"""Those that say `repeats` get their share of the lessons added, or a run's hints would drown its few debunks."""
_LESSON_GAIN = 1.25
"""Ridge regression falls short of a new post's error. With this, a few lessons take a new word past the threshold."""
_MOST_LESSONS = 2000
_PAIRS_AT_ONCE = 2000
_SIDES = [REPEATS, DISPUTES]


def stances(
    posts: Sequence[str],
    claims: Sequence[str],
    embedder: Embedder | None,
    post_embeddings: np.ndarray | None = None,
    claim_embeddings: np.ndarray | None = None,
    taught: Sequence[Lesson] = (),
) -> list[Stance]:
    """Return each post's stance toward the claim at the same place in `claims`. It takes them to be on one matter.

    A pair that is in `taught` gets its last stance there, and pairs like it move that way.
    """
    if not len(posts):
        return []
    chances = kind_chances(posts, claims, embedder, post_embeddings, claim_embeddings)[:, _SIDES]
    lessons = {(post_key(post), post_key(claim)): (post, claim, stance) for post, claim, stance in taught}
    if lessons:
        chances = chances + _corrections(posts, claims, list(lessons.values())[-_MOST_LESSONS:], embedder)
    least_repeats, least_disputes = _THRESHOLDS if embedder and embedder.published_name else _WORDS_THRESHOLDS
    found = []
    for post, claim, (repeats, disputes) in zip(posts, claims, chances, strict=True):
        if lessons and (lesson := lessons.get((post_key(post), post_key(claim)))):
            found.append(lesson[2])
        elif post == claim or repeats > least_repeats:
            found.append("repeats")
        else:
            found.append("disputes" if disputes > least_disputes else "unclear")
    return found


def denial_chances(posts: Sequence[str], embedder: Embedder | None, embeddings: np.ndarray | None = None) -> np.ndarray:
    """Return the chance that each post denies or debunks something. It is quick, and needs no claim."""
    return scipy.special.softmax(_screened(posts, [""] * len(posts), embedder, embeddings), axis=1)[:, DISPUTES]


def kind_chances(
    posts: Sequence[str],
    claims: Sequence[str],
    embedder: Embedder | None,
    post_embeddings: np.ndarray | None = None,
    claim_embeddings: np.ndarray | None = None,
) -> np.ndarray:
    """Return the chances (n, KINDS) that each post repeats its claim, disputes it, asks about it or only comments."""
    lone = _screened(posts, claims, embedder, post_embeddings)
    odds = _denial_odds(claims, embedder, claim_embeddings)
    denies = _denies(odds)
    if embedder and embedder.published_name:
        rows = np.flatnonzero(
            scipy.special.softmax(lone, axis=1)[:, REPEATS] * (1 - denies) < _PLAINLY_REPEATS
        ).tolist()
        model, asked = PairModel(embedder, weights_for(embedder.published_name)), [claims[row] for row in rows]
        pair_lone, pair_denies = model([posts[row] for row in rows], asked)
        lone[rows] += _PAIR_WEIGHT * (pair_lone - lone[rows])
        # Beside a debunk, a plain claim can seem a denial too. So it is also read as a post on itself.
        itself, _ = model(asked, asked)
        pair_odds = (pair_denies + itself[:, DISPUTES] - itself[:, REPEATS]) / 2
        denies[rows] = scipy.special.expit(_SHARPNESS * (pair_odds + odds[rows]) / 2)
    chances = toward_claim(scipy.special.softmax(lone, axis=1), denies)
    # Both models may see a denial in a short post, and miss the same one in a long claim.
    alike = [
        bool(cues_of(claim).negated) and cues_of(post).negates_as(cues_of(claim))
        for post, claim in zip(posts, claims, strict=True)
    ]
    chances[alike, REPEATS] += chances[alike, DISPUTES]
    chances[alike, DISPUTES] = 0
    return chances


def _screened(
    texts: Sequence[str], claims: Sequence[str], embedder: Embedder | None, embeddings: np.ndarray | None
) -> np.ndarray:
    """The linear model's logits (n, KINDS). No weights were learned for other encoders, so there words alone speak."""
    if not (embedder and embedder.published_name):
        return linear_logits([weights_for(None)], texts, claims, None)
    if embeddings is None:
        embeddings = embedder([clean(text, "light") for text in texts])
    # An embedding tells a text's subject more than its side, so the model of words alone keeps half the say.
    return linear_logits([weights_for(None), weights_for(embedder.published_name)], texts, claims, embeddings)


def _denial_odds(claims: Sequence[str], embedder: Embedder | None, embeddings: np.ndarray | None) -> np.ndarray:
    """The log-odds that each claim is itself a denial, from reading it as a post on itself."""
    distinct, first, places = np.unique(np.array(claims, dtype=object), return_index=True, return_inverse=True)
    texts = distinct.tolist()
    logits = _screened(texts, texts, embedder, None if embeddings is None else embeddings[first])
    return (logits[:, DISPUTES] - logits[:, REPEATS])[places]


def _denies(odds: np.ndarray) -> np.ndarray:
    return scipy.special.expit(_SHARPNESS * (odds - _FEWER_DENIALS))


def _corrections(
    posts: Sequence[str], claims: Sequence[str], lessons: list[Lesson], embedder: Embedder | None
) -> np.ndarray:
    """What to add to the chances of repeating and disputing (n, 2), by kernel ridge regression of their errors."""
    from sklearn.preprocessing import normalize

    taught_posts, taught_claims, answers = zip(*lessons, strict=True)
    truth = np.array([(answer == "repeats", answer == "disputes") for answer in answers])
    errors = truth - kind_chances(taught_posts, taught_claims, embedder)[:, _SIDES]
    number = {claim: i for i, claim in enumerate(set(map(post_key, taught_claims)))}

    def described(some_posts: Sequence[str], some_claims: Sequence[str]) -> tuple:
        """What a post adds to its claim's own words tells its stance."""
        own = word_features(some_posts, [""] * len(some_posts))
        own = normalize(own - own.multiply(word_features(some_claims, [""] * len(some_claims)) > 0))
        numbers = np.array([number.get(post_key(claim), -1) for claim in some_claims])
        return own, numbers, _denies(_denial_odds(some_claims, None, None)) > 0.5

    words, numbers, denies = described(taught_posts, taught_claims)

    def kernel(own_words: "scipy.sparse.csr_matrix", own_numbers: np.ndarray, own_denies: np.ndarray) -> np.ndarray:
        same, alike = np.equal.outer(own_numbers, numbers), np.equal.outer(own_denies, denies)
        return (own_words @ words.T).toarray() * np.where(same, 1, _OTHER_CLAIM * alike) + _ANY_POST * same

    noise = np.diag(_LESSON_NOISE + truth[:, 0] * truth[:, 0].mean())
    weights = np.linalg.solve(kernel(words, numbers, denies) + noise, _LESSON_GAIN * errors)
    parts = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(posts), _PAIRS_AT_ONCE))
    return np.concatenate([kernel(*described(posts[part], claims[part])) @ weights for part in parts])
