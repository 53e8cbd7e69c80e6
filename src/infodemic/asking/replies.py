"""Reading a model's reply, as a server sends it or as a person copies it out of a chatbot."""

import json
import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal

from infodemic.asking.prompt import MOST_CLAIM_CHARACTERS, Prompt, one_line, quoted
from infodemic.errors import InputError
from infodemic.records.arrays import hints_of
from infodemic.records.hints import Hint, Stance

Status = Literal["answered", "refused", "unreadable"]

_MOST_REASON_CHARACTERS = 300
"""Set by eye: enough of a refusal to show its reason."""
_QUOTES = "\"'“”„‘’«»"


@dataclass(frozen=True)
class Answer:
    status: Status
    hint: Hint = field(default_factory=Hint)
    reason: str = ""
    """Without a hint, what was said in its place."""


Answers = Mapping[str, Answer]
"""By the post's text."""


def _cell(name: str, pattern: str) -> str:
    return rf"[{_QUOTES}*` ]{{0,4}}(?P<{name}>{pattern})[{_QUOTES}*` ]{{0,4}}"


_CELLS = (_cell("number", r"\d{3,9}"), _cell("chance", r"\d*[.,]?\d+%?"), _cell("stance", r"[A-Za-z/]*|[-–—]"))
_KEY = r'\s*+(?:"[\w\' ]+":\s*)?'  # some models write an object in place of the array
# A claim that is not a JSON string ends before another answer begins, or one that was cut short would swallow it.
_CLAIM = r'(?P<claim>"(?:[^"\\]|\\.){0,1000}"|(?:(?![\[{]\W*\d{3}).){0,1000}?)'
_FORMS = re.compile(r"[\[{]" + "".join(f"{_KEY}{cell}," for cell in _CELLS) + _KEY + _CLAIM + r"\s*\\?[\]}]")
_ROWS = (
    re.compile(r"^ *\|" + r" *\|".join(f" *{cell}" for cell in _CELLS) + r" *\|(?P<claim>.*)\|\s*?$", re.MULTILINE),
    re.compile("^" + r"\t".join(_CELLS) + r"\t(?P<claim>.*)$", re.MULTILINE),
)
_TAG = re.compile(r"\W*(?P<tag>C\d+)\b(?:\W*$|[\])*]*\s*(?P<mark>[:=\"“(]|[-–—]\s)?\s*(?P<rest>.*))")
_NO_CLAIM = re.compile(
    r"[\W_]*+(?:(?:null|none|n/a|empty|chatter|no (?:\w+ ){0,2}claims?(?: made)?)(?:[\W_]*|\s*[(:;–—].*))?",
    re.IGNORECASE,
)
_SAME_AS_ANOTHER = re.compile(
    r"\W*(?:ditto|same|(?:same (?:claim )?as|see|as) (?:above|(?:post )?#?C?\d+))\W*", re.IGNORECASE
)
_REASONING = re.compile(r"^\s*<think>.*?(?:</think>|\Z)", re.DOTALL | re.MULTILINE)
_DECLINING = re.compile(r"(?:I am|I['’]m) (?:sorry|unable|not able)|I (?:cannot|can['’]t|won['’]t)|Sorry\b")


def read_reply(reply: str, *prompts: Prompt) -> dict[str, Hint]:
    """Return the hint for each post of one chat's prompts that has exactly one, whatever words surround the answers.

    A post with two answers that differ has none, since one of them may have been written at another post's order.
    A tag counts only if the post's prompt or an earlier one listed it. Any other is the model's invention.
    """
    posts = {number: post for prompt in prompts for number, post in prompt.posts.items()}
    listed_by_then = accumulate((prompt.claims for prompt in prompts), operator.or_)
    tags = {number: listed for prompt, listed in zip(prompts, listed_by_then, strict=True) for number in prompt.posts}
    for post in posts.values():
        reply = reply.replace(quoted(post), '""') if "[" in post or "{" in post else reply
    # A reasoning model's drafts are no answers. Some servers leave out the tag that opens them.
    reply = re.split(r"</think>\s*$", _REASONING.sub("", reply), flags=re.MULTILINE)[-1]
    found: dict[int, set[Hint | None]] = {}
    for form in (_FORMS, *_ROWS):
        for cells in form.finditer(reply):
            if (number := int(cells["number"])) in posts:
                found.setdefault(number, set()).add(_hint(cells, tags[number]))
    return {posts[n]: hint for n, hints in found.items() if len(hints) == 1 and (hint := hints.pop())}


def no_answer(reply: str, refused: bool = False) -> Answer:
    said = one_line(reply, _MOST_REASON_CHARACTERS)
    return Answer("refused" if refused or _DECLINING.match(said) else "unreadable", reason=said)


def _hint(cells: re.Match[str], known: dict[str, str]) -> Hint | None:
    number = cells["chance"].replace(",", ".")
    chance = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    claim = _claim(_unquoted(cells["claim"].strip()), known)
    if chance > 1 or claim is None:
        return None
    return Hint(chance, claim, _stance(cells["stance"]) if claim else None)


def _claim(text: str, known: dict[str, str]) -> str | None:
    """Return the sentence that is meant, which is empty for chatter, or None if that is unclear."""
    if _NO_CLAIM.fullmatch(text):
        return ""
    if _SAME_AS_ANOTHER.fullmatch(text):
        return None
    if not (tagged := _TAG.match(text)):
        return text
    listed, rest = known.get(tagged["tag"]), tagged["rest"]
    if not rest:
        return listed
    if tagged["mark"]:  # a model may make up a tag for a new claim
        return listed or (rest if tagged["mark"] == ":" else None)
    # "C4 was found in the van" begins with no tag.
    return listed if listed and listed.rstrip(".") == rest.rstrip(".") else text


def _stance(word: str) -> Stance | None:
    """Take the words that a hints file may use."""
    try:
        [hint] = hints_of([None], [None], [word], "the reply")
    except InputError:
        return None
    return hint.stance if hint else None


def _unquoted(cell: str) -> str:
    try:
        text = json.loads(cell, strict=False) if cell.startswith('"') else None
    except ValueError:
        text = None
    if text is None:
        text = cell[1:-1] if len(cell) > 1 and cell[0] in _QUOTES and cell[-1] in _QUOTES else cell
    return one_line(text, MOST_CLAIM_CHARACTERS)
