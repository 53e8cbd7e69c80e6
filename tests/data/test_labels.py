import pytest

from infodemic import InputError
from infodemic.data.labels import parse_labels
from infodemic.data.matching import match_labels
from infodemic.data.options import ReadOptions
from infodemic.data.reader import Reader


@pytest.mark.parametrize(
    ("column", "cells", "options", "expected"),
    [
        ("label", [" FAKE", "Real ", ""], {}, [1, 0, None]),
        ("label", ["non-rumour", "rumour", "unsure"], {}, [0, 1, None]),
        ("label", ["fake", "true"], {}, [1, 0]),
        ("Is Misinfo", ["1.0", "0"], {}, [1, 0]),
        ("is_real", ["yes", "no"], {}, [0, 1]),
        ("label", ["0", "1"], {"misinfo_value": 0}, [1, 0]),
        ("label", ["0", "0"], {"misinfo_value": 1}, [0, 0]),
        ("label", ["TRUE", "FALSE"], {"misinfo_value": "false"}, [0, 1]),
        ("is_misinfo", ["1", "0"], {"misinfo_value": 0}, [1, 0]),
        (
            "rating",
            ["false", "half-true", "true"],
            {"misinfo_value": "false", "reliable_value": "true", "skip_value": "half true"},
            [1, None, 0],
        ),
    ],
)
def test_meanings(column, cells, options, expected):
    assert parse_labels(cells, column, ReadOptions(**options), "file") == expected


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["0", "1"], {}, "--misinfo-value"),
        (["true", "false"], {}, "--misinfo-value"),
        (["fake", "real", "satire"], {}, "'satire'.*row 3"),
        (["false", "half-true", "true"], {"misinfo_value": "false"}, "'half true', 'true'"),
        (["a", "b"], {"misinfo_value": "c"}, "'a', 'b'"),
    ],
)
def test_nothing_is_guessed(cells, options, message):
    with pytest.raises(InputError, match=message):
        parse_labels(cells, "label", ReadOptions(**options), "file")


def matched(labels):
    reader = Reader(ReadOptions())
    target = reader.read({"id": [1, 2, 3], "text": ["one", "two", "three"]}, "target")
    return match_labels(reader.read(labels, "labels"), target).texts


def test_labels_match_by_id_else_by_their_own_text():
    assert matched({"id": [3, 1, 2], "label": ["fake", "real", ""]}) == ["three", "one"]
    assert matched({"id": [1, 2, 3, 9], "text": ["one", "two", "thr??", "new"], "label": ["fake"] * 4}) == [
        "one",
        "two",
        "three",
        "new",
    ]


def test_another_files_row_numbers_are_not_the_targets_ids():
    assert matched({"id": [1, 2], "text": ["other", "posts"], "label": ["fake", "real"]}) == ["other", "posts"]


def test_labels_that_match_nothing_are_refused():
    with pytest.raises(InputError, match="none of their ids"):
        matched({"id": [7], "label": ["fake"]})
