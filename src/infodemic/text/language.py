"""Whether a file of posts is mostly in English."""

import re
from collections.abc import Sequence

import py3langid

_SAMPLED_POSTS = 400
_LEAST_LETTERS = 12
_ONLY_ENGLISH = re.compile(r"\b(?:the|and|that|this|with|from|they|you|are|have|not|it)\b")


def english_share(texts: Sequence[str]) -> float:
    """Roughly the share of English among an even sample of cleaned posts that are long enough to tell."""
    sample = [text[:500].lower() for text in texts[:: max(1, len(texts) // _SAMPLED_POSTS)]]
    telling = [text for text in sample if sum(map(str.isalpha, text)) >= _LEAST_LETTERS]
    # The language model takes a second to load, and plainly English files do not need it.
    if (plain := sum(map(bool, map(_ONLY_ENGLISH.search, telling)))) > 0.6 * len(telling):
        return plain / len(telling)
    languages = [py3langid.classify(text)[0] for text in telling]
    return languages.count("en") / len(languages) if languages else 1.0
