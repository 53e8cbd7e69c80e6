from dataclasses import replace

import pytest

from infodemic import InputError
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.store.label_matching import DayIds, Rereading, random_rows, texts_by_id, with_texts


def read(given, use):
    return Reader(ReadOptions()).read(given, use)


TARGET = read({"id": [1, 2, 3], "text": ["one", "two", "three"]}, "target")


def matched(labels, earlier=None, target=TARGET):
    rows = read(labels, "labels")
    today = texts_by_id(target, rows.ids)
    days = [DayIds(1, "2024-03-01", "a.csv", earlier or {}), DayIds(2, "2024-03-02", "b.csv", today)]
    return with_texts(rows, today, days).labelled().texts


def test_labels_match_by_id_else_by_their_own_text():
    assert matched({"id": [3, 1, 2], "label": ["fake", "real", ""]}) == ["three", "one"]
    labels = {"id": [1, 2, 3, 9], "text": ["one", "two", "thr??", "new"], "label": ["fake"] * 4}
    assert matched(labels) == ["one", "two", "three", "new"]


def test_another_files_row_numbers_are_not_the_targets_ids():
    assert matched({"id": [1, 2], "text": ["other", "posts"], "label": ["fake", "real"]}) == ["other", "posts"]


def test_labels_that_match_nothing_are_refused():
    with pytest.raises(InputError, match="none of their ids"):
        matched({"id": [7], "label": ["fake"]})


def test_ids_that_excel_has_rounded_attach_by_text_or_not_at_all():
    target = read({"id": ["1344795424855642113", "1344795424855642114"], "text": ["one", "two"]}, "target")
    labels = {"id": ["1.3448E+18", "1344795424855640000"], "label": ["fake", "real"]}
    assert matched(labels | {"text": ["two", "one"]}, target=target) == ["two", "one"]
    with pytest.raises(InputError, match="none of their ids"):
        matched(labels, target=target)


def test_a_label_does_not_move_to_an_unrelated_post():
    assert matched({"id": [1, 2, 3], "text": ["one", "two", "unrelated"], "label": ["fake"] * 3})[2] == "unrelated"


def test_an_id_finds_an_earlier_days_post_unless_it_was_reused():
    assert matched({"id": [7, 1], "label": ["fake"] * 2}, {"7": {"seven"}, "1": {"one"}}) == ["seven", "one"]
    assert matched({"id": [7, 2], "label": ["fake"] * 2}, {"7": {"seven"}}) == ["seven", "two"]
    with pytest.raises(InputError, match="different posts on different days"):
        matched({"id": [1], "label": ["fake"]}, {"1": {"yesterday's"}})


@pytest.mark.parametrize(
    ("posts", "marks", "random", "expected"),
    [
        ("aab", None, True, [0, 1, 2]),
        ("bbb", None, True, [0]),
        ("aab", [1, 0, 1], True, [0, 2]),
        ("xyz", [1, 1, 0], False, []),
        ("xyz", None, True, []),
    ],
)
def test_only_a_real_sample_of_the_target_measures(posts, marks, random, expected):
    labels = read({"text": list(posts), "label": ["fake"] * 3} | ({"sampled": marks} if marks else {}), "labels")
    assert random_rows(labels, read(list("aab"), "target"), random, ()) == expected


def test_posts_that_were_read_as_one_text_are_told_apart_by_id_alone():
    reread = Rereading([replace(TARGET, earlier_texts=["original sound", "original sound", "RT @a: thr…"])])
    assert [reread(i, "original sound") for i in ("1", "2", "9", "")] == ["one", "two", *["original sound"] * 2]
    assert reread("", "RT @a: thr…") == "three"
