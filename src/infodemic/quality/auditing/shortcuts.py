"""A word, a mark or a length that gives the label away. The thresholds were set by eye."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

import numpy as np

from infodemic.quality.auditing.findings import CLASS_NAMES, Audited, Finding, Severity
from infodemic.text.cleaning import clean

_LEAST_POSTS = 15
_LEAST_RATE, _LEAST_RATIO = 0.15, 20
"""A cue gives the label away if it is in this share of one class, and this many times rarer in the other,"""
_LEAST_GAP = 0.35
"""or if the shares of the two classes that have it are this far apart, and by more than chance."""
_LEAST_Z = 5
"""Standard errors. It is high because thousands of words are tried."""
_GRAVE_STRENGTH = 0.5
_MOST_SHOWN = 5
_ADVICE = (
    "A detector can score well on this file from such cues alone, and then fail on new posts. If they come from how "
    "the two kinds of post were collected, collect both the same way. Test on posts from another source."
)


def check(file: Audited) -> Iterator[Finding]:
    posts = file.distinct_labelled
    if posts.rarest < _LEAST_POSTS:
        return
    texts, sizes = [clean(text, "light") for text in posts.texts], np.bincount(posts.labels)
    lengths = np.array([len(text.split()) for text in texts])
    long = _best_length(lengths, posts.labels)
    cues = {
        "surface features": [
            _surface(text) | ({f"{long} words or more"} if n >= long else set())
            for text, n in zip(texts, lengths, strict=True)
        ],
        "words": [
            {f"“{word}”" for word in re.findall(r"[^\W\d]\w*", text.casefold()) if word != "url"} for text in texts
        ],
    }
    for kind, found in cues.items():
        counts = [
            Counter(cue for own, label in zip(found, posts.labels, strict=True) if label == k for cue in own)
            for k in (0, 1)
        ]
        rates = {
            cue: np.array([counts[0][cue], counts[1][cue]]) / sizes
            for cue, n in sorted((counts[0] + counts[1]).items())
            if n >= _LEAST_POSTS
        }
        telling = sorted(
            (cue for cue in rates if _gives_away(rates[cue], sizes)), key=lambda cue: -_strength(rates[cue])
        )
        if telling:
            shown = "; ".join(_describe(cue, rates[cue]) for cue in telling[:_MOST_SHOWN])
            severity: Severity = "high" if _strength(rates[telling[0]]) >= _GRAVE_STRENGTH else "medium"
            yield Finding("shortcut", severity, f"{file.name}: {kind} that give the label away: {shown}", _ADVICE)


def _surface(text: str) -> set[str]:
    marks = {f"“{c}” ({unicodedata.name(c, 'mark').lower()})" for c in set(text) if unicodedata.category(c)[0] in "PS"}
    flags = {
        "a URL": "url" in text.split(),
        "a digit": any(map(str.isdigit, text)),
        "no capitals": text.islower(),
        "only capitals": text.isupper(),
    }
    return marks | {name for name, present in flags.items() if present}


def _best_length(lengths: np.ndarray, labels: np.ndarray) -> int:
    reliable, misinfo = (np.bincount(lengths[labels == k], minlength=lengths.max() + 1) for k in (0, 1))
    return int(np.abs(reliable.cumsum() / reliable.sum() - misinfo.cumsum() / misinfo.sum()).argmax()) + 1


def _gives_away(rates: np.ndarray, sizes: np.ndarray) -> bool:
    pooled, gap = rates @ sizes / sizes.sum(), np.ptp(rates)
    if gap <= _LEAST_Z * np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum()):
        return False
    return bool(gap >= _LEAST_GAP or rates.max() >= max(_LEAST_RATE, _LEAST_RATIO * rates.min()))


def _strength(rates: np.ndarray) -> float:
    """The gap, counted twice for a cue that one class all but lacks."""
    return float(np.ptp(rates)) * (2 if rates.max() >= _LEAST_RATIO * rates.min() else 1)


def _describe(cue: str, rates: np.ndarray) -> str:
    more, less = rates.argmax(), rates.argmin()
    return f"{cue} in {rates[more]:.0%} of {CLASS_NAMES[more]} posts and {rates[less]:.1%} of {CLASS_NAMES[less]}"
