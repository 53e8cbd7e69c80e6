import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from infodemic.claims.trends import _fisher, changes


def trends(pairs, total_before=1000, total_now=1000):
    return [change.trend for change in changes(*np.array(pairs).T, total_before, total_now)]


@given(st.integers(0, 40), st.integers(0, 40), st.integers(40, 5000), st.integers(40, 5000))
def test_the_p_value_is_the_hypergeometric_tail(before, now, total_before, total_now):
    law = hypergeom(total_before + total_now, before + now, total_now)
    expected = min(1, 2 * law.cdf(now), 2 * law.sf(now - 1))
    assert _fisher(before, now, total_before, total_now)[0] == pytest.approx(expected, rel=1e-6)


def test_each_word_is_used_only_past_chance():
    pairs = [(0, 30), (10, 60), (50, 5), (10, 14), (0, 3)]
    assert trends(pairs) == ["new", "growing", "fading", "steady", ""]


def test_a_larger_file_is_not_growth():
    assert trends([(10, 100), (0, 8)], total_now=10_000) == ["", ""]


def test_a_word_is_used_only_if_the_posts_and_the_share_agree():
    assert trends([(326, 418), (326, 100)], 1000, 3000) == ["", "fading"]
    assert trends([(100, 90), (100, 150)], 3000, 1000) == ["", "growing"]


def test_a_claim_that_would_have_had_posts_and_has_none_is_gone():
    assert trends([(12, 0), (4, 0)]) == ["gone", ""] and trends([(12, 0)], total_now=20) == [""]
    assert [one.is_missed for one in changes(np.array([12, 4, 2]), np.zeros(3), 1000, 1000)] == [True, True, False]


def test_a_claim_that_may_have_changed_is_not_called_steady():
    assert trends([(0, 3), (2, 2), (20, 3)], 1500, 500) == ["", "", ""]


def test_a_slight_change_in_a_huge_claim_is_not_growth():
    assert trends([(4000, 4600)], 20_000, 20_000) == ["steady"]


def test_two_draws_of_one_stream_rarely_show_any_change():
    rng, rates = np.random.default_rng(0), 60 / np.arange(1, 61)
    days = [trends(rng.poisson(np.outer(rates, [1, 2])), 2000, 4000) for _ in range(100)]
    assert sum(not {"steady", ""} >= set(day) for day in days) <= 5
