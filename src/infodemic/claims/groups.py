"""The groups of distinct posts that make a claim, each with its clearest post and those that dispute it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from infodemic.claims.cues import Cues
from infodemic.claims.grouping import group
from infodemic.claims.similarity import Similarity, Vectors
from infodemic.claims.stance import denial_chances, stances
from infodemic.detect.methods.fast.traits import traits_of
from infodemic.encoders.embedding import Embedder
from infodemic.text.words import bare, encoder_text

LEAST_POSTS = 3
_LEAST_WORDS = 3
_MOST_CHATTER = 0.35
"""Of a group's median post, so that jokes about a rumour do not hide it. Set by reading real tweets' groups."""
_POSSIBLE_DENIAL, _PLAIN_DENIAL = 0.15, 0.85
"""Between these chances, a post's words must bear out that it denies. Set by reading real posts too."""
_LEAST_ENCODER_DENIAL = 0.035
"""Under this chance, a word such as "wrong" came from a debunk in only 5 of 33 model-written posts."""
_CLEAR_WORDS = 7, 24
"""The lengths between which a post can state a claim and say little else."""


@dataclass(frozen=True)
class Groups:
    """Each array has an entry for each of `wordings`."""

    wordings: list[str]
    groups: np.ndarray
    """Numbered from 0."""
    clarity: np.ndarray
    """High for a post that is typical of its group, and asserts something in a form that can stand alone."""
    disputes: np.ndarray
    """Whether it disputes its group's clearest post."""
    similarity: Similarity
    means: Vectors
    """A row for each group."""
    shown: list[str]
    """Each group's clearest post, cleaned."""


def claim_groups(texts: Mapping[str, str], copies: Counter[str], embedder: Embedder | None) -> Groups | None:
    """Group posts, given as a text for each wording.

    Copies count towards a group's size, but not in the clustering, where they would outweigh the other wordings.
    """
    wordings = sorted(words for words in texts if len(words.split()) >= _LEAST_WORDS)
    if not wordings:
        return None
    read = [encoder_text(texts[words]) for words in wordings]
    embeddings = embedder(read) if embedder else np.zeros((len(read), 0), np.float32)
    groups, similarity = group(wordings, embeddings)
    chatter = traits_of(embedder, embeddings).chatter if embedder else np.zeros(len(read))
    sizes = np.bincount(groups, [copies[words] for words in wordings])
    is_claim = (sizes >= LEAST_POSTS) & (2 * np.bincount(groups, chatter <= _MOST_CHATTER) >= np.bincount(groups))
    if not len(rows := np.flatnonzero(is_claim[groups])):
        return None

    wordings, read = [wordings[row] for row in rows], [read[row] for row in rows]
    groups, embeddings = np.unique(groups[rows], return_inverse=True)[1], embeddings[rows]
    vectors = similarity(wordings, embeddings)
    means = vectors.means(groups)
    typicality = vectors.paired(means.take(groups))
    denial = denial_chances(read, embedder, embeddings)
    clarity = (
        typicality * (1 - denial) * (1 - chatter[rows] / 2) * _form(wordings, [texts[words] for words in wordings])
    )
    order = np.lexsort((-clarity, groups))
    leaders = order[np.unique(groups[order], return_index=True)[1]]
    disputes = _disputes(read, leaders[groups], denial, embedder, embeddings)
    return Groups(wordings, groups, clarity, disputes, similarity, means, [read[row] for row in leaders])


def _disputes(
    texts: list[str], clearest: np.ndarray, denial: np.ndarray, embedder: Embedder | None, embeddings: np.ndarray
) -> np.ndarray:
    """Whether each post disputes the one at its place in `clearest`.

    That one was picked for denying least, so a post can seem opposed to it and deny nothing. It must do both.
    """
    may_deny = (denial >= _POSSIBLE_DENIAL) & (clearest != np.arange(len(texts)))
    if embedder:
        may_deny &= traits_of(embedder, embeddings).denial >= _LEAST_ENCODER_DENIAL
    rows = np.flatnonzero(may_deny)
    posts, claims = [texts[row] for row in rows], [texts[row] for row in clearest[rows]]
    found = stances(posts, claims, embedder, embeddings[rows], embeddings[clearest[rows]])
    disputes = np.zeros(len(texts), dtype=bool)
    disputes[rows] = [
        stance == "disputes" and (chance >= _PLAIN_DENIAL or Cues.of(post).denies(Cues.of(claim)))
        for stance, chance, post, claim in zip(found, denial[rows], posts, claims, strict=True)
    ]
    return disputes


def _form(wordings: list[str], texts: list[str]) -> np.ndarray:
    """How well each post could stand for a claim, up to 1: a sentence or so, and neither a question nor a reply."""
    lengths = np.array([len(words.split()) for words in wordings])
    fit = np.minimum(lengths / _CLEAR_WORDS[0], _CLEAR_WORDS[1] / lengths).clip(max=1) ** 0.5
    asks = [any(mark in bare(text) for mark in "?؟") for text in texts]
    return fit * np.where(asks, 0.75, 1) * np.where([text.startswith("@") for text in texts], 0.75, 1)
