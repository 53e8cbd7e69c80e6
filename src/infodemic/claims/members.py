"""What a claim's posts show of it: its wording and examples, and the side that each takes."""

import re
from dataclasses import dataclass, replace

import numpy as np

from infodemic.claims.grouping import NONE
from infodemic.claims.joining import Found
from infodemic.claims.similarity import Pool
from infodemic.claims.stance import denial_chances, stances
from infodemic.detect.methods.fast.traits import traits_of
from infodemic.encoders.embedding import Embedder
from infodemic.records.claims import Claim
from infodemic.records.hints import Stance
from infodemic.text.words import bare, encoder_text

EXAMPLES = 8

# These were set by reading real posts.
_CLEAR_WORDS = 7, 24
"""The lengths between which a post can state a claim and say little else."""
_QUESTION_OR_REPLY = 0.75
_NAME_CHARACTERS = 100
_PLAIN_DENIAL = 0.85
_LEAST_DENIAL = 0.035
"""Under this chance, a word such as "wrong" came from a debunk in only 5 of 33 model-written posts."""

_CREDIT = re.compile(r"\b(?:RT|MT)\b:?|(?:\b(?:RT|MT|via|by|h/t)\W{0,3}|(?<!\w))@\w+:?")
_LOOSE_ENDS = re.compile(r"^[\s.,:;!|>*–—-]+|(?<![\s,:;|(\[–—-])[\s,:;|(\[–—-]+$|\(\s*\)|[\"“”]")
_CLOSING_TAGS = re.compile(r"(?<=[.!?])(?: #\w+)+$|(?: #\w+){2,}$")


@dataclass(frozen=True)
class Members:
    claims: list[Claim]
    """One for each seed. A new one has the id 0."""
    stances: dict[int, Stance]
    """By row, for the pooled posts that have a seed."""
    clarity: dict[int, float]


def members_of(found: Found, pool: Pool, embedder: Embedder | None) -> Members:
    rows = np.flatnonzero(found.owners[: len(found.chatter)] != NONE).tolist()
    clarity = dict(zip(rows, _clarity(rows, found, pool, embedder).tolist(), strict=True)) if rows else {}
    clearest: list[list[int]] = [[] for _ in found.seeds]
    for row in sorted(rows, key=lambda row: -clarity[row]):
        clearest[found.owners[row]].append(row)
    statements = [(seed.stated or own)[0] for seed, own in zip(found.seeds, clearest, strict=True)]

    towards = [statements[owner] for owner in found.owners[rows]]
    posts, wordings = ([encoder_text(pool.texts[row]) for row in own] for own in (rows, towards))
    guesses = stances(posts, wordings, embedder, pool.embeddings[rows], pool.embeddings[towards])
    sides: dict[int, Stance] = {}
    is_denial = denial_chances(posts, embedder, pool.embeddings[rows]) >= _PLAIN_DENIAL
    is_denial = (
        is_denial & (traits_of(embedder, pool.embeddings[rows]).denial >= _LEAST_DENIAL)
        if embedder
        else np.ones(len(rows), bool)
    )
    denies = dict(zip(rows, is_denial, strict=True))
    for row, statement, guess in zip(rows, towards, guesses, strict=True):
        said = found.hints[row].stance if row in found.hints else None
        if guess == "disputes" and not found.seeds[found.owners[row]].stated and not denies[row]:
            guess = "unclear"
        sides[row] = said or ("repeats" if row == statement else guess)

    claims = []
    for seed, own, statement in zip(found.seeds, clearest, statements, strict=True):
        examples = tuple(pool.texts[row] for row in own if sides[row] == "repeats")[:EXAMPLES]
        claim = seed.known or Claim(0, pool.texts[statement], examples=examples)
        if seed.sentence:
            claim = replace(claim, wording=seed.sentence, by_model=True, examples=claim.examples or examples)
        claims.append(claim)
    return Members(claims, sides, clarity)


def name(claim: Claim) -> str:
    """Return a claim's wording in one short line, without handles, links, emoji, "RT" or closing hashtags."""
    text = claim.wording or next(iter(claim.examples), "")
    said = bare(_CREDIT.sub(" ", text))
    said = " ".join(_LOOSE_ENDS.sub("", _CLOSING_TAGS.sub("", said) or said).replace("#", "").split())
    if len(said) <= _NAME_CHARACTERS:
        return said or f"Claim {claim.id}"
    opening = said[:_NAME_CHARACTERS]
    if (end := opening.rfind(" ")) > _NAME_CHARACTERS / 2:  # some scripts have no spaces
        opening = opening[:end]
    return opening.rstrip(" .,:;") + "…"


def _clarity(rows: list[int], found: Found, pool: Pool, embedder: Embedder | None) -> np.ndarray:
    """High for a post that is typical of its claim, and asserts it in a sentence or so: no question, and no reply."""
    texts, lengths = [pool.texts[row] for row in rows], np.array([len(pool.wordings[row].split()) for row in rows])
    typicality = found.vectors.take(rows).paired(found.means.take(found.owners[rows])).clip(0)
    denial = denial_chances(list(map(encoder_text, texts)), embedder, pool.embeddings[rows])
    fit = np.minimum(lengths / _CLEAR_WORDS[0], _CLEAR_WORDS[1] / lengths).clip(max=1) ** 0.5
    asks = np.where([any(mark in bare(text) for mark in "?؟") for text in texts], _QUESTION_OR_REPLY, 1)
    replies = np.where([text.startswith("@") for text in texts], _QUESTION_OR_REPLY, 1)
    return typicality * (1 - denial) * (1 - found.chatter[rows] / 2) * fit * asks * replies
