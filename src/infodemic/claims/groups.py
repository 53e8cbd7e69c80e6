"""The groups of distinct posts that make a claim, each with its clearest post and those that dispute it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from infodemic.claims.grouping import group
from infodemic.claims.post_similarity import Similarity, Vectors
from infodemic.claims.stance import denial_chances, stances
from infodemic.claims.wording import encoder_text
from infodemic.methods.fast.traits import traits_of
from infodemic.models.embedding import Embedder

LEAST_POSTS = 3
_LEAST_WORDS = 3
_MOST_CHATTER = 0.35
"""Of a group's median post, so that jokes about a rumour do not hide it. Set by reading real tweets' groups."""
_CLEAR_WORDS = 7, 24
"""The lengths between which a post can state a claim and say little else."""


@dataclass(frozen=True)
class Groups:
    """Each array has an entry for each of `wordings`."""

    wordings: list[str]
    groups: np.ndarray
    """Numbered from 0."""
    clarity: np.ndarray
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
    clarity = _clarity(wordings, read, typicality, chatter[rows], denial_chances(read, embedder, embeddings))
    order = np.lexsort((-clarity, groups))
    leaders = order[np.unique(groups[order], return_index=True)[1]]
    shown = leaders[groups]
    found = stances(read, [read[row] for row in shown], embedder, embeddings, embeddings[shown])
    disputes = (np.array(found) == "disputes") & (shown != np.arange(len(rows)))
    return Groups(wordings, groups, clarity, disputes, similarity, means, [read[row] for row in leaders])


def _clarity(
    wordings: list[str], texts: list[str], typicality: np.ndarray, chatter: np.ndarray, denial: np.ndarray
) -> np.ndarray:
    """A clear post is typical of its group, asserts and does not ask or deny, and is about a sentence long."""
    lengths = np.array([len(words.split()) for words in wordings])
    fit = np.minimum(lengths / _CLEAR_WORDS[0], _CLEAR_WORDS[1] / lengths).clip(max=1) ** 0.5
    asks = np.array([any(mark in text for mark in "?؟") for text in texts])
    return typicality * fit * (1 - denial) * (1 - chatter / 2) * np.where(asks, 0.75, 1)
