import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from planted import texts, topic, truth
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import infodemic
from infodemic import InputError, MisinfoClassifier
from infodemic.records.arrays import as_sources

POSTS, TEST = topic("new", 80), topic("new", 60, seed=1)
X, Y = texts(POSTS), truth(POSTS)
FEW = [*Y[:20], *[None] * 30, *[np.nan] * 30]


@pytest.fixture(scope="module")
def fitted(encoder):
    return MisinfoClassifier(encoder=encoder).fit(X, FEW)


def auroc(model):
    return roc_auc_score(truth(TEST), model.decision_function(texts(TEST)))


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_estimator_repr",
        "check_no_attributes_set_in_init",
        "check_estimators_unfitted",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_mixin_order",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
    ],
)
def test_it_passes_the_checks_of_scikit_learn_that_fit_no_numbers(check):
    getattr(estimator_checks, check)("MisinfoClassifier", MisinfoClassifier())


def test_it_gives_what_adapt_and_train_give(fitted, encoder):
    adapted = infodemic.adapt(X, labels=POSTS[:20], encoder=encoder)
    assert fitted.predict_proba(texts(TEST))[:, 1] == pytest.approx(adapted.predict_proba(texts(TEST)))
    assert fitted.detector_.card == adapted.card and auroc(fitted) > 0.95
    assert MisinfoClassifier(encoder=encoder).fit(X, Y).detector_.card == infodemic.train(POSTS, encoder=encoder).card


def test_its_three_answers_agree_and_rows_without_text_are_not_flagged(fitted):
    posts = [*X, "", " ", None, np.nan]
    chances, flags, margins = fitted.predict_proba(posts), fitted.predict(posts), fitted.decision_function(posts)
    assert is_classifier(fitted) and fitted.classes_.tolist() == [0, 1]
    assert chances.shape == (84, 2) and chances.sum(1) == pytest.approx(1) and np.isfinite(margins).all()
    assert (flags == (margins > 0)).all() and not flags[-4:].any()
    assert (np.diff(chances[margins.argsort(), 1]) >= 0).all()
    assert fitted.predict_proba(pd.Series([], dtype=str)).shape == (0, 2)


@pytest.mark.parametrize("kind", [np.array, iter, pl.Series, pl.DataFrame, pd.DataFrame, pd.Series])
def test_any_column_of_text_will_do(fitted, kind):
    assert fitted.decision_function(kind(X[:5])) == pytest.approx(fitted.decision_function(X[:5]))


@pytest.mark.parametrize(
    "labels", [pd.Series(FEW, dtype="Int64"), pd.Series(FEW, dtype="Int64") == 1, pl.Series(FEW[:50] + [None] * 30)]
)
def test_missing_labels_of_any_kind_are_unlabelled(labels):
    model = MisinfoClassifier("svm").fit(X, labels)
    assert model.detector_.card.label_budget == 20
    assert model.score(X, labels) == model.score(X[:20], Y[:20])
    with pytest.raises(infodemic.InputError, match="expected a label to score against"):
        model.score(X[20:], labels[20:])


def test_it_pickles_and_a_clone_fits_to_the_same_result(fitted, tmp_path):
    copy, fresh = pickle.loads(pickle.dumps(fitted)), clone(fitted)
    with pytest.raises(NotFittedError):
        fresh.predict(X)
    assert fresh.fit(X, FEW) is fresh and fresh.get_params() == fitted.get_params()
    copy.detector_.save(tmp_path / "model")
    expected = fitted.predict_proba(X)[:, 1]
    assert fresh.predict_proba(X)[:, 1] == pytest.approx(expected)
    assert copy.predict_proba(X)[:, 1] == pytest.approx(expected)
    assert infodemic.score(tmp_path / "model", X) == pytest.approx(expected, abs=1e-5)


def test_it_works_in_a_pipeline_a_grid_search_and_cross_validation(encoder):
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame["post"]), MisinfoClassifier())
    grid = [
        {"misinfoclassifier__encoder": [encoder]},
        {"misinfoclassifier__method": ["svm"], "misinfoclassifier__method_settings": [{"cost": 0.1}]},
    ]
    search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc", error_score="raise")
    assert search.fit(pd.DataFrame({"post": X}), Y).cv_results_["mean_test_score"].min() > 0.95
    partly = np.where(np.arange(len(Y)) % 2, Y, np.nan)
    assert cross_val_score(MisinfoClassifier(encoder=encoder), X, partly, cv=KFold(2), error_score="raise").min() > 0.8


def test_each_shape_of_sources_means_the_same():
    pairs = [("hoax", 1), ("data", 0)]
    columns = (["hoax", "data"], [1, 0])
    for given in (pairs, [pairs], columns, [columns], [tuple(map(pd.Series, columns))]):
        assert [(source.texts, source.labels.tolist()) for source in as_sources(given)] == [columns]
    assert len(as_sources([pairs, columns])) == 2


@pytest.mark.parametrize("teacher", ["sources", "hints", "claims"])
def test_with_no_labels_it_follows_sources_hints_or_claims(encoder, teacher):
    def taught(labels):
        claims = {"debunked": np.array(X)[labels == 1], "confirmed": np.array(X)[labels == 0]}
        given = {"sources": {"sources": [(X, labels)]}, "hints": {"hints": 0.1 + 0.8 * labels}, "claims": claims}
        return auroc(MisinfoClassifier(encoder=encoder).fit(X, **given[teacher]))

    assert taught(Y) > taught(1 - Y) + 0.2


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ({}, {"X": "posts.csv"}, "X: expected a list"),
        ({}, {"X": np.eye(3)}, r"one column, but its shape is \(3, 3\)"),
        ({}, {"X": [1, 2]}, "as strings"),
        ({}, {"X": []}, "none of its 0 rows"),
        ({}, {"y": Y[:5]}, "each of the 80 posts, but found 5"),
        ({}, {"y": 2 * Y - 1}, r"None or NaN \(unlabelled\), but found '-1"),
        ({}, {"y": ["fake"] * 80}, r"found 'fake'\.$"),
        ({}, {"debunked": "One claim"}, "debunked: expected a list"),
        ({}, {"sources": [pd.DataFrame({"text": X, "label": Y})]}, "found a list of 'DataFrame'. For a data frame"),
        ({}, {"y": np.ones(80)}, "y: expected at least 1 labelled post of each class"),
        ({}, {"hints": 90 * Y}, "from 0 to 1"),
        ({}, {"sources": ["old.csv"]}, r"expected \(X, y\)"),
        ({}, {"sources": [(X, np.ones(80))]}, "both classes"),
        ({"method": "best"}, {}, "`method` is one of"),
        ({"prevalence": 20}, {}, "^`prevalence`: "),
        ({"method": "canmd"}, {}, "an older topic"),
        ({"method": "svm"}, {"y": Y, "hints": Y}, "cannot learn from hints"),
        ({"method": "svm"}, {"y": Y, "sources": (X, Y)}, "cannot learn from sources"),
        ({"method_settings": {"epochs": 1}}, {}, "`epochs` is not a setting of fast"),
        ({"method_settings": {"seed": 1}}, {}, "the parameter of that name"),
    ],
)
def test_a_mistake_is_named_in_pythons_terms(parameters, arguments, message):
    with pytest.raises(InputError, match=message):
        MisinfoClassifier(**parameters).fit(**{"X": X} | arguments)
