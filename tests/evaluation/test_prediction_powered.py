from itertools import pairwise

import numpy as np
import pytest
from scipy.special import expit

from infodemic.detect.evaluation.intervals import Share, change_p_value, powered_share, share_estimate

POSTS, SAMPLES = 5000, 1000


def shares(prevalence, separation, n, missed=0.0, seed=0):
    """Scores are miscalibrated, and take a share of the misinformation for reliable posts."""
    rng, truth = np.random.default_rng(seed), (np.arange(POSTS) < prevalence * POSTS).astype(float)
    scores = expit(2 * (separation * (truth * (rng.random(POSTS) >= missed) - 0.5) + rng.normal(size=POSTS)) - 1)
    samples = (rng.choice(POSTS, n, replace=False) for _ in range(SAMPLES))
    return [powered_share(truth[rows], scores[rows], scores.mean()) for rows in samples]


def test_worked_on_paper():
    labels, scores = np.array([0, 0, 1, 1] * 5), np.array([0.1, 0.3, 0.7, 0.9] * 5)
    share = powered_share(labels, scores, 0.4)  # the slope is 3 / 2, and the squared residuals add up to 1 / 2
    assert share.value == pytest.approx(0.5 + 1.5 * (0.4 - 0.5))
    assert share.worth == pytest.approx(0.35 * 0.65 / ((0.5 + 1) / 18 * (1 / 20 + 0.1**2 / 2)))
    assert powered_share(labels, np.full(20, np.nan), np.nan) == powered_share(labels, -scores, 0.4) == Share(0.5, 20)
    assert change_p_value(Share(0.4, 100), Share(0.6, 100)) == pytest.approx(0.004678, abs=1e-6)  # z is 2√2


@pytest.mark.parametrize("n", [30, 100, 500])
@pytest.mark.parametrize("prevalence", [0.05, 0.2, 0.5])
@pytest.mark.parametrize(("separation", "missed"), [(0, 0), (1.5, 0), (6, 0.15)])
def test_the_interval_holds_and_an_unchanged_share_is_seldom_called_a_change(separation, missed, prevalence, n):
    found = shares(prevalence, separation, n, missed)
    assert np.mean([one.low <= prevalence <= one.high for one in map(Share.estimate, found)]) >= 0.93
    assert np.mean([change_p_value(*days) < 0.05 for days in pairwise(found)]) <= 0.07


def test_good_scores_narrow_the_interval_and_show_a_change():
    before, after, plain = shares(0.2, 3, 100), shares(0.35, 3, 100, seed=1), share_estimate(20, 100)
    assert np.mean([one.high - one.low for one in map(Share.estimate, before)]) < 0.65 * (plain.high - plain.low)
    assert np.mean([change_p_value(*days) < 0.05 for days in zip(before, after, strict=True)]) > 0.9


def test_an_early_share_stays_near_its_own_sample():
    labels, scores = np.array([1, 1, *[0] * 13]), np.array([0.9, 0.8, *[0.1] * 13])
    assert powered_share(labels, scores, mean_score=0.4).value == 2 / 15
    assert 2 / 15 < powered_share(labels, scores, mean_score=0.22).value < 0.17
