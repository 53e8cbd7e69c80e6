"""What posts share: links, images and wording. A repost has the wording of its original."""

import re
import zlib
from array import array
from collections.abc import Sequence
from functools import cache

import numpy as np

from infodemic.coordination.shares import Shares, batches
from infodemic.records.posts import Posts
from infodemic.sharing import for_each
from infodemic.text.words import wording

LEAST_WORDS = 4
"""Strangers write "thank you" and "good morning all" without copying anyone. Set by eye."""
LEAST_OVERLAP = 0.6
"""The Jaccard similarity of two posts' words. Two copies of a ten-word post, each with a word changed, have 0.67."""
_BANDS = 12
"""Each is two MinHash values, so posts at that similarity share one with a chance of 1 - (1 - 0.6^2)^12, or 99.5%."""
_MULTIPLIERS = np.random.RandomState(0).randint(0, 2**63, (_BANDS, 2), dtype=np.uint64) | np.uint64(1)
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)
_PLACE_ON_PAGE = re.compile(r"#[^/!@]*$")
"""A fragment with one of these marks is how some sites name a page."""
_TRACKER = re.compile(r"utm_\w+|fbclid|gclid|igsh|igshid|mibextid")
_SHARE_BUTTONS = {
    "x.com": ("s", "t"),
    "youtube.com": ("si", "feature"),
    "youtu.be": ("si", "feature"),
    "open.spotify.com": ("si",),
}
"""What a site's share button adds, which differs for each sharer. On other sites these names may choose the page."""


def shares_of_objects(authors: Sequence[str], dates: np.ndarray, objects: Sequence[str]) -> Shares:
    """Each row shares the one object that it names."""
    rows, things, names = _numbered([(name,) for name in objects])
    return Shares.of(authors, dates, rows, things, ["item"] * len(names))


def shares_of_posts(posts: Posts, window: int) -> Shares:
    worded, wordings, names = _numbered(list(zip(for_each(_long_wording, posts.texts))))
    families = _families(names, wordings, posts.dates[worded].astype(np.int64), window)
    page = cache(_page)
    found = {
        "link": _numbered([tuple(map(page, links)) for links in posts.shared_links]),
        "image": _numbered(posts.shared_images),
        "text": (worded, families[wordings], names),
    }
    rows, things, kinds = [], [], list[str]()
    for kind, (own_rows, own_things, names) in found.items():
        rows.append(own_rows)
        things.append(own_things + len(kinds))
        kinds += [kind] * len(names)
    return Shares.of(posts.authors, posts.dates, np.concatenate(rows), np.concatenate(things), kinds)


def _numbered(shared: Sequence[tuple[str, ...]]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Return the row and the number of everything shared, and the name of each number."""
    numbers: dict[str, int] = {}
    rows, things = array("q"), array("q")
    for row, names in enumerate(shared):
        for name in filter(None, dict.fromkeys(names)):
            rows.append(row)
            things.append(numbers.setdefault(name, len(numbers)))
    return np.array(rows), np.array(things), list(numbers)


def _long_wording(text: str) -> str:
    words = wording(text)
    return words if words.count(" ") + 1 >= LEAST_WORDS else ""


def _page(link: str) -> str:
    """A link without the parts that differ between two shares of one page."""
    address, _, query = _SCHEME.sub("", _PLACE_ON_PAGE.sub("", link)).partition("?")
    host, _, path = address.partition("/")
    host = "x.com" if host.lower() == "twitter.com" else host.lower()
    named = ((part.partition("=")[0], part) for part in query.split("&"))
    kept = [part for name, part in named if not (_TRACKER.fullmatch(name) or name in _SHARE_BUTTONS.get(host, ()))]
    return f"{host}/{path.rstrip('/')}?{'&'.join(kept)}"


def _families(wordings: list[str], used: np.ndarray, seconds: np.ndarray, window: int) -> np.ndarray:
    """Number the wordings, so that those that are nearly the same and were posted within the window get one number.

    Post i has wording `used[i]`. Copies are chained to each other, where `text.near_repeats` holds each against the
    first: when every copy is altered, none of them is the original.
    """
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    if not (count := len(wordings)):
        return used
    hashes, ends = array("I"), array("q", [0])
    for text in wordings:
        hashes.extend(sorted(set(map(zlib.crc32, text.encode().split()))))
        ends.append(len(hashes))
    sizes = np.diff(ends)
    words = sparse.csr_array((np.ones(len(hashes), bool), np.array(hashes, np.int64), ends), shape=(count, 2**32))
    one, other = np.divmod(_candidates(np.array(hashes), np.array(ends[:-1]), used, seconds, window), count)
    both = sizes[one] + sizes[other]
    close = np.zeros(len(one), bool)
    for part in batches(both):
        common = np.diff(words[one[part]].multiply(words[other[part]]).indptr)
        close[part] = common >= LEAST_OVERLAP * (both[part] - common)
    graph = sparse.coo_array((close[close], (one[close], other[close])), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _candidates(
    hashes: np.ndarray, starts: np.ndarray, used: np.ndarray, seconds: np.ndarray, window: int
) -> np.ndarray:
    """Pair each post's wording with that of the last post in the same MinHash bucket. A pair is one number."""
    by_time = np.lexsort((np.add.reduceat(hashes, starts)[used], seconds))  # whatever the order of the file's rows
    used, seconds, found = used[by_time], seconds[by_time], []
    for multipliers in _MULTIPLIERS:
        buckets = np.bitwise_xor(*(np.minimum.reduceat(hashes * factor, starts) for factor in multipliers))[used]
        order = np.argsort(buckets, kind="stable")
        near = (np.diff(buckets[order]) == 0) & (np.diff(seconds[order]) <= window) & (np.diff(used[order]) != 0)
        found.append(used[order[:-1][near]] * len(starts) + used[order[1:][near]])
    return np.unique(np.concatenate(found))
