"""What `score` gives back in Python."""

import pandas as pd
import polars as pl
import pytest
from planted import texts, topic, truth

import infodemic

POSTS = topic("new", 40)
COLUMNS = {"text": ["poison hoax", None, "repair notice"], "misinfo_score": [7, 8, 9]}
NAMES = ["text", "misinfo_score_previous", "misinfo_score", "misinfo_flag"]


@pytest.fixture(scope="module")
def detector():
    return infodemic.train(POSTS, method="svm")


def test_a_polars_frame_comes_back_as_a_file_would(detector, tmp_path):
    scored = infodemic.score(detector, pl.DataFrame(COLUMNS), tmp_path / "scored.parquet")
    assert scored.equals(pl.read_parquet(tmp_path / "scored.parquet"))
    assert scored.columns == NAMES and scored["misinfo_flag"].to_list() == [1, None, 0]


def test_a_pandas_frame_keeps_its_index_and_is_not_changed(detector):
    frame = pd.DataFrame(COLUMNS, index=[5, 5, 2])
    scored = infodemic.score(detector, frame, budget=2)
    assert list(scored) == NAMES and list(scored.index) == [5, 5, 2] and list(frame) == list(COLUMNS)
    assert scored["misinfo_flag"].tolist() == [1, pd.NA, 1]
    assert scored["misinfo_score"].tolist() == pytest.approx(detector.predict_proba(frame), abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("empty", [[], pd.Series([], dtype=str), pl.Series([], dtype=pl.String)])
def test_no_posts_give_no_scores(detector, empty):
    assert infodemic.score(detector, empty).shape == detector.predict_proba(empty).shape == (0,)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_an_empty_frame_still_gains_the_columns(detector, kind):
    assert infodemic.score(detector, kind(COLUMNS).head(0)).shape == (0, 4)


def test_pairs_with_1_and_0_mean_misinformation_and_reliable(detector):
    numbered = infodemic.train(list(zip(texts(POSTS), truth(POSTS), strict=True)), method="svm")
    assert numbered.card == detector.card
