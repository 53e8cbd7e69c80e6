import numpy as np
import pandas as pd
import polars as pl
import pytest

from infodemic import InputError
from infodemic.records.hints import Hint
from infodemic.records.posts import Posts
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
        ("label", ["**Fake**", "<b>real</b>"], {}, [1, 0]),
        ("is_misinfo", ["1.000e+00", "0e+00"], {}, [1, 0]),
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
        posts = Reader(ReadOptions()).read({"id": range(len(cells)), "hint": cells}, "hints")
        return [hint and hint.chance for hint in posts.hints]

    assert hints("0.9", "0,25", "80%", 1, "Fake", "real", "", "unsure") == [0.9, 0.25, 0.8, 1, 1, 0, None, None]
    with pytest.raises(InputError, match="'85' in data row 2"):
        hints("0.5", "85")


def test_labels_inside_lists():
    cells = [["fake"], '["real"]', "['fake']", '{"choices": ["real"]}', "fake#hoax", ["fake", "real"], [], "#N/A"]
    posts = Reader(ReadOptions()).read({"text": ["a"] * len(cells), "label": cells}, "labelled")
    assert posts.labels == [1, 0, 1, 0, 1, None, None, None]


def test_hints_may_have_a_claim_and_a_stance():
    columns = {"hint": [0.9, None, None], "Claim": ["Wells", "Lab", ""], "stance": ["Supports", "DISPUTES.", ""]}
    for more, texts in [({"tweet": list("abc")}, list("abc")), ({"id": [1, 2, 3]}, [""] * 3)]:
        posts = Reader(ReadOptions()).read(columns | more, "hints")
        assert posts.texts == texts
        assert posts.hints == [Hint(0.9, "Wells", "repeats"), Hint(None, "Lab", "disputes"), None]
    chatter = Reader(ReadOptions()).read({"text": ["a", "b"], "hint": [0, 1], "claim": ["", ""]}, "hints")
    assert chatter.hints == [Hint(0, ""), Hint(1, None)]
    alone = Reader(ReadOptions()).read({"claim": ["Wells"], "hint": [1]}, "hints")
    assert (alone.texts, alone.hints) == (["Wells"], [Hint(1)])
    with pytest.raises(InputError, match=r"stance of 'repeats'.*'angry'"):
        Reader(ReadOptions()).read({"text": ["a"], "hint": [1], "stance": ["angry"]}, "hints")


def aligned(given, use="labels", **options):
    return Reader(ReadOptions(**options)).aligned(given, Posts.of("abc", ids=list("123")), use)


@pytest.mark.parametrize(
    "given",
    [
        *([1, None, 0], [True, None, False], ("Fake", "", "real"), np.array([1, np.nan, 0])),
        *(pd.Series([True, pd.NA, False], dtype="boolean"), pd.Series(["fake", None, "real"]), pl.Series([1, None, 0])),
    ],
)
def test_a_plain_array_goes_with_the_targets_rows(given):
    posts = aligned(given)
    assert (posts.texts, posts.ids, posts.labels) == (list("abc"), list("123"), [1, None, 0])
    assert aligned(given, "hints").hints == [Hint(1), None, Hint(0)]


def test_a_plain_array_follows_the_options_and_may_hold_claims():
    assert aligned([1, -1, 0], skip_value=-1).labels == aligned([0, None, 1], misinfo_value=0).labels == [1, None, 0]
    hints = aligned([{"claim": "Wells", "stance": "unclear"}, 1e-9, {}], "hints").hints
    assert hints == [Hint(None, "Wells", "unclear"), Hint(1e-9), None]


@pytest.mark.parametrize(
    "given",
    [None, [], "a.csv", ["a.csv"], [("a", 1)], [{"text": "a", "hint": 1}], {"hint": [1]}, [pd.DataFrame({"a": [1]})]],
)
def test_what_is_no_plain_array(given):
    assert aligned(given) is aligned(given, "hints") is None


@pytest.mark.parametrize("use", ["labels", "hints"])
@pytest.mark.parametrize(
    ("given", "message"), [([1, 0], "each of the 3 posts, but found 2"), ([1, 0, 2], "'2"), (["fake", "", "x"], "'x'")]
)
def test_a_plain_array_that_does_not_fit(given, message, use):
    with pytest.raises(InputError, match=message):
        aligned(given, use)
