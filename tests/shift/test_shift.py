import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from infodemic.detect.shift.calibration import Calibration, calibrate, calibrate_for_cut
from infodemic.detect.shift.correction import confident, em_prevalence, fit_corrections, select_pseudo_labels
from infodemic.detect.shift.thresholds import balanced_threshold, is_like_a_draw, top_share_threshold


def shifted(prevalence, n=20_000):
    """Labels, and margins that are the true log-odds where the classes are equally common."""
    rng = np.random.default_rng(0)
    labels = (rng.random(n) < prevalence).astype(int)
    return labels, 2 * rng.normal(2 * labels - 1)


@pytest.mark.parametrize("prevalence", [0.15, 0.7])
def test_a_planted_shift_is_recovered_with_labels_and_without(prevalence):
    labels, margins = shifted(prevalence)
    corrected = fit_corrections(3 * margins, labels)[0](3 * margins)  # three times too confident, too
    assert np.abs(corrected - expit(margins + logit(prevalence))).max() < 0.03
    assert em_prevalence(expit(margins), 0.5) == pytest.approx(prevalence, abs=0.015)


def test_the_bias_can_be_left_out():
    labels, margins = shifted(0.1)
    assert [correction.intercept == 0 for correction in fit_corrections(margins, labels)] == [False, True]


def test_no_correction_reverses_the_ranking():
    labels, margins = shifted(0.3)
    assert all(correction.slope > 0 for correction in fit_corrections(-margins, labels))


def test_em_is_bounded():
    assert (em_prevalence(np.full(9, 0.3), 0.5), em_prevalence(np.full(9, 0.7), 0.5)) == (0.1, 0.9)


def test_pseudo_labels_fall_back_in_order():
    good, one_sided = np.array([0.1, 0.45, 0.55, 0.9]), np.array([0.1, 0.2, 0.3, 0.35])
    assert confident(good, 0.6).rows.tolist() == [0, 3]
    assert select_pseudo_labels([one_sided, good], 0.5, 0.6).labels.tolist() == [0, 1]
    last_resort = select_pseudo_labels([np.linspace(0, 0.3, 100)], 0.2, 0.6)
    assert last_resort.rows.tolist() == [*range(40), *range(90, 100)] and last_resort.labels.sum() == 10


def test_a_handful_of_confident_posts_is_not_enough():
    kept = select_pseudo_labels([np.array([0.1, *np.linspace(0.4, 0.6, 98), 0.9])], 0.5, 0.8)
    assert kept.by_rank and len(kept.rows) == 50


def test_calibration_is_finite_and_keeps_the_ranking():
    margins = np.array([-2.0, -1, 1, 2])
    assert 0 < calibrate(margins, np.array([0, 0, 1, 1])).slope < 3
    assert calibrate(margins, np.array([1, 1, 0, 0])).slope > 0


def test_a_model_with_no_skill_is_cut_in_the_middle():
    margins, labels = np.linspace(0.3, -0.3, 100), (np.arange(100) >= 85).astype(int)
    assert (calibrate_for_cut(margins, labels)(margins) >= 0.15).sum() == 50


@given(st.lists(st.floats(-30, 30), min_size=1, max_size=20), st.floats(0.01, 0.99))
def test_matching_a_prevalence(margins, prevalence):
    margins = np.array(margins)
    assert Calibration(1.5).matched(margins, prevalence)(margins).mean() == pytest.approx(prevalence, abs=1e-6)


def test_the_balanced_threshold_ignores_prevalence():
    labels, margins = shifted(0.05)
    assert balanced_threshold(margins, labels) == pytest.approx(0, abs=0.1)


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=100), st.floats(0.05, 0.9))
def test_the_top_share_is_as_large_as_it_may_be(values, share):
    margins = np.array(values, dtype=float)
    passed, allowed = margins >= top_share_threshold(margins, share), share * len(values) + 1e-6
    assert passed.sum() <= allowed or set(margins[passed]) == {margins.max()}
    assert passed.all() or (margins >= margins[~passed].max()).sum() > allowed - 2e-6


@pytest.mark.parametrize("seed", range(5))
def test_a_draw_is_told_from_the_top_of_a_queue_and_from_whole_claims(seed):
    rng = np.random.default_rng(seed)
    claims, labels = np.arange(2000) // 10, (rng.random(2000) < 0.1).astype(int)
    scores, vectors = (
        2 * labels + rng.normal(size=2000),
        rng.normal(size=(200, 30))[claims] + rng.normal(size=(2000, 30)),
    )
    shuffled = rng.permutation(2000)
    balanced = np.concatenate([shuffled[labels[shuffled] == k][:50] for k in (0, 1)])
    for rows, expected in (
        (shuffled[:100], True),
        (balanced, True),
        (np.arange(2000), True),
        (np.argsort(-scores)[:100], False),
        (np.flatnonzero(claims < 8), False),
    ):
        assert is_like_a_draw(labels[rows], scores[rows], vectors[rows], scores, vectors) == expected
