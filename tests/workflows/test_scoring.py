"""What `score` gives back in Python."""

import pandas as pd
import polars as pl
import pytest
from planted import topic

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
