"""Files add posts, and a post that is already there is not counted again."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from desks import add_run
from hypothesis import given, settings
from hypothesis import strategies as st
from planted import topic, write_csv

import infodemic
from infodemic.records.posts import Posts


def posts_of(rows, **columns):
    """Each row is a text, an id, an author and a time."""
    texts, ids, authors, dates = zip(*rows, strict=True)
    return Posts.of(texts, ids=ids, authors=authors, dates=dates, **columns)


def days_in(folder):
    return dict(infodemic.open(folder).days().select("date", "posts").rows())


@settings(max_examples=15)
@given(st.data(), st.sampled_from(["ids", "authors", "authors, and rows numbered afresh"]))
def test_any_way_of_cutting_a_stream_into_files_gives_the_same_days(tmp_path_factory, data, known_by):
    times = data.draw(st.lists(st.integers(0, 4 * 86_400), min_size=1, max_size=25, unique=True))
    dates = np.datetime64("2024-03-01T00:00:01") + np.array(times)
    texts = data.draw(st.lists(st.sampled_from(["a b", "c d", "RT @x: a b"]), min_size=len(times), max_size=len(times)))
    rows = st.lists(st.integers(0, len(times) - 1), min_size=1, unique=True)
    parts = data.draw(st.lists(rows, min_size=1, max_size=3))

    def file(part):
        ids = {"ids": map(str, part), "authors": [""] * len(part)}.get(known_by, (f"{part}{n}" for n in part))
        authors = ["" if known_by == "ids" else f"u{row % 2}" for row in part]
        return posts_of(zip([texts[row] for row in part], ids, authors, dates[part], strict=True))

    expected = Counter(str(dates[row])[:10] for row in {row for part in parts for row in part})
    together, in_turn = tmp_path_factory.mktemp("together"), tmp_path_factory.mktemp("in-turn")
    add_run(together, *map(file, parts))
    for part in parts:
        add_run(in_turn, file(part))
    assert days_in(together) == days_in(in_turn) == expected


def test_a_post_that_is_given_again_has_its_reach_updated_and_keeps_what_it_had(tmp_path):
    first = posts_of([("a b", "1", "ann", "2024-03-01T09:00"), ("c d", "2", "bob", "2024-03-01T10:00")], reach=[5, 7])
    add_run(tmp_path, first)
    add_run(tmp_path, ["a b", "c d", "a b"], ids=["1", "2", "1"], reach=[40, np.nan, 50], images=[("x.png",), (), ()])
    posts = infodemic.open(tmp_path).posts().select("id", "author", "reach", "images", "day")
    assert posts.rows() == [("1", "ann", 50, ["x.png"], "2024-03-01"), ("2", "bob", 7, [], "2024-03-01")]
    assert infodemic.open(tmp_path).imports().select("rows", "added").rows() == [(2, 2), (3, 0)]


def test_overlapping_exports_that_number_their_rows_are_matched_by_time(tmp_path):
    for start in (0, 3):
        rows = range(start, start + 5)
        add_run(
            tmp_path, [f"post {i}" for i in rows], ids=list("01234"), dates=[f"2024-03-01T09:0{i}:07" for i in rows]
        )
    assert days_in(tmp_path) == {"2024-03-01": 8}


def test_copies_are_different_posts(tmp_path):
    add_run(tmp_path, ["viral"] * 3, dates=["2024-03-01"] * 3)
    add_run(tmp_path, ["viral"] * 4 + ["other"], dates=["2024-03-01"] * 5)
    assert days_in(tmp_path) == {"2024-03-01": 5}
    for day in ("02", "03"):  # each day's export numbers its rows from 0
        add_run(tmp_path, ["viral"] * 2, ids=["0", "1"], dates=[f"2024-03-{day}T08:00"] * 2)
    assert days_in(tmp_path) == {"2024-03-01": 5, "2024-03-02": 2, "2024-03-03": 2}


def test_a_file_with_no_dates_is_a_day_of_its_own_however_often_it_is_given(tmp_path):
    for texts in (["a", "a", "b"], ["b", "a", "a"], ["a", "c"], ["a", "a", "b"]):
        add_run(tmp_path, texts)
    assert infodemic.open(tmp_path).days()["posts"].to_list() == [3, 2]


def test_a_row_with_no_date_or_a_future_one_is_on_its_neighbours_day(tmp_path):
    add_run(tmp_path, list("abcde"), dates=["NaT", "2024-03-01", "2099-01-01", "2024-03-02", "NaT"])
    assert days_in(tmp_path) == {"2024-03-01": 3, "2024-03-02": 2}


def test_reading_a_files_dates_again_moves_its_posts(tmp_path, encoder):
    file = tmp_path / "posts.csv"
    file.write_text("id,text,date\n1,hoax n1,03/04/2024\n2,report n2,03/04/2024\n")
    for order in ("month-first", "day-first"):
        infodemic.adapt(file, out=tmp_path / "run", encoder=encoder, date_order=order)
    assert days_in(tmp_path / "run") == {"2024-04-03": 2}


@pytest.mark.parametrize(("dates", "measured"), [(["01"], [True]), (["01", "02"], [False, False])])
def test_a_sample_gives_a_day_its_share_only_if_it_was_drawn_from_that_day(tmp_path, encoder, dates, measured):
    from planted import texts, topic

    posts = topic("new", 60)
    target = {"text": texts(posts), "date": [f"2024-03-{dates[i % len(dates)]} 09:{i:02}" for i in range(60)]}
    infodemic.adapt(target, labels=posts[:30], labels_random=True, out=tmp_path, encoder=encoder)
    run = infodemic.run_summary(tmp_path)
    assert run["share"] == run["samples"][0]["share"] and [bool(day["share"]) for day in run["days"]] == measured

    later = {"text": texts(topic("new", 60, seed=3)), "date": ["2024-03-01 20:00"] * 60}
    infodemic.adapt(later, out=tmp_path, encoder=encoder)
    run = infodemic.run_summary(tmp_path)
    assert (run["share"], run["days"][0]["share"], run["days"][0]["posts"]) == (None, None, 60 + 60 // len(dates))


def test_an_account_that_two_files_spell_differently_is_one(tmp_path):
    add_run(tmp_path, posts_of([("a b", "", "Ann", "2024-03-01T10:00:01")]))
    again, new = ("a b", "", "@ann", "2024-03-01T10:00:01"), ("c d", "", "@ann", "2024-03-02T10:00:01")
    add_run(tmp_path, posts_of([again, new]))
    assert infodemic.open(tmp_path).accounts().select("author", "posts").rows() == [("Ann", 2)]


@pytest.fixture
def misread(tmp_path, encoder):
    """A file of 40 posts, first read from the wrong column. It returns a function that runs it with the right one."""

    def run(dated=True):
        columns = [[text for text, _ in topic(name, 40, seed=1)] for name in ("old", "new")]
        rows = zip(range(40), *columns, ["2024-03-01 10:00" if dated else ""] * 40, strict=True)
        file = write_csv(tmp_path / "posts.csv", list(rows), ["id", "bio", "said", "date"])
        adapt = partial(infodemic.adapt, out=tmp_path / "run", encoder=encoder)
        adapt(file, text_column="bio")
        return adapt, partial(adapt, file, text_column="said"), *columns

    return run


@pytest.mark.parametrize("dated", [True, False])
def test_a_file_that_is_read_from_another_column_replaces_its_posts(misread, tmp_path, dated):
    _, correct, wrong, right = misread(dated)
    correct()
    workspace = infodemic.open(tmp_path / "run")
    assert sorted(workspace.posts()["text"]) == sorted(right)
    assert workspace.days()["posts"].to_list() == [40]
    assert not set(workspace.claims()["claim"]) & set(wrong) and all(workspace.claims()["posts"])
    correct(labels={"id": range(10), "is_misinfo": [1, 0] * 5})
    assert sorted(workspace.labels()["text"]) == sorted(right[:10])


def test_a_misread_post_that_another_file_gave_stays(misread, tmp_path):
    adapt, correct, wrong, right = misread()
    adapt({"id": range(30), "text": wrong[:30], "date": ["2024-03-01 10:00"] * 30})
    correct()
    assert sorted(infodemic.open(tmp_path / "run").posts()["text"]) == sorted(wrong[:30] + right)


def test_posts_that_people_have_worked_on_outlast_another_reading(misread, tmp_path):
    _, correct, wrong, right = misread()
    workspace = infodemic.open(tmp_path / "run")
    workspace.label(wrong[:1], "reliable")
    correct()
    assert sorted(workspace.posts()["text"]) == sorted(wrong + right)
    assert "still count" in str(workspace.summary()["warnings"])
