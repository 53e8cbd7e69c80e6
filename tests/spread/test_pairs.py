"""Counting pairs, against plain loops."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infodemic.coordination import shares as shares_module
from infodemic.coordination.pairs import pairs_of
from infodemic.coordination.things import shares_of_objects
from infodemic.errors import InputError

START = 1_700_000_000


def shares_from(rows):
    authors, objects, seconds = zip(*rows, strict=True)
    return shares_of_objects(authors, (START + np.array(seconds)).astype("datetime64[s]"), objects)


def found(rows, window, least, **limits):
    pairs = pairs_of(shares := shares_from(rows), window, least, **limits)
    names = np.array(shares.names)
    assert len(set(zip(pairs.first, pairs.second, strict=True))) == len(pairs)
    return dict(zip(zip(names[pairs.first], names[pairs.second], strict=True), pairs.shares, strict=True))


def by_plain_loop(rows, window, least):
    met = {}
    for (a, one, early), (b, other, late) in product(rows, rows):
        if a and a < b and one and one == other and abs(early - late) <= window:
            met.setdefault((a, b), set()).add(one)
    return {pair: len(objects) for pair, objects in met.items() if len(objects) >= least}


ROW = st.tuples(st.sampled_from(["", *"abcde"]), st.sampled_from(["", *"wxyz"]), st.integers(0, 30))


@settings(max_examples=200)
@given(st.lists(ROW, min_size=1, max_size=60), st.integers(0, 20), st.integers(1, 4))
def test_the_pairs_are_those_of_a_plain_loop(rows, window, least):
    assert found(rows, window, least) == by_plain_loop(rows, window, least)


@pytest.mark.parametrize("least", [1, 2, 3])
def test_also_in_crowds_and_in_batches(least, monkeypatch):
    monkeypatch.setattr(shares_module, "_BATCH", 200)
    rng = np.random.default_rng(least)
    rows = [(f"u{rng.integers(150)}", f"o{int(60 * rng.random() ** 5)}", rng.integers(40)) for _ in range(600)]
    assert found(rows, 15, least) == by_plain_loop(rows, 15, least) != {}


def test_a_huge_crowd_is_searched_and_not_listed():
    crowd = [(f"u{i}", "popular", i % 60) for i in range(30_000)]
    couples = [(f"u{i}", f"own{i // 2}", 0) for i in range(30_000)]
    expected = {tuple(sorted([f"u{i}", f"u{i + 1}"])): 2 for i in range(0, 30_000, 2)}
    assert found(crowd + couples, 60, 2) == expected
    with pytest.raises(InputError, match="comparisons to list the pairs"):
        found(crowd, 60, 1)


def test_an_account_that_repeats_itself_is_no_crowd():
    assert found([("a", "x", i % 50) for i in range(30_000)] + [("b", "x", 109)], 60, 1) == {("a", "b"): 1}


def test_too_many_pairs_are_refused():
    rows = [(name, "x", 0) for name in "abcde"]
    assert list(found(rows, 0, 1, most=10)) == list(combinations("abcde", 2))
    with pytest.raises(InputError, match="more than 9 pairs"):
        found(rows, 0, 1, most=9)
