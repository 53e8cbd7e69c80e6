"""The real rounds and prompts, with a model's stored answers as the replies."""

import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.claims.pairs import pairwise
from benchmarks.context import Context
from benchmarks.hints.files import PATHS, WHOLE, File, hash_of, is_here, read_file, stored_answers
from benchmarks.store import Cell, Row
from infodemic.asking.choosing import Chooser
from infodemic.asking.passing import passed_on
from infodemic.asking.prompt import quoted
from infodemic.asking.readers import ChatHints
from infodemic.claims.assigning import Assignment, assign_claims
from infodemic.detect.evaluation.metrics import auroc
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.detect.methods.fast.topic import Topic
from infodemic.records.hints import Hint, Hints
from infodemic.records.labelled import Labelled
from infodemic.text.cleaning import clean
from infodemic.text.repeats import post_key
from infodemic.workflows.asking import read_in_rounds

COUNTS, USUAL, DRAWS, LARGEST = (50, 100, 200, 400), 200, 5, 10
TOKENIZER = "openai-community/gpt2"
_ONE_POST_PROMPT = Path(__file__).with_name("one_post_prompt.txt")
_ONE_POST_CHARACTERS = 3000


def cells(context: Context) -> list[Cell]:
    runs = [("none", 0, 0), ("every post", 0, 0)]
    runs += [(choice, count, 0) for choice in ("rounds", "one round") for count in COUNTS]
    runs += [("random", count, draw) for count in COUNTS for draw in range(DRAWS)]
    runs += [("shuffled", USUAL, draw) for draw in range(DRAWS)] + [("inverted", USUAL, 0)]
    keys = [(name, *run) for name in PATHS if is_here(context, name) for run in runs]
    keys += [(WHOLE, choice, 0, 0) for choice in ("none", "pasted") if is_here(context, "mediaeval")]
    return [
        Cell(
            dict(zip(("file", "choice", "answers", "draw"), key, strict=True))
            | {"encoder": context.encoder or "default"},
            partial(_run, context, *key),
        )
        for key in keys
    ]


class Replay:
    """Replies to a prompt as the model did to its posts, with a claim's tag where the prompt lists it."""

    def __init__(self, answers: Hints) -> None:
        self._answers = {quoted(text): hint for text, hint in answers.items()}
        self.exchanges: list[str] = []
        self._named: set[str] = set()
        self.listed: list[bool] = []
        """For each post whose claim an earlier reply had named, whether its prompt listed that claim."""

    def __call__(self, prompt: str) -> str:
        lines = re.findall(r'^(C?\d+) (".*")$', prompt, re.MULTILINE)
        tags = {json.loads(text): name for name, text in lines if name.startswith("C")}
        hints = {int(name): self._answers[text] for name, text in lines if name.isdecimal()}
        self.listed += [hint.claim in tags for hint in hints.values() if hint.claim in self._named]
        self._named |= {hint.claim for hint in hints.values() if hint.claim}
        rows = ([n, hint.chance, hint.stance or "", tags.get(hint.claim, hint.claim)] for n, hint in hints.items())
        reply = "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
        self.exchanges.append(prompt + reply)
        return reply


def _run(context: Context, name: str, choice: str, count: int, draw: int) -> Row:
    file, topic, stored = read_file(context, name), _topic(context, name), stored_answers(name)
    answers = {text: stored[hash_of(text)] for text in sorted(set(file.texts)) if hash_of(text) in stored}
    hints: Hints = {} if choice == "none" else answers
    row: Row = {"posts": len(file.texts), "model": topic.encoder}
    if choice in ("rounds", "shuffled", "inverted"):
        chat, nothing = Replay(_spoiled(answers, choice, draw)), Labelled.of()
        hints = read_in_rounds(file.texts, ChatHints(chat), count, topic.settings, {}, [], nothing, lambda _: None)
        row |= _tokens(chat, hints)
    elif choice == "one round":
        chosen = Chooser(file.texts, Labelled.of(), topic.settings).choose({}, count, count)
        hints = {text: answers[text] for text in chosen}
    elif choice == "random":
        distinct = list({post_key(text): text for text in answers}.values())
        drawn = np.random.default_rng(draw).permutation(len(distinct))[:count]
        hints = {distinct[i]: answers[distinct[i]] for i in drawn}

    assigned = assign_claims(file.texts, topic.embedder, hints=hints)
    if len(file.labels) and choice == "every post":
        row["auroc"] = auroc(file.labels, np.array([hints[text].chance for text in file.texts]))
    elif len(file.labels):
        row |= _ranking(file, topic, hints, assigned)
    if file.groups:
        row |= {"f1": _f1(file, assigned.ids.tolist())}
        if choice == "every post":
            row |= {"model_f1": _f1(file, [hints[text].claim for text in file.texts])}
    return row | (_largest_rumours(file, assigned) if name == WHOLE else {})


def _spoiled(answers: Hints, how: str, draw: int) -> Hints:
    """What a useless or a hostile model would say."""
    hints = list(answers.values())
    if how == "shuffled":
        hints = [hints[i] for i in np.random.default_rng(draw).permutation(len(hints))]
    if how == "inverted":
        hints = [replace(hint, chance=round(1 - (hint.chance or 0), 2)) for hint in hints]
    return dict(zip(answers, hints, strict=True))


@lru_cache(maxsize=1)
def _topic(context: Context, name: str) -> Topic:
    return Topic.of(read_file(context, name).texts, Labelled.of(), FastSettings(encoder=context.encoder))


def _ranking(file: File, topic: Topic, hints: Hints, assigned: Assignment) -> Row:
    prior = topic.prior([], Labelled.of(), hints)
    margins = topic.learn(prior, Labelled.of()).score(topic.features([clean(text, "light") for text in file.texts]))
    trust = prior.trust_in_hints(topic.posts.take(np.arange(0)), np.zeros(0))
    passed = passed_on(margins, file.texts, assigned.ids, assigned.stances, hints, trust)
    return {"auroc": auroc(file.labels, margins), "passed_auroc": auroc(file.labels, passed), "trust": trust}


def _f1(file: File, found: list[object]) -> float:
    """Over the false posts, where a file has labels."""
    rows = np.flatnonzero(file.labels) if len(file.labels) else range(len(found))
    return pairwise([file.groups[i] for i in rows], [found[i] for i in rows])["f1"]


def _largest_rumours(file: File, assigned: Assignment) -> Row:
    """For each, the claim that holds most of its posts."""
    sizes = Counter(group for group, label in zip(file.groups, file.labels, strict=True) if label)
    sentences, rumours = {claim.id: claim.wording for claim in assigned.claims if claim.by_model}, []
    for rumour, size in sizes.most_common(LARGEST):
        ids = assigned.ids[np.array(file.groups) == rumour]
        claim = int(np.bincount(ids[ids > 0], minlength=1).argmax())
        inside, claim_size = ((among == claim).sum().item() if claim else 0 for among in (ids, assigned.ids))
        rumours.append({"posts": size, "inside": inside, "claim_posts": claim_size, "sentence": sentences.get(claim)})
    return {"rumours": rumours}


def _tokens(chat: Replay, hints: Hints) -> Row:
    """The prompt of one post asked for a reason too. The claim, which is no longer, stands in for that."""

    def alone(text: str, hint: Hint) -> str:
        parts = {"post": text[:_ONE_POST_CHARACTERS]}, {"reason": hint.claim, "chance": hint.chance}
        return _ONE_POST_PROMPT.read_text("utf-8") + "".join(json.dumps(part, ensure_ascii=False) for part in parts)

    def for_each(texts: list[str]) -> float:
        return sum(len(_tokenizer().encode(text)) for text in texts) / len(hints)

    return {
        "tokens": for_each(chat.exchanges),
        "listed": float(np.mean(chat.listed)) if chat.listed else None,
        "tokens_alone": for_each([alone(text, hint) for text, hint in hints.items()]),
    }


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json"))
