"""Ids, dates, reach, links, authors and images, as files spell them."""

import logging
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infodemic import InputError
from infodemic.sources.dates import parse_dates
from infodemic.sources.options import ReadOptions
from infodemic.sources.reach import parse_counts
from infodemic.sources.reader import Reader


def target(columns, **options):
    rows = len(next(iter(columns.values())))
    return Reader(ReadOptions(**options)).read({"text": [f"post {i}" for i in range(rows)]} | columns, "target")


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25T14:30:00.000Z", "2024-03-25 16:30:00+02:00", "2024-03-25 10:30:00 EDT", "2024/03/25 14:30"),
        *("Mon Mar 25 14:30:00 +0000 2024", "Mon, 25 Mar 2024 14:30:00 GMT", "25-Mar-2024 02:30PM"),
        *("Mon Mar 25 2024 15:30:00 GMT+0100 (Central European Time)", "Mar 25, 2024 · 2:30 PM UTC"),
        *("25/03/2024 14:30", "3/25/24, 2:30\u202fPM", "25.03.24, 14:30:00", "25/3/24 2:30 p. m.", "20240325143000"),
        *("1711377000", "1711377000.0", "1711377000000", "1.711377E+12", "1711377000000000000", "45376.604166667"),
    ],
)
def test_spellings_of_one_instant(cell):
    assert parse_dates([cell], "auto")[0] == np.datetime64("2024-03-25T14:30:00")


@pytest.mark.parametrize("cell", ["", "10:30", "March", "2 days ago", "0", "17", "2024", "31/02/2024", "9" * 70])
def test_what_is_no_date(cell):
    assert np.isnat(parse_dates([cell], "auto")[0])


@given(
    st.datetimes(datetime(2000, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%d-%m-%Y, %H:%M:%S", "%d %B %Y %H:%M:%S"]),
)
def test_one_clear_date_settles_the_order_of_all(moment, form):
    cells = [one.strftime(form) for one in (moment, datetime(2024, 3, 25))]
    assert parse_dates(cells, "auto")[0].astype(int) == int(moment.replace(tzinfo=UTC).timestamp())


def test_an_unclear_order_is_said_and_not_guessed(caplog):
    columns = {"date": ["05/03/2024", "06/03/2024"]}
    assert np.isnat(target(columns).dates).all() and "day-first or month-first" in caplog.text
    assert str(target(columns, date_order="day-first").dates[0]) == "2024-03-05T00:00:00"
    assert str(target(columns, date_order="month-first").dates[0]) == "2024-05-03T00:00:00"
    assert np.isnat(target({"date": ["25/03/2024", "03/26/2024"]}).dates).all()


def test_an_authors_fields_are_not_the_posts():
    user = {"created_at": "2009-01-01", "url": "https://example.org", "favourites_count": 9, "followers_count": 5}
    posts = target({"user": [user]})
    assert (posts.dates.tolist(), posts.links, posts.reach.tolist(), posts.reach_unit) == (
        [None],
        [""],
        [5],
        "followers",
    )


@pytest.mark.parametrize("option", ["date_column", "reach_column"])
def test_a_named_column_must_hold_what_it_is_named_for(option):
    with pytest.raises(InputError, match=option.replace("_", ".")):
        target({"who": ["Ann"]}, **{option: "who"})


@pytest.mark.parametrize(
    "cell",
    ["1200", "1200.0", "1,200", "1.200", "1\u00a0200", "1'200", "1,200.00", "1.2K", "1,2 k", "1,2 mil", "1.2K views"],
)
def test_spellings_of_one_count(cell):
    assert parse_counts([cell]).tolist() == [1200]


def test_reach_is_one_measure_that_most_posts_have():
    columns = {"Retweets": ["1", "2", ""], "like_count": ["1K", "", ""], "followers count": [7, 8, 9]}
    posts = target(columns | {"views": ["", "", "50"]})
    assert posts.reach_unit == "reposts and likes" and np.array_equal(posts.reach, [1001, 2, np.nan], equal_nan=True)
    assert target(columns | {"views": [3, 4, 5]}).reach_unit == "views"
    assert target(columns, reach_column=["retweets", "followers count"]).reach.tolist() == [8, 10, 9]


def test_reposts_do_not_multiply_their_originals_reach():
    assert target({"text": ["RT @a: x"] * 3 + ["y", "y"], "retweets": [8, 9, 9, 1, 2]}).reach.tolist() == [
        0,
        9,
        0,
        1,
        2,
    ]


def test_only_web_links_are_kept():
    assert target({"url": ["https://example.org/1", "javascript:alert(1)"]}).links == ["https://example.org/1", ""]


@pytest.mark.parametrize(
    "columns",
    [
        {"created_at": ["2024-03-25 20:00:00 IST"], "timezone": ["+0530"]},
        {"created_at": ["Mon Mar 25 22:30:00 CST 2024"], "Time Zone": ["UTC+8"]},
        {"created_at": ["2024-03-25 15:30:00 Mitteleuropäische Zeit"], "timezone": ["+01:00"]},
        {"created_at": ["2024-03-25 15:30"], "tz": ["Europe/Berlin"]},
        {"created_at": ["2024-03-25 14:30:00 UTC"], "timezone": ["+0530"]},
        {"created_at": ["2024-03-25T16:30:00+02:00"], "timezone": ["+0530"]},
        {"created_at": ["1711377000"], "timezone": ["+0530"]},
        {"Date (UTC)": ["2024-03-25 14:30"], "timezone": ["+0530"]},
        {"created_at": ["2024-03-25 14:30", "2024-03-25 15:30"], "time_zone": ["Asia/Tokyo", ""]},
        {"created_at": ["2024-03-25 14:30"], "user": [{"time_zone": "Asia/Tokyo"}]},
        {"Date": ["25/03/2024"], "Time": ["2:30 PM"]},
        {"date": ["2024-03-25 00:00:00"], "time": ["09:30:00"], "timezone": ["-0500"]},
        {"date": ['"2024-03-25T14:30:00Z"', "null"]},
    ],
)
def test_a_date_with_its_time_and_zone_in_other_columns(columns, caplog):
    caplog.set_level(logging.WARNING, "infodemic")
    assert target(columns).dates[0] == np.datetime64("2024-03-25T14:30:00") and not caplog.text


def test_a_zone_that_cannot_be_placed_is_named(caplog):
    assert str(target({"date": ["2024-03-25 14:30:00 IST"]}).dates[0]) == "2024-03-25T14:30:00"
    assert "times in 'IST' are kept as written" in caplog.text


def test_an_id_is_the_posts_own():
    assert target({"writer": [{"id": 1}, {"id": 2}]}).ids == target({"post_id": [7, 7]}).ids == ["", ""]
    assert target({"post_id": [7, 7], "comment_id": [1, 2]}).ids == ["1", "2"]
    assert target({"post_id": [7, 7], "text": ["collected twice"] * 2}).ids == ["7", "7"]
    assert target({"meta": [{"id": 1}, {"id": 2}]}).ids == ["1", "2"]


def test_a_text_column_holds_words():
    assert target({"text": [None], "tweet": [123], "post": [True], "caption": ["a post"]}).texts == ["a post"]
    labels = Reader(ReadOptions()).read({"id": [1], "label": ["fake"], "description": ["my note"]}, "labels")
    assert (labels.ids, labels.texts) == (["1"], [""])


def test_an_author_is_found_by_name_and_cells():
    assert target({"Author": ["Ann", "[deleted]", None]}).authors == ["Ann", "", ""]
    assert target({"user": [True, False], "from": ["2024-03-25"] * 2, "user_id": [7.0, 8.0]}).authors == ["7", "8"]
    assert target({"username": ["", "", "bo"], "author": ["Ann", "Al", "Bo"]}).authors == ["Ann", "Al", "Bo"]
    assert target({"quoted": [{"author": "Ann"}]}).authors == [""]
    assert target({"author": ["Ann"], "who": ["Bo"]}, author_column="who").authors == ["Bo"]
    with pytest.raises(InputError, match=r"author.column.*'hwo'"):
        target({"who": ["Bo"]}, author_column="hwo")


def test_shared_links_are_the_expanded_ones_else_those_in_the_text():
    texts = ["see https://t.co/a", "see www.example.org/b.", "a photo https://t.co/c", "https://example.org/own"]
    expanded = ["https://example.org/1, https://example.org/2,3", "javascript:alert(1)", "[]", None]
    assert target({"text": texts, "Expanded URLs": expanded, "url": ["", "", "", texts[3]]}).shared_links == [
        ("https://example.org/1", "https://example.org/2,3"),
        ("https://www.example.org/b",),
        (),
        (),
    ]


def test_a_cell_may_hold_an_array():
    addresses = np.array(["https://example.org/a.png", "https://example.org/b"])
    posts = target({"urls": [addresses], "images": [addresses]})
    assert (posts.shared_links, posts.images) == ([tuple(addresses)], [(addresses[0],)])


def test_a_claims_author_is_not_its_reviewer():
    assert target({"text": [None], "claimReviewed": ["Wells"], "author": [{"name": "Elmwick Checks"}]}).authors == [""]


def test_an_image_has_to_look_like_one():
    cells = ["flooded_street_1", "my photo.JPG; b.png", "https://example.org/m?format=jpg", "javascript:a.png", 3]
    assert target({"image": cells}).images == [(), ("my photo.JPG", "b.png"), (cells[2],), (), ()]


CELL = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=12) | st.sampled_from(["http://a/b.png", "1:30", "+01"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["url", "name", "id"]), inner, max_size=2)
    ),
    max_leaves=4,
)
NAMES = ["date", "time", "timezone", "author", "urls", "image", "entities", "url", "likes", "id"]


@given(st.lists(st.dictionaries(st.sampled_from(NAMES), CELL), min_size=1, max_size=3))
def test_any_cells_give_a_post_for_each_row(rows):
    posts = Reader(ReadOptions()).read([row | {"text": "a post"} for row in rows], "target")
    assert len(posts) == len(rows)
    assert all(link.lower().startswith("http") for links in posts.shared_links for link in links)


def test_one_account_in_three_spellings_and_a_content_librarys_columns():
    rows = {
        "text": list("abc"),
        "post_owner.username": ["Ann", "ann", "@ann"],
        "mcl_url": ["https://example.com/1"] * 3,
    }
    posts = Reader(ReadOptions()).read(rows, "target")
    assert (posts.authors, posts.links[0]) == (["Ann"] * 3, "https://example.com/1")


@pytest.mark.parametrize("space", [" ", "\u00a0", "\u202f"])
def test_a_spanish_afternoon_is_no_time_zone(space, caplog):
    posts = Reader(ReadOptions()).read({"text": ["a"], "date": [f"25/03/2024 9:15{space}p.{space}m."]}, "target")
    assert str(posts.dates[0]) == "2024-03-25T21:15:00" and "as if in UTC" not in caplog.text
