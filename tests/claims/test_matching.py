import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from infodemic.claims import claim_index, matching, similarity
from infodemic.claims.assigning import assign_claims
from infodemic.claims.matching import match_posts
from infodemic.encoders.defaults import load_embedder
from infodemic.records.claims import Claim
from infodemic.records.fact_checks import FactCheck
from infodemic.workflows import queueing

CLAIMS = {
    "lab": "River fever was made in a military laboratory.",
    "vinegar": "Drinking vinegar cures river fever.",
    "masts": "Phone masts cause river fever.",
    "children": "Only children can catch river fever.",
    "vote": "The river fever outbreak was staged to postpone the election.",
}
CHECKS = [FactCheck(name, claim) for name, claim in CLAIMS.items()]
POSTS = {
    "the army cooked up river fever in one of their labs, wake up people": ("lab", "repeats"),
    "No, river fever was not made in a lab. It comes from snails": ("lab", "disputes"),
    "a glass of vinegar every morning CURED my river fever #VinegarCure": ("vinegar", "repeats"),
    "Vinegar does not cure river fever, doctors warn": ("vinegar", "disputes"),
    "river fever started the week they switched on the new phone masts. join the dots": ("masts", "repeats"),
    "Twelve new cases of river fever were reported on Monday": None,
    "got my river fever shot today and my arm is so sore": None,
    "The river fever clinic is open until six": None,
    "so tired of hearing about river fever": None,
    "What are the first symptoms of river fever?": None,
    "Lovely weather for the match this afternoon": None,
    "": None,
}


@pytest.fixture(scope="module")
def english(real_encoder):
    return load_embedder(real_encoder)


@pytest.fixture(scope="module")
def tiny(encoder):
    return load_embedder(encoder)


def named(matches):
    return [match and (match.fact_check.id, match.stance) for match in matches]


def test_sharing_the_topic_is_no_match(english):
    assert named(match_posts(list(POSTS), CHECKS, english)) == list(POSTS.values())


@pytest.mark.parametrize("has_posts", [False, True])
def test_a_watched_sentence_gets_its_posts_in_other_words(english, has_posts):
    watched = [
        Claim(number, claim, examples=(f"{claim} Pass it on",) * has_posts, by_person=True)
        for number, claim in enumerate(CLAIMS.values(), 1)
    ]
    found = assign_claims(list(POSTS), english, watched, first_id=10).ids
    expected = [own and 1 + list(CLAIMS).index(own[0]) for own in POSTS.values()]
    assert [number if 0 < number < 10 else None for number in found.tolist()] == expected


def test_beyond_a_sample_only_posts_with_a_claims_words_are_embedded(english, monkeypatch):
    asked, real = set(), type(english).__call__
    monkeypatch.setattr(type(english), "__call__", lambda self, texts: asked.update(texts) or real(self, texts))
    sample = [post for post, own in POSTS.items() if post and not own][:-1]
    assert named(match_posts(list(POSTS), CHECKS, english, sample=sample)) == list(POSTS.values())
    assert "Lovely weather for the match this afternoon" not in asked


def test_each_post_is_embedded_once(tiny, monkeypatch):
    asked, real = [], type(tiny).__call__
    monkeypatch.setattr(type(tiny), "__call__", lambda self, texts: asked.extend(texts) or real(self, texts))
    match_posts(["poison glow chip n3", "n4 n5 n6"], [FactCheck("a", "poison chip glow n1")], tiny)
    assert asked.count("n4 n5 n6") == 1


def test_beyond_a_sample_a_copy_takes_the_match_of_a_post_that_was_read(english, monkeypatch):
    monkeypatch.setattr(claim_index.ClaimIndex, "share_words", lambda self, posts: np.zeros(len(posts), bool))
    sample = [post for post in POSTS if post]
    texts = [*sample, f"RT @ana: {sample[0]}", "RT @ana: lovely weather"]
    found = queueing._matches(texts, -np.arange(len(texts), dtype=float), sample, CHECKS, english)
    assert named(found[-2:]) == [("lab", "repeats"), None]


def test_one_post_at_a_time_finds_the_same(english):
    assert [named(match_posts([post], CHECKS, english))[0] for post in POSTS] == list(POSTS.values())


def test_one_fact_check_finds_only_its_own_posts(english):
    expected = [found if found and found[0] == "vinegar" else None for found in POSTS.values()]
    assert named(match_posts(list(POSTS), CHECKS[1:2], english)) == expected


def test_a_claim_that_fills_the_file_is_still_found(english):
    tellings = ("My aunt says drinking vinegar cures river fever", "vinegar cured my river fever, just drink it")
    posts = [f"@friend{i} {telling}" for i in range(40) for telling in tellings]
    assert set(named(match_posts(posts, CHECKS, english))) == {("vinegar", "repeats")}


def test_order_copies_and_parts_do_not_change_the_matches(tiny, monkeypatch):
    checks = [FactCheck("a", "poison chip glow n1"), FactCheck("b", "sample repair notice n2")]
    posts = ["poison glow chip n3", "repair notice sample", "n4 n5 n6", "glow n1 n7"]
    found = match_posts(posts, checks, tiny, min_similarity=0)
    assert [match.fact_check.id for match in found[:2]] == ["a", "b"]
    monkeypatch.setattr(similarity, "_PAIRS_AT_ONCE", 1)
    assert match_posts(posts[::-1] * 2, checks, tiny, tiny(posts[::-1] * 2), min_similarity=0) == found[::-1] * 2
    monkeypatch.setattr(matching, "_POSTS_AT_ONCE", 3)
    assert named(match_posts(posts, checks, tiny, min_similarity=0))[:2] == named(found)[:2]


def test_of_repeated_fact_checks_the_first_is_named(tiny):
    checks = [FactCheck("first", 'poison "chip" glow'), FactCheck("second", "Poison chip glow")]
    assert match_posts(["Poison chip glow"], checks, tiny)[0].fact_check.id == "first"


@settings(max_examples=12)
@given(st.lists(st.text(max_size=12), max_size=3), st.text(min_size=1, max_size=12))
def test_with_no_cut_every_post_with_text_has_a_similarity(tiny, posts, claim):
    for post, match in zip(posts, match_posts(posts, [FactCheck("1", claim)], tiny, min_similarity=0), strict=True):
        assert 0 <= match.similarity <= 1 if match else not any(map(str.isalnum, post))


@given(arrays(np.float32, (6, 4), elements=st.integers(-99, 99), unique=True))
def test_the_spread_is_that_of_all_pairs(points):
    units = points / np.linalg.norm(points, axis=1, keepdims=True)
    cosines = (units @ units.T)[~np.eye(6, dtype=bool)]
    assert claim_index.spread_of(units) == pytest.approx(np.sqrt(np.mean(cosines**2)), abs=1e-3)
