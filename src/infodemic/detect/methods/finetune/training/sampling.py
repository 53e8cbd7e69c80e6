"""Which posts make up each training step."""

import numpy as np


def random_batches(count: int, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Cover every row once. Batches of similar length would be skewed, since length often tells the class."""
    return _chunks(rng.permutation(count), size)


def class_aware_batches(
    target_labels: np.ndarray, source_labels: np.ndarray, size: int, rng: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pair each random batch of target rows with source rows of the same classes (Yue et al. 2022, 3.4).

    A source post comes again only when its class has been used up.
    """
    target_rows = rng.permutation(len(target_labels))
    source_rows = np.empty_like(target_rows)
    for label in (0, 1):
        places = np.flatnonzero(target_labels[target_rows] == label)
        source_rows[places] = np.resize(rng.permutation(np.flatnonzero(source_labels == label)), len(places))
    return list(zip(_chunks(target_rows, size), _chunks(source_rows, size), strict=True))


def paired_batches(count: int, others: int, size: int, rng: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Cover `count` rows once, each beside one of `others` rows, whatever their classes."""
    rows, partners = rng.permutation(count), np.resize(rng.permutation(others), count)
    return list(zip(_chunks(rows, size), _chunks(partners, size), strict=True))


def _chunks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
