import pytest

from infodemic import InputError
from infodemic.sources.labels import parse_labels
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader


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
        (["0", "1"], {}, "misinfo.value"),
        (["true", "false"], {}, "misinfo.value"),
        (["fake", "real", "satire"], {}, "'satire'.*row 3"),
        (["false", "half-true", "true"], {"misinfo_value": "false"}, "'half true', 'true'"),
        (["fake", "real", "satire", "unverified"], {"misinfo_value": "satire"}, "'unverified'"),
        (["1", "?"], {"misinfo_value": "1"}, "'\\?'"),
        (["a", "b"], {"misinfo_value": "c"}, "'a', 'b'"),
    ],
)
def test_nothing_is_guessed(cells, options, message):
    with pytest.raises(InputError, match=message):
        parse_labels(cells, "label", ReadOptions(**options), "file")


def test_hints_are_chances_or_words():
    def hints(*cells):
        return Reader(ReadOptions()).read({"id": range(len(cells)), "hint": cells}, "hints").hints

    assert hints("0.9", "0,25", "80%", 1, "Fake", "real", "", "unsure") == [0.9, 0.25, 0.8, 1, 1, 0, None, None]
    with pytest.raises(InputError, match="'85' in data row 2"):
        hints("0.5", "85")


def test_labels_inside_lists():
    cells = [["fake"], '["real"]', "['fake']", '{"choices": ["real"]}', "fake#hoax", ["fake", "real"], [], "#N/A"]
    posts = Reader(ReadOptions()).read({"text": ["a"] * len(cells), "label": cells}, "labelled")
    assert posts.labels == [1, 0, 1, 0, 1, None, None, None]
