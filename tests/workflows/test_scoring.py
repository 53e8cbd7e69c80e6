"""What `score` gives back in Python."""

from itertools import islice

import numpy as np
import pandas as pd
import polars as pl
import pytest
from planted import texts, topic, truth, write_csv

import infodemic
from infodemic.detect.detector import Scored
from infodemic.records.posts import Posts
from infodemic.sources.streams import PostStream
from infodemic.text.repeats import post_key
from infodemic.workflows.streaming import InThisProcess, reading_list, score_stream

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


def test_a_reading_list_has_one_row_for_each_different_unlabelled_post():
    scores, keys = np.array([0.7, 0.9, 0.8, np.nan, 0.95, 0.1]), list("aabcde")
    assert np.flatnonzero(reading_list(scores, keys, 2, {"d"})).tolist() == [1, 2]
    assert np.flatnonzero(reading_list(scores, keys, 10)).tolist() == [1, 2, 4, 5]


def test_a_budget_is_not_spent_on_copies_or_on_posts_that_the_detector_has_labels_for(detector):
    labelled = next(text for text, label in POSTS if label == "fake")
    posts = [f"RT @someone: {labelled}!"] + ["poison hoax glow"] * 600 + ["RT @a: Poison hoax glow", "repair notice"]
    scored = infodemic.score(detector, pl.DataFrame({"text": posts}), budget=3)
    assert sorted(map(post_key, scored.filter(misinfo_flag=1)["text"])) == sorted(map(post_key, posts[-2:]))


def test_evaluate_leaves_out_what_the_detector_learned_from_or_cannot_read(detector, cli, tmp_path):
    new = [post for post in topic("new", 30, seed=1) if post not in POSTS]
    copies = [(f"RT @someone: {text.upper()}! https://example.org", label) for text, label in POSTS[:5]]
    given = [*POSTS, *copies, *new, ("自来水今天早上变蓝了", "fake")]
    result = infodemic.evaluate(detector, given)
    assert (result.posts, result.seen_in_training, result.unread_rows) == (len(new), 45, 1)
    assert result.metrics == infodemic.evaluate(detector, new).metrics
    detector.save(tmp_path / "svm")
    assert "learned from: 45 rows" in cli("evaluate", tmp_path / "svm", write_csv(tmp_path / "a.csv", given))[1]
    with pytest.raises(infodemic.InputError, match=r"nothing is left.*learned from 40"):
        infodemic.evaluate(detector, POSTS)


def test_a_late_reason_scores_no_post_twice_and_loses_none_that_a_worker_has_begun(tmp_path):
    posts, asked = [f"post {number}" for number in range(12)], []

    class Ahead:
        threshold, seen = 0.5, np.zeros(0)

        def score_chunks(self, chunks, advance):
            while begun := list(islice(chunks, 3)):
                for some in begun:
                    asked.extend(some)
                    numbers = np.array([int(text.split()[1]) for text in some])
                    yield Scored(
                        np.where(numbers == 3, np.nan, numbers / 20), ["why" * (n == 3) for n in numbers.tolist()]
                    )

    parts = [Posts.of(posts[start : start + 2]) for start in range(0, 12, 2)]
    score_stream(Ahead(), PostStream(parts[0].table, 12, ".csv", lambda: iter(parts)), out := tmp_path / "out.csv")
    written = pl.read_csv(out)
    assert asked == posts == written["text"].to_list() and written["misinfo_unread"][3] == "why"
    assert written["misinfo_score"].to_list() == [None if n == 3 else n / 20 for n in range(12)]


def test_a_copy_in_a_later_chunk_is_not_encoded_again_while_it_is_recent(finished_run, monkeypatch):
    monkeypatch.setattr("infodemic.detect.recent._MOST_POSTS", 3)
    detector, asked = infodemic.load(finished_run), []
    chunks = [["hoax n1 http://a.example", "n2", ""], ["hoax n1 http://b.example", "n3"], ["n4"], ["n3", "n2"]]
    expected, real = [detector.score_texts(some) for some in chunks], type(detector.model).margins
    monkeypatch.setattr(type(detector.model), "margins", lambda self, some: asked.extend(some) or real(self, some))
    for scored, scores in zip(InThisProcess(detector).score_chunks(chunks, lambda _: None), expected, strict=True):
        assert scored.scores == pytest.approx(scores, abs=1e-4, nan_ok=True)
    assert asked == ["hoax n1 url", "n2", "n3", "n4", "n2"]
