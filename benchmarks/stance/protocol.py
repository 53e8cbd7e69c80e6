"""The cells: each file as it is, with no encoder and after teaching; through `match`; and RumourEval."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.context import Context
from benchmarks.hints.files import PATHS, hash_of, is_here, read_file, stored_answers
from benchmarks.stance import pairs
from benchmarks.store import Cell, Row
from infodemic.claims.matching import match_posts
from infodemic.claims.stance import Lesson, kind_chances, stances
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, load_embedder
from infodemic.encoders.embedding import Embedder
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Stance
from infodemic.sources.corpora import folder_of

SIDES = "fnc sides"
_MIXED = ("mediaeval", "whatsapp")
_RUMOUREVAL_KINDS = ("support", "deny", "query", "comment")

_embedder = cache(load_embedder)


def cells(context: Context) -> list[Cell]:
    files = [name for name in PATHS if is_here(context, name)]
    tests = [(test, name) for test in ("stance", "words alone", "taught") for name in files]
    tests += [("stance", SIDES) for name in files if name == "fnc"]
    tests += [("match", name) for name in files if name in ("mpox", "mediaeval", "whatsapp")]
    if folder_of(pairs.RUMOUREVAL, context.data_dir).exists():
        tests.append(("rumoureval", "test"))
    keys = [{"test": test, "file": name, "encoder": context.encoder or _default_encoder(name)} for test, name in tests]
    return [Cell(key, partial(_run, context, **key)) for key in keys]


def _default_encoder(name: str) -> str:
    return MULTILINGUAL_ENCODER if name in _MIXED else ENGLISH_ENCODER


def _run(context: Context, test: str, file: str, encoder: str) -> Row:
    embedder = _embedder(encoder)
    if test == "rumoureval":
        return _rumoureval(context, embedder)
    if test == "match":
        return _match(context, file, embedder)
    answered = pairs.sides(context) if file == SIDES else pairs.answered(context, file)
    if test == "taught":  # each half is judged after the other is taught
        halves = answered[::2], answered[1::2]
        found = [_stances(own, embedder, taught=other) for own, other in (halves, halves[::-1])]
        return _counts(halves[0] + halves[1], found[0] + found[1])
    return _counts(answered, _stances(answered, None if test == "words alone" else embedder))


def _stances(answered: list[Lesson], embedder: Embedder | None, taught: Sequence[Lesson] = ()) -> list[Stance]:
    posts, claims, _ = zip(*answered, strict=True)
    return stances(posts, claims, embedder, taught=taught)


def _counts(answered: list[Lesson], found: list[Stance]) -> Row:
    return dict(Counter(f"{truth} as {said}" for (_, _, truth), said in zip(answered, found, strict=True)))


def _match(context: Context, name: str, embedder: Embedder) -> Row:
    """A post is right if it is said to repeat the very claim that the model said it repeats."""
    texts, claims = sorted(set(read_file(context, name).texts)), pairs.false_claims(name)
    answers = {text: stored_answers(name)[hash_of(text)] for text in texts}
    truth = {(text, hint.claim) for text, hint in answers.items() if hint.claim in claims and hint.stance == "repeats"}
    checks = [FactCheck(str(number), claim) for number, claim in enumerate(claims)]
    matches = [pair for pair in zip(texts, match_posts(texts, checks, embedder), strict=True) if pair[1]]
    matched = {(text, match.fact_check.claim) for text, match in matches if match}
    found = {(text, match.fact_check.claim) for text, match in matches if match and match.stance == "repeats"}
    counts = {"fact_checks": len(claims), "repeating": len(truth), "found": len(found), "right": len(found & truth)}
    return counts | {"matched": len(matched & truth)}


def _rumoureval(context: Context, embedder: Embedder) -> Row:
    posts, rumours, truth = zip(*pairs.replies(context), strict=True)
    found = np.array(_RUMOUREVAL_KINDS)[kind_chances(posts, rumours, embedder).argmax(1)]
    scores = f1_score(truth, found, labels=_RUMOUREVAL_KINDS, average=None)
    return {"posts": len(posts), "macro_f1": float(scores.mean())} | dict(
        zip(_RUMOUREVAL_KINDS, scores.tolist(), strict=True)
    )
