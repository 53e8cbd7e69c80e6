import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import write_csv

from infodemic.errors import InputError
from infodemic.records.fact_checks import FactCheck, checked_claims
from infodemic.sources.fact_checks import read_fact_checks
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.sources.verdicts import usual_verdict

WELLS, LIBRARY = "Agents poisoned the wells", "Bottled water is free at the library"


def read(*inputs, **options):
    return read_fact_checks(inputs, Reader(ReadOptions(**options), several=True))


def verdicts(*inputs, **options):
    return [check.verdict for check in read(*inputs, **options)]


def saved(tmp_path, value, name="checks.json"):
    (tmp_path / name).write_text(json.dumps(value))
    return tmp_path / name


def review(claim, **rating):
    return {
        "@type": "ClaimReview",
        "url": "https://example.org/check",
        "name": "We checked",
        "claimReviewed": claim,
        "reviewRating": {"@type": "Rating", **rating},
        "itemReviewed": {"@type": "Claim", "url": "https://example.org/rumour", "text": "The post itself"},
    }


def test_a_desks_sheet_is_read_by_its_own_names(tmp_path):
    header = ["Ref", "Headline", "Claimant", "False claim", "Post link", "Fact-check link", "Our verdict"]
    row = ("A7", "No, they didn't", "A blog", WELLS, "https://example.org/post", "https://example.org/7", "Fake")
    assert read(write_csv(tmp_path / "desk.csv", [row], header)) == [
        FactCheck("A7", WELLS, "No, they didn't", "https://example.org/7", "debunked", "Fake")
    ]


def test_bare_claims_are_debunked_and_numbered_by_row(tmp_path):
    assert read([WELLS, "", LIBRARY]) == [FactCheck("1", WELLS), FactCheck("3", LIBRARY)]
    files = [write_csv(tmp_path / name, [WELLS], ["claim"]) for name in ("a.csv", "b.csv")]
    assert [check.id for check in read(*files)] == ["a.csv:1", "b.csv:1"]


@pytest.mark.parametrize(
    ("verdict", "ratings"),
    [
        ("debunked", ["FALSE", "Pants on Fire!", "pants-fire", "Not true", "❌ Falso", "Enganoso", "YANLIŞ", "谣言"]),
        ("debunked", ["False. The photo is from 2014.", "This is misleading: it is old", "Four Pinocchios"]),
        ("confirmed", ["True", "mostly-true", "Correct Attribution", "Verdadeiro", "That's correct. It rose."]),
        ("neither", ["Half True", "Mixture", "Unproven", "Missing context", "True, but misleading", "N/A"]),
        (None, ["Four bananas", "Nothing about this is true", "True story of a hoax", "?"]),
    ],
)
def test_ratings_as_fact_checkers_write_them(verdict, ratings):
    assert list(map(usual_verdict, ratings)) == [verdict] * len(ratings)


def test_a_verdict_is_found_under_any_name_and_in_any_type():
    claims = [WELLS, LIBRARY, "The mayor left"]
    expected = ["debunked", "confirmed", "neither"]
    assert verdicts({"claim": claims, "Veredito": ["Falso", "Verdadeiro", ""]}) == expected
    assert verdicts(pl.DataFrame({"claim": claims, "verdict": [False, True, None]})) == expected
    assert verdicts({"claim": claims, "is_fake": [True, False, None]}) == expected
    assert verdicts({"claim": claims, "label": [1, 0, None]}, misinfo_value="1") == expected


def test_options_name_unknown_verdicts_and_never_turn_plain_ones_round():
    sheet = {"claim": list("abcd"), "verdict": ["Red", "Amber", "True", "Half true"]}
    with pytest.raises(InputError, match=r"'Red', 'Amber' \(first in data row 1\)"):
        read(sheet)
    options = {"misinfo_value": ["red", "true", "half true"], "skip_value": "amber"}
    assert verdicts(sheet, **options) == ["debunked", "neither", "confirmed", "debunked"]


def test_the_posts_text_column_does_not_displace_the_claim():
    assert read({"claim": [WELLS], "title": ["No, they didn't"]}, text_column="title")[0].claim == WELLS


@pytest.mark.parametrize(
    "wrap",
    [
        lambda reviews: reviews,
        lambda reviews: {"@context": "https://schema.org", "@graph": [{"@type": "WebPage", "name": "Home"}, *reviews]},
        lambda reviews: {"@type": "DataFeed", "dataFeedElement": [*({"item": [r]} for r in reviews), {"item": None}]},
    ],
)
def test_claim_review_in_a_list_a_graph_or_a_feed(tmp_path, wrap):
    reviews = [review(WELLS, alternateName="False"), review({"@value": LIBRARY}, ratingValue="6", bestRating="6")]
    assert read(saved(tmp_path, wrap(reviews), "checks.jsonld")) == [
        FactCheck("1", WELLS, "We checked", "https://example.org/check", "debunked", "False"),
        FactCheck("2", LIBRARY, "We checked", "https://example.org/check", "confirmed", "6"),
    ]


def test_googles_export_gives_one_fact_check_for_each_claim(tmp_path):
    def claim(text, *ratings):
        reviews = [{"url": f"https://example.org/{r}", "title": "Checked", "textualRating": r} for r in ratings]
        return {"text": text, "claimReview": reviews}

    claims = [claim(WELLS, "Unproven", "False"), claim(LIBRARY, "True"), claim("The mayor left", "True", "False")]
    checks = read(saved(tmp_path, {"claims": claims, "nextPageToken": "x"}))
    assert checks[0] == FactCheck("1", WELLS, "Checked", "https://example.org/False", "debunked", "False")
    assert [check.verdict for check in checks[1:]] == ["confirmed", "neither"]


def test_a_feed_goes_on_past_some_unknown_ratings_but_not_past_all(tmp_path, caplog):
    odd = review(LIBRARY, alternateName="It depends on the day", ratingValue=-1)
    assert verdicts(saved(tmp_path, [review(WELLS, alternateName="False"), odd])) == ["debunked", "neither"]
    assert "'It depends on the day'" in caplog.text
    with pytest.raises(InputError, match="'It depends on the day'"):
        read(saved(tmp_path, odd))


@pytest.mark.parametrize("url", ["javascript:alert(1)", "file:///etc/hosts", "//example.org", "https://", "http://a b"])
def test_only_web_addresses_are_kept(url):
    assert read({"claim": [WELLS], "url": [url]})[0].url == ""


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "found no rows"),
        ("a.csv", "claim,verdict\n", "found no rows"),
        ("a.csv", "claim,verdict\n,False\n", "every row's is empty"),
        ("a.csv", "claim,verdict\nThe mayor left,\n", "'verdict', but it is empty"),
        ("a.csv", "colour,size\nred,4\n", "a column such as 'claim'"),
        ("a.json", "{}", "expected fact-checks"),
        ("a.json", '{"claims": []}', "expected (fact-checks|claims)"),
        ("a.json", '{"claims": [', "JSON"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path / name)


@given(st.lists(st.tuples(st.text(min_size=1).filter(str.strip), st.sampled_from(["False", "True"])), min_size=1))
def test_any_claims_are_read_whole(rows):
    checks = read([{"claim": claim, "verdict": verdict} for claim, verdict in rows])
    assert [(check.claim, check.rating) for check in checks] == [(claim.strip(), verdict) for claim, verdict in rows]


def test_a_claim_that_is_rated_both_ways_teaches_nothing():
    rated = [(WELLS, "False"), (WELLS, "Fake"), (LIBRARY, "True"), ("x", "True"), ("X", "False"), ("y", "Unproven")]
    claims = checked_claims(read([{"claim": claim, "verdict": verdict} for claim, verdict in rated]))
    assert (claims.debunked, claims.confirmed) == ([WELLS], [LIBRARY])


def test_a_sheet_goes_on_past_a_few_unknown_ratings(caplog):
    assert verdicts({"claim": list("abc"), "verdict": ["False", "Hmm", "True"]}) == ["debunked", "neither", "confirmed"]
    assert "'Hmm'" in caplog.text


def test_words_come_before_a_scale_and_a_writers_page_is_not_the_link():
    row = {"claim": WELLS, "rating": 4, "checked": "False", "Veredito": "Falso", "url": "https://example.org/7"}
    [check] = read([row | {"review": {"author": {"url": "https://example.org/ann", "title": "Editor"}}}])
    assert check == FactCheck("1", WELLS, "", "https://example.org/7", "debunked", "Falso")
