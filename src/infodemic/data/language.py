"""Whether a file of posts is mostly in English."""

from collections.abc import Sequence

import py3langid

_SAMPLED_POSTS = 400
_LEAST_LETTERS = 12


def english_share(texts: Sequence[str]) -> float:
    """The share of English among an even sample of cleaned posts that are long enough to tell."""
    sample = [text[:500].lower() for text in texts[:: max(1, len(texts) // _SAMPLED_POSTS)]]
    languages = [py3langid.classify(text)[0] for text in sample if sum(map(str.isalpha, text)) >= _LEAST_LETTERS]
    return languages.count("en") / len(languages) if languages else 1.0
