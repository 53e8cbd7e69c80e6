from functools import partial

import numpy as np
import pytest
from scipy import sparse

from infodemic.detect.evaluation.intervals import balanced_accuracy_estimate, missing_for_accuracy
from infodemic.detect.methods.fast import selection
from infodemic.detect.methods.fast.graph import Spreader, neighbour_graph, propagate
from infodemic.detect.methods.fast.prior import Prior
from infodemic.detect.methods.fast.ridge import fit_ridge, kernel
from infodemic.detect.methods.fast.space import Features, Linear, Space
from infodemic.detect.shift.thresholds import balanced_threshold
from infodemic.encoders.cache import EmbeddingCache

RNG = np.random.default_rng(0)
EMBEDDINGS = RNG.normal(3, 2, (60, 12)).astype(np.float32)
SPACE = Space.fit(EMBEDDINGS)
FEATURES = Features(SPACE(EMBEDDINGS), sparse.random(60, 9, 0.3, "csr", random_state=0))
LABELS = (np.arange(60) < 15).astype(int)


def test_scores_move_between_spaces_unchanged():
    weights = np.array([1.0, -2, 3, 0.5])
    score = SPACE.on_last_layer(weights, 4)
    raw, bias = SPACE.on_embeddings(score)
    assert score(FEATURES) == pytest.approx(EMBEDDINGS[:, 8:] @ weights + 4, abs=1e-4)
    assert EMBEDDINGS @ raw + bias == pytest.approx(score(FEATURES), abs=1e-4)


def test_ridge_agrees_with_the_dense_solution():
    nothing = Linear(np.zeros(12))
    gram, noise = kernel(FEATURES, FEATURES), np.where(LABELS, 0.5, 1.5)
    expected = gram @ np.linalg.solve(gram + np.diag(noise), 2.0 * LABELS - 1)
    assert fit_ridge(Prior(nothing, [nothing], [], []), FEATURES, LABELS)(FEATURES) == pytest.approx(expected, abs=1e-3)


def test_propagation_reaches_its_fixed_point():
    graph = neighbour_graph(FEATURES.dense)
    assert not graph.diagonal().any() and np.allclose(graph.sum(1), 1)
    expected = np.linalg.solve(np.eye(60) - 0.8 * graph.toarray(), 0.2 * LABELS)
    assert propagate(graph, LABELS, 0.8) == pytest.approx(expected, abs=1e-5)


def test_the_cache_keeps_the_neighbours_of_the_same_posts_alone(monkeypatch):
    monkeypatch.setattr("infodemic.detect.methods.fast.graph._BLOCK", 25)
    points, others = FEATURES.dense, FEATURES.dense[::-1]
    expected = [neighbour_graph(own).toarray() for own in (points, others)]
    assert np.array_equal([neighbour_graph(own, EmbeddingCache()).toarray() for own in (points, others)], expected)
    monkeypatch.setattr("infodemic.detect.methods.fast.graph.on_all_cores", lambda *_: pytest.fail("searched again"))
    assert np.array_equal(neighbour_graph(points, EmbeddingCache()).toarray(), expected[0])


def test_folds_partition_each_class_evenly():
    folds = selection.stratified_folds(LABELS, 0)
    assert (np.sum(folds, axis=0) == 1).all() and {LABELS[fold].sum() for fold in folds} == {1, 2}


@pytest.mark.parametrize(("mistakes", "winner"), [(1, "adapted"), (6, "labels alone")])
def test_a_baseline_takes_over_when_it_clearly_wins(mistakes, winner):
    def trial(flags):
        return selection.Trial(None, flags, flags, selection.balanced_accuracy(LABELS, flags))

    trials = {"adapted": trial(LABELS ^ (np.arange(60) < mistakes)), "labels alone": trial(LABELS)}
    assert selection.choose(trials, LABELS) == winner


@pytest.mark.parametrize(("budget", "prevalence"), [(30, 0.5), (100, 0.1), (500, 0.05)])
def test_the_interval_holds_the_detectors_accuracy_on_the_whole_topic(budget, prevalence):
    rng, nothing = np.random.default_rng(budget), Linear(np.zeros(12))
    truth = (rng.random(20_000) < prevalence).astype(int)
    points = (rng.normal(size=(len(truth), 12)) + np.outer(truth - prevalence, np.full(12, 0.5))) / 12**0.5
    topic = Features(points.astype(np.float32), sparse.csr_matrix((len(truth), 0)))
    learner, held = partial(fit_ridge, Prior(nothing, [nothing], [], [])), []
    while len(held) < 60:
        rows = rng.choice(len(truth), budget, replace=False)
        features, labels = topic.take(rows), truth[rows]
        if not missing_for_accuracy(labels):
            folds = selection.stratified_folds(labels, 0)
            trial = selection.cross_validate(learner, features, labels, folds, np.ones(len(labels), dtype=bool))
            flags = learner(features, labels)(topic) >= balanced_threshold(trial.margins, labels)
            estimate = balanced_accuracy_estimate(labels, trial.flags, np.arange(budget))
            held.append(estimate.low <= selection.balanced_accuracy(truth, flags) <= estimate.high)
    assert np.mean(held) >= 0.93


def test_no_language_ranks_above_another():
    languages = np.repeat(["a", "b"], 300)
    points = RNG.normal(size=(600, 12)) + 10 * np.outer(languages == "a", np.eye(12)[0])
    posts = Features(Space.fit(points)(points).astype(np.float32), sparse.csr_matrix((600, 0)))
    score = Linear(np.eye(12)[0] + np.eye(12)[1])
    gaps = [
        np.ptp(Spreader(posts, groups)(score, 0.7)(posts).reshape(2, -1).mean(1))
        for groups in (languages, np.zeros(600))
    ]
    assert gaps[0] < gaps[1] / 3
