import numpy as np
import pytest

from infodemic.records.posts import Posts
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader


def test_what_is_not_given_is_filled():
    posts = Posts.of(["a"], reach=[3])
    assert (posts.ids, posts.authors, posts.shared_links, posts.images, posts.labels) == ([""], [""], [()], [()], None)
    assert np.isnat(posts.dates).tolist() == [True] and posts.reach.dtype == float
    with pytest.raises(ValueError, match="ids has 2 entries for 1"):
        Posts.of(["a"], ids=["1", "2"])


def test_rows_are_joined_and_taken_in_every_column():
    first = Posts.of("ab", origin="in/a.csv", reach=[1, 2], reach_unit="views", labels=[1, 0], images=[("x.png",), ()])
    second = Posts.of("c", origin="b.csv", reach=[5], reach_unit="likes", dates=["2024-03-25"], authors=["Ann"])
    posts = Posts.joined([first, second]).take(np.array([2, 0]))
    assert (posts.origin, posts.texts, list(posts.table.rows())) == ("a.csv, b.csv", ["c", "a"], [("c",), ("a",)])
    assert (posts.authors, posts.images, posts.labels, posts.hints) == (["Ann", ""], [(), ("x.png",)], [None, 1], None)
    assert posts.dates.astype(str).tolist() == ["2024-03-25T00:00:00", "NaT"]
    assert posts.reach_unit == "views" and np.array_equal(posts.reach, [np.nan, 1], equal_nan=True)
    assert len(posts.take([])) == 0


def test_a_file_gives_its_path(tmp_path):
    (tmp_path / "a.txt").write_text("a post")
    reader = Reader(ReadOptions())
    assert (reader.read(tmp_path / "a.txt", "target").path, reader.read(["a"], "target").path) == (
        tmp_path / "a.txt",
        None,
    )
