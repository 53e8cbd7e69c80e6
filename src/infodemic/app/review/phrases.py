"""A post's phrases, which are the reasons that the page gives for a score."""

import re

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from infodemic.text.links import LINK
from infodemic.text.repeats import UNSPACED

_SENTENCE_END = re.compile(r"(?<![A-Z])[.!?…؟।]+[\"”’']*(?=\s|$)|[。！？\n|]")
_CLAUSE_END = re.compile(r"([,:;،؛](?=\s)|[，：；]|\s(?:[-–—]+|but|because)\s)")
_WRAPPING = re.compile(r"^(?:[^\w@]*(?:RT\b|@\w+\b))*[^\w#\"“‘']*|(?:\s(?:via\s)?[@#]\w+){1,30}\s*$")
_WORD = re.compile(rf"[{UNSPACED}]|(?<![\w@#])[^\W\d_]\w*")
_LEAST_WORDS = 3
"""Fewer seldom say anything by themselves. Set by eye."""


def phrases_of(text: str) -> list[str]:
    """Return the sentences and clauses of a repaired post, without the handles, tags and links round them.

    Only the writer's own marks end one. A single word or half a clause can move a score, but tells a reader nothing.
    """
    phrases = []
    for sentence in _SENTENCE_END.split(LINK.sub("\n", text)):
        first, *rest = _CLAUSE_END.split(_WRAPPING.sub("", " ".join(sentence.split())))
        clauses = [first]
        for mark, clause in zip(rest[::2], rest[1::2], strict=True):
            if _says_something(clauses[-1]) and _says_something(clause):
                clauses.append(clause)
            else:
                clauses[-1] += mark + clause
        phrases += [clause.strip() for clause in clauses if _says_something(clause)]
    return list(dict.fromkeys(phrases))


def _says_something(phrase: str) -> bool:
    words = _WORD.findall(phrase.casefold())
    return len(words) >= _LEAST_WORDS and not ENGLISH_STOP_WORDS.issuperset(words)
