"""What a claim's posts show of it: its wording and examples, and the side that each takes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from infodemic.claims.grouping import NONE
from infodemic.claims.joining import Found
from infodemic.claims.similarity import Pool
from infodemic.claims.stance import Lesson, denial_chances, stances
from infodemic.encoders.embedding import Embedder
from infodemic.records.claims import Claim
from infodemic.records.hints import Stance
from infodemic.text.near_repeats import near_repeat_groups
from infodemic.text.words import bare, encoder_text

EXAMPLES = 8
"""The clearest posts that stand for a claim in later runs. Set by eye."""

# These were set by reading real posts.
_CLEAR_WORDS = 7, 24
"""The lengths between which a post can state a claim and say little else."""
_QUESTION_OR_REPLY = 0.75
_NAME_CHARACTERS = 100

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


def members_of(found: Found, pool: Pool, embedder: Embedder | None, taught: Sequence[Lesson]) -> Members:
    rows = np.flatnonzero(found.owners[: len(found.chatter)] != NONE).tolist()
    clarity = dict(zip(rows, _clarity(rows, found, pool, embedder).tolist(), strict=True)) if rows else {}
    clearest: list[list[int]] = [[] for _ in found.seeds]
    for row in sorted(rows, key=lambda row: -clarity[row]):
        clearest[found.owners[row]].append(row)
    statements = [(seed.stated or own)[0] for seed, own in zip(found.seeds, clearest, strict=True)]

    towards = [statements[owner] for owner in found.owners[rows]]
    posts, wordings = ([encoder_text(pool.texts[row]) for row in own] for own in (rows, towards))
    said = {row: hint.stance for row, hint in found.hints.items() if hint.stance}
    if said:  # a near repeat of a read post takes its side
        groups = list(zip(near_repeat_groups([pool.texts[row] for row in rows]).tolist(), towards, strict=True))
        side_of = {group: said[row] for row, group in zip(rows, groups, strict=True) if row in said}
        said = {row: side_of[group] for row, group in zip(rows, groups, strict=True) if group in side_of} | said
    hinted = [(post, claim, said[row]) for row, post, claim in zip(rows, posts, wordings, strict=True) if row in said]
    lessons = [*hinted, *taught]  # the last word on a pair wins
    guesses = stances(posts, wordings, embedder, pool.embeddings[rows], taught=lessons)
    sides: dict[int, Stance] = {
        row: "repeats" if row == statement and row not in said else guess
        for row, statement, guess in zip(rows, towards, guesses, strict=True)
    }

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
