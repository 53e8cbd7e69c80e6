"""Grouping token sequences by length, so that little work goes on padding."""

import numpy as np


def token_batches(lengths: np.ndarray, budget: int) -> list[np.ndarray]:
    """Cut the rows, longest first, into batches of at most `budget` tokens with padding (or one row)."""
    order = np.argsort(-lengths, kind="stable")
    batches, start = [], 0
    while start < len(order):
        batches.append(order[start : start + max(1, budget // int(lengths[order[start]]))])
        start += len(batches[-1])
    return batches


def equal_length_batches(lengths: np.ndarray, budget: int) -> list[np.ndarray]:
    """As `token_batches`, but the rows of a batch are of one length, so they need no padding."""
    groups = (np.flatnonzero(lengths == length) for length in np.unique(lengths)[::-1])
    return [rows[batch] for rows in groups for batch in token_batches(lengths[rows], budget)]


def length_groups(lengths: np.ndarray, overhead: int) -> list[np.ndarray]:
    """Split one batch into the groups that cost least: their padded tokens, plus `overhead` for each."""
    order = np.argsort(lengths, kind="stable")
    cost, cut = np.zeros(len(order) + 1), [0]
    for end in range(1, len(order) + 1):
        options = cost[:end] + (end - np.arange(end)) * lengths[order[end - 1]] + overhead
        cut.append(int(options.argmin()))
        cost[end] = options.min()
    groups, end = [], len(order)
    while end:
        groups.append(order[cut[end] : end])
        end = cut[end]
    return groups
