import csv

import pandas as pd
import polars as pl
import pytest
from planted import write_csv

import infodemic
from infodemic.errors import InputError
from infodemic.records.fact_checks import FactCheck

CHECKS = [
    ("poison chip glow n1", "=A1", "https://example.org/1", "False"),
    ("sample repair notice n2", "", "javascript:alert(1)", "True"),
]
POSTS = ["sample repair notice n2", "", "o1 o2 o3 o4", "poison chip glow n1"]


@pytest.fixture
def checks(tmp_path):
    return write_csv(tmp_path / "checks.csv", CHECKS, ["claim", "id", "url", "verdict"])


def test_each_row_comes_back_in_order_with_its_fact_check(cli, tmp_path, checks, encoder):
    posts, out = write_csv(tmp_path / "posts.csv", [(p, "mine") for p in POSTS], ["text", "stance"]), tmp_path / "o.csv"
    code, _, notes = cli("match", posts, "--fact-checks", checks, "--out", out, "--encoder", encoder)
    with out.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert code == 0
    assert "2 of 4" in notes
    assert [(row["text"], row["stance_previous"]) for row in rows] == [(post, "mine") for post in POSTS]
    assert [(row["fact_check"], row["fact_check_url"], row["fact_check_verdict"], row["stance"]) for row in rows] == [
        ("2", "", "confirmed", "repeats"),
        ("", "", "", ""),
        ("", "", "", ""),
        ("'=A1", "https://example.org/1", "debunked", "repeats"),
    ]


def test_a_frame_comes_back_as_a_frame(checks, encoder):
    given = pd.DataFrame({"text": POSTS, "stance": "mine"}, index=[9, 9, 4, 1])
    found = infodemic.match(given, checks, encoder=encoder)
    assert found["fact_check"].fillna("").to_dict() == {9: "", 4: "", 1: "=A1"}
    assert list(found["stance_previous"]) == list(given["stance"])
    found = infodemic.match(pl.DataFrame({"text": POSTS}), checks, encoder=encoder, min_similarity=0)
    assert found["fact_check_similarity"].is_null().to_list() == [False, True, False, False]


def test_lists_give_a_match_for_each_post(encoder):
    found = infodemic.match(POSTS, ["poison chip glow n1"], encoder=encoder, min_similarity=0.99)
    assert [match and match.fact_check for match in found] == [None, None, None, FactCheck("1", "poison chip glow n1")]


def test_mistakes_are_refused_before_a_model_loads(tmp_path, checks):
    def refused(message, fact_checks, out=None, **options):
        with pytest.raises(InputError, match=message):
            infodemic.match(POSTS, fact_checks, out, encoder=tmp_path / "no-such-encoder", **options)

    refused("'Four bananas'", {"claim": ["a"], "verdict": ["Four bananas"]})
    refused("found no rows", [])
    refused("none is given", None)
    refused("is an input", checks, checks)
    refused("less than or equal to 1", checks, min_similarity=70)
    refused("'body'", checks, text_column="body")
