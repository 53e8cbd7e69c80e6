"""A post's phrases, which are the reasons that the page gives for a score."""

import math
import re
from itertools import pairwise

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

_WRAPPING = re.compile(r"^RT\b|(?<!\w)@\w+|(?:https?://|\bwww\.)\S+", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.,:;!?…،؛؟।]+(?=\s|$)|[。，、：；！？\n|]|\s(?:[-–—]+|and|but|because)\s")
_MOST_WORDS = 9
"""About as many as a reader takes in at a glance."""
_LEAST_CHARACTERS = 5


def phrases_of(text: str) -> list[str]:
    """Return the clauses of a repaired post, long ones in parts, without handles, links and mere fillers.

    Single words make poor reasons: taking out "the" or "a" breaks the grammar, and so moves a score most.
    """
    clauses = [clause.split() for clause in _CLAUSE_END.split(_WRAPPING.sub("\n", text)) if _says_something(clause)]
    phrases = []
    for words in clauses:
        least = 2 if len(clauses) == 1 and len(words) >= 4 else 1  # a phrase is weighed against the rest of the post
        parts = max(least, math.ceil(len(words) / _MOST_WORDS))
        cuts = [round(i * len(words) / parts) for i in range(parts + 1)]
        phrases += [" ".join(words[start:end]) for start, end in pairwise(cuts)]
    return [phrase for phrase in dict.fromkeys(phrases) if _says_something(phrase)]


def _says_something(phrase: str) -> bool:
    words = re.findall(r"\w+", phrase.casefold())
    return len(phrase) >= _LEAST_CHARACTERS and any(len(word) > 1 and word not in ENGLISH_STOP_WORDS for word in words)
