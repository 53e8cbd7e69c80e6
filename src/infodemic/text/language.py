"""The languages of a file of posts."""

import re
from collections.abc import Sequence

import numpy as np
import py3langid

MIXED_SHARE = 0.15
"""A file is mixed when this share is in another language. An English encoder is at chance on such posts, which from
about here costs more than the multilingual one loses on English."""

_SAMPLED_POSTS = 400
_LEAST_LETTERS = 12
_LEAST_POSTS = 30
_LEAST_FOREIGN = 4
_ONLY_ENGLISH = re.compile(
    r"\b(?:the|and|that|this|with|from|they|you|your|are|have|not|it|its|about|what|who|how|why|just|been|were|would"
    r"|should|there|their|his|she|our|after|people|says|said|get|got|new|now|when|out|is a|of a|to be|i'm|don't)\b"
)


def english_share(texts: Sequence[str]) -> float:
    """The share of English among an even sample of cleaned posts that are long enough to tell.

    Above `1 - MIXED_SHARE` it may be too low: the language model takes a second to load, and is then not asked.
    """
    sample = [text[:500].lower() for text in texts[:: max(1, len(texts) // _SAMPLED_POSTS)]]
    telling = [text for text in sample if sum(map(str.isalpha, text)) >= _LEAST_LETTERS]
    doubtful = [text for text in telling if not _ONLY_ENGLISH.search(text)]
    if len(doubtful) >= MIXED_SHARE * len(telling):
        doubtful = [text for text in doubtful if py3langid.classify(text)[0] != "en"]
    if len(doubtful) < min(_LEAST_FOREIGN, len(telling) / 2):  # in a tiny file, a misjudged post or two
        return 1.0
    return 1 - len(doubtful) / max(1, len(telling))


def main_languages(texts: Sequence[str]) -> np.ndarray:
    """Return each cleaned post's language. Short posts are often misjudged, so a rare one counts as the commonest."""
    if len(texts) < 2 * _LEAST_POSTS or english_share(texts) > 1 - MIXED_SHARE:
        return np.full(len(texts), "")
    found = np.array([py3langid.classify(text[:200].lower())[0] for text in texts])
    names, counts = np.unique(found, return_counts=True)
    main = names[counts >= max(_LEAST_POSTS, MIXED_SHARE / 2 * len(texts))]
    return np.where(np.isin(found, main), found, names[counts.argmax()])
