import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from infodemic.detect.evaluation.intervals import balanced_accuracy_estimate, share_estimate
from infodemic.detect.evaluation.metrics import all_metrics, calibration_error
from infodemic.detect.evaluation.summary import summarise


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 10)), max_size=30))
def test_agrees_with_scikit_learn(rows):
    labels, tenths = np.array([(0, 9), (1, 2), *rows]).T
    scores, flags = tenths / 10, (tenths >= 5).astype(int)
    precision, recall, f1, _ = reference.precision_recall_fscore_support(labels, flags)
    expected = {
        "balanced_accuracy": reference.balanced_accuracy_score(labels, flags),
        "accuracy": reference.accuracy_score(labels, flags),
        "macro_f1": f1.mean(),
        "auroc": reference.roc_auc_score(labels, scores),
        "average_precision": reference.average_precision_score(labels, scores),
    }
    for k, name in enumerate(["reliable", "misinfo"]):
        expected |= {f"{name}_precision": precision[k], f"{name}_recall": recall[k], f"{name}_f1": f1[k]}
    found = all_metrics(labels, scores, flags)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_calibration_error_worked_on_paper():
    assert calibration_error(np.array([0, 1, 1, 1]), np.array([0.25, 0.25, 0.95, 1])) == pytest.approx(0.55 / 4)


def test_the_bootstrap_has_the_textbook_width_beside_a_constant_answer():
    labels = np.repeat([0, 1], [300, 100])
    result = summarise(labels, np.where(np.arange(400) % 5, labels, 1 - labels).astype(float), 0.5, 0, 0)
    accuracy = result.metrics["accuracy"]
    assert (accuracy.value, accuracy.constant, result.metrics["balanced_accuracy"].constant) == (0.8, 0.75, 0.5)
    assert accuracy.high - accuracy.low == pytest.approx(2 * 1.96 * (0.8 * 0.2 / 400) ** 0.5, rel=0.12)
    assert result.confusion == {"true_negative": 240, "false_positive": 60, "false_negative": 20, "true_positive": 80}


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 10), st.integers(0, 3)), max_size=30))
def test_a_row_for_several_posts_counts_as_they_do(rows):
    labels, tenths, posts = np.array([(0, 9, 1), (1, 2, 1), *rows]).T
    columns = labels, tenths / 10, (tenths >= 5).astype(int)
    repeated = all_metrics(*(np.repeat(column, posts) for column in columns))
    assert all_metrics(*columns, posts) == pytest.approx(repeated, nan_ok=True)


def test_strata_give_the_intervals_of_resampled_rows(monkeypatch):
    monkeypatch.setattr("infodemic.detect.evaluation.summary._LEVELS", 50)
    rng = np.random.default_rng(0)
    labels = (rng.random(3000) < 0.05).astype(int)
    scores = 1 / (1 + np.exp(1 - 2 * labels - rng.standard_normal(3000)))
    rows = (rng.integers(3000, size=3000) for _ in range(500))
    plain = [all_metrics(labels[own], scores[own], (scores[own] >= 0.5).astype(int)) for own in rows]
    for name, metric in summarise(labels, scores, 0.5, 0, 0).metrics.items():
        low, high = np.percentile([draw[name] for draw in plain], [2.5, 97.5])
        assert (metric.low, metric.high) == pytest.approx((low, high), abs=0.15 * (high - low)), name


def test_one_class_leaves_metrics_undefined_and_the_json_valid():
    result = summarise(np.zeros(3, dtype=int), np.array([0.1, 0.2, 0.9]), 0.5, 0, 0)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["metrics"]["auroc"]["value"] is None


def test_small_sample_intervals_cover_the_truth():
    rng, labels = np.random.default_rng(0), np.repeat([0, 1], [90, 10])
    shares = [share_estimate(hits, 100) for hits in rng.binomial(100, 0.1, 300)]
    accuracies = [
        balanced_accuracy_estimate(labels, labels ^ (rng.random(100) < 0.1), np.arange(100)) for _ in range(100)
    ]
    assert np.mean([e.low <= 0.1 <= e.high for e in shares]) > 0.92
    assert np.mean([e.low <= 0.9 <= e.high for e in accuracies]) > 0.92


def test_copies_of_one_post_do_not_narrow_the_interval():
    labels = np.repeat([0, 1], 50)
    different, copies = (
        balanced_accuracy_estimate(labels, labels, posts) for posts in (np.arange(100), np.arange(100) // 10)
    )
    assert copies.low < 0.75 < 0.9 < different.low and copies.high == different.high == 1
