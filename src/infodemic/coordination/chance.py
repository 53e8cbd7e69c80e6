"""Keeping the pairs that chance does not explain.

A pair must pass two tests. Busy accounts meet in the crowd around a popular post, so the first asks whether the two met
more often than if authors were dealt to posts at random. Followers of one outlet pass that test, so the second grants
them all that they both shared, and asks whether they did so at the same moment more often than its other sharers would.
"""

import math

import numpy as np

from infodemic.coordination.pairs import Pairs, pairs_of
from infodemic.coordination.shares import DAY, MINUTE, Shares, batches

LEAST_OCCASIONS = 3
"""Twice is no habit. Set by eye."""
FALSE_DISCOVERY_RATE = 0.01
"""Of each test, by the procedure of Benjamini and Hochberg (1995). The level is a convention."""
_ATTENTION_WINDOWS, _LEAST_ATTENTION = 10, 10 * MINUTE
"""A thing's popularity is smoothed over ten windows each way, and over ten minutes at least. Otherwise a ring that
alone shares a thing would be its own excuse. Set by eye."""
_MOST_COMPARISONS = 50_000_000
"""Past this the largest crowds, which say the least about any pair, are passed over. Set to take under a minute."""


def unexplained_pairs(shares: Shares, window: int) -> Pairs:
    # Among dates that have a time, one that has none looks like midnight. Few true times are lost with them.
    shares = shares.take(shares.seconds % DAY != 0).without_bursts(window)
    crowds = shares.crowds(window)
    affordable = np.cumsum(np.bincount(crowds, crowds)) <= _MOST_COMPARISONS
    pairs = pairs_of(shares.take(affordable[crowds]), window, LEAST_OCCASIONS, most=math.inf)
    pairs = pairs.take(pairs.occasions >= LEAST_OCCASIONS)
    if len(pairs):
        pairs = pairs.take(_beyond_activity(shares, crowds, pairs))
    return pairs.take(_beyond_interests(shares, window, pairs)) if len(pairs) else pairs


def _beyond_activity(shares: Shares, crowds: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Each post of the quieter account is a draw from all posts, and a hit if it lands beside the busier one's."""
    order = np.argsort(-crowds, kind="stable")
    one_each = order[np.unique(shares.rows[order], return_index=True)[1]]
    posts = shares.take(one_each)
    activity, company = posts.by_account(), posts.by_account(crowds[one_each])
    is_busier = activity[pairs.first] >= activity[pairs.second]
    busier, quieter = np.where(is_busier, [pairs.first, pairs.second], [pairs.second, pairs.first])
    p_values = _at_least(pairs.occasions, activity[quieter], company[busier] / (len(posts) - activity[busier]))

    tested = math.comb(int((activity >= LEAST_OCCASIONS).sum()), 2)  # also the pairs that never met
    ranked = np.sort(p_values)
    passing = ranked[ranked * tested <= FALSE_DISCOVERY_RATE * np.arange(1, len(ranked) + 1)]
    return p_values <= passing.max(initial=-1)


def _beyond_interests(shares: Shares, window: int, pairs: Pairs) -> np.ndarray:
    """Each thing that both shared, at any time, is a draw, and a hit if they shared it within the window."""
    from scipy import sparse

    others = np.bincount(shares.things)[shares.things] - 1
    places, shape = (shares.accounts, shares.things), (len(shares.names), len(shares.kinds))
    counts = sparse.csr_array((np.ones(len(shares)), places), shape)
    chances = sparse.csr_array((_usual_crowds(shares, window) / np.maximum(others, 1), places), shape)
    sizes, common, expected = np.diff(counts.indptr), np.zeros(len(pairs), np.int64), np.zeros(len(pairs))
    for part in batches(sizes[pairs.first] + sizes[pairs.second]):
        first, second = pairs.first[part], pairs.second[part]
        common[part] = np.diff(counts[first].multiply(counts[second]).indptr)
        meeting = (chances[first].multiply(counts[second]) + chances[second].multiply(counts[first])) / 2
        expected[part] = meeting.minimum(1).sum(axis=1)
    p_values = _at_least(pairs.occasions, pairs.occasions + common - pairs.things, expected / common)

    # False discoveries are held down among each account's own ties. It was tested against all who have as many things
    # in common with it, and they are at most the other sharers of its things, over that number.
    ends = np.array([pairs.first, pairs.second])
    tested = shares.by_account(others)[ends] / pairs.occasions
    kept = np.ones(len(pairs), bool)
    while True:
        ties = np.bincount(ends[:, kept].ravel(), minlength=len(shares.names))[ends]
        passing = kept & (p_values * tested <= FALSE_DISCOVERY_RATE * ties).any(axis=0)
        if passing.sum() == kept.sum():
            return kept
        kept = passing


def _usual_crowds(shares: Shares, window: int) -> np.ndarray:
    """How many others to expect within the window of each share, from its thing's popularity around that time.

    A rush may be over too soon for the smoothed figure. So it is at least the number in the next two windows each way,
    which is about right for a rush that dies away within two windows, and too high for any slower one.
    """
    step = shares.precision()
    reach = (window // step + 0.5) * step  # times to the minute that are a minute apart may be nearly two apart
    attention = max(_ATTENTION_WINDOWS * reach, _LEAST_ATTENTION)
    smoothed = shares.crowds(int(attention)) * reach / attention
    beside = shares.crowds(int(3 * reach)) - shares.crowds(window)
    has_bystanders = np.bincount(shares.things)[shares.things] > 2  # or a pair's own late share would pass for a rush
    return np.maximum(smoothed, np.where(has_bystanders, beside, 0))


def _at_least(hits: np.ndarray, draws: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """The binomial tail. For draws of unequal chances, that of their mean is an upper bound (Hoeffding 1956)."""
    from scipy.special import bdtrc

    return bdtrc(hits - 1, np.maximum(draws, hits), np.minimum(chance, 1))
