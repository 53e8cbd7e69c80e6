"""From counts of views, reposts, likes and followers to one figure for how far each post went."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

_FACTORS = {"": 1, "k": 1e3, "tsd": 1e3, "mil": 1e3, "m": 1e6, "mi": 1e6, "mio": 1e6, "mln": 1e6, "b": 1e9, "bn": 1e9}
_FACTORS |= {"thousand": 1e3, "million": 1e6, "万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8}
_COUNT = re.compile(r"(-?\d[\d.,]*(?:e\+?\d\d?)?) ?([^\W\d]*)\.?\+?(?: [^\W\d]+)?")
_GROUPED = re.compile(r"(-?[1-9]\d{0,2}([.,])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,]0+)?")
_GROUPING_SPACE = re.compile(r"(?<=\d)[ '’](?=\d{3})")

MEASURES = (("people reached",), ("views",), ("reposts", "likes"), ("upvotes",), ("interactions",), ("followers",))
"""Best first. Views count readers, reposts and likes count those who acted, and followers only who might have read.
They are of different sizes, so a file is measured by one of these and never by a blend."""


def parse_counts(cells: Sequence[str]) -> np.ndarray:
    """NaN where a cell is no count. Reddit's scores may be negative, and are then 0."""
    counts = {cell: _count(cell) for cell in set(cells)}
    return np.array([counts[cell] for cell in cells], dtype=float).clip(min=0)


def _count(cell: str) -> float:
    found = _COUNT.fullmatch(_GROUPING_SPACE.sub("", " ".join(cell.casefold().split())))
    if not found:
        return np.nan
    number, word = found.groups()
    factor = _FACTORS.get(word, 1 if word.endswith("s") else np.nan)  # as in "12 likes"
    if factor == 1 and (grouped := _GROUPED.fullmatch(number)):  # a count is whole, so 1.234 is not a fraction
        number = grouped[1].replace(grouped[2], "")
    try:
        return round(float(number.replace(",", ".")) * factor)
    except (ValueError, OverflowError):
        return np.nan


def best_measure(counts: Mapping[str, np.ndarray]) -> list[str]:
    """Name the counts to add up: the best of those that are known for over half as many posts as any other."""
    usable = [names for measure in MEASURES if (names := [n for n in measure if n in counts and np.nansum(counts[n])])]
    # A post that is not a video often has 0 views, which means that nobody counted them.
    known = [(total([counts[name] for name in names]) >= (1 if names == ["views"] else 0)).sum() for names in usable]
    return next((names for names, rows in zip(usable, known, strict=True) if 2 * rows > max(known)), [])


def total(counts: Sequence[np.ndarray]) -> np.ndarray:
    return np.where(np.isnan(counts).all(axis=0), np.nan, np.nansum(counts, axis=0))


def counted_once(reach: np.ndarray, texts: Sequence[str], is_repost: Sequence[bool]) -> np.ndarray:
    """A repost shows its original's counts, which would be added up once for each. The original's row keeps them."""
    reposted = {text for text, repost in zip(texts, is_repost, strict=True) if repost}
    copies: dict[str, list[int]] = {}
    for row in np.flatnonzero(np.isfinite(reach)).tolist():
        if texts[row] in reposted:
            copies.setdefault(texts[row], []).append(row)
    reach = reach.copy()
    for rows in copies.values():
        keeper = min(rows, key=lambda row: (is_repost[row], -reach[row]))
        reposts = [row for row in rows if is_repost[row]]
        most = reach[[keeper, *reposts]].max()
        reach[reposts] = 0
        reach[keeper] = most
    return reach
