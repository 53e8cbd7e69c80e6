"""Claims found by words alone, on planted stories. `test_real_posts` uses the real encoder."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from infodemic.claims import grouping
from infodemic.claims.finding import find_claims
from infodemic.claims.identity import Known, remembered
from infodemic.claims.matching import Match
from infodemic.claims.records import CLAIM_COLUMNS, claim_rows
from infodemic.claims.similarity import Vectors
from infodemic.claims.stream import Stream
from infodemic.records.fact_checks import FactCheck
from infodemic.text.words import encoder_text, terms, wording

STORIES = {
    "dam": "cracked dam above town will burst tonight",
    "mast": "phone mast radiation turned water blue yesterday",
    "mayor": "mayor fled harbour aboard private helicopter sunday",
}


def day(seed, lone=200, **stories):
    """Each story's posts drop one of its words and add two. The lone posts share next to nothing."""
    rng = np.random.default_rng(seed)

    def filler(n):
        return [f"w{word}" for word in rng.integers(9000, size=n)]

    told = [
        " ".join([*np.delete(STORIES[name].split(), rng.integers(7)), *filler(2)])
        for name, count in stories.items()
        for _ in range(count)
    ]
    return told + [" ".join(filler(9)) for _ in range(lone)]


def find(texts, earlier=(), known=(), sample=None, **columns):
    columns.setdefault("scores", np.full(len(texts), 0.5))
    return find_claims(Stream(texts, **columns), None, sample, earlier, known)


def by_story(claims):
    named = {name: set(story.split()) for name, story in STORIES.items()}
    return {name: claim for claim in claims.ranked for name in named if len(named[name] & {*claim.text.split()}) > 4}


def test_stories_become_claims_and_lone_posts_do_not():
    claims = find(day(0, dam=12, mast=5, mayor=2))
    assert claims.ids == [1] * 12 + [2] * 5 + [None] * 202
    assert [tuple(row) for row in claim_rows(claims)] == [CLAIM_COLUMNS] * 2


def test_the_order_of_the_file_does_not_matter():
    texts = day(0, dam=8, mast=8)
    assert claim_rows(find(texts)) == claim_rows(find(texts[::-1]))


@pytest.mark.parametrize("texts", [["one post with words"], ["😂", "@a https://example.com"] * 5, ["so true"] * 9])
def test_files_with_no_claim(texts):
    claims = find(texts, known=[Known(4, [])])
    assert not claims.ranked and claims.ids == [None] * len(texts) and claims.known == [Known(4, [])]


def test_a_post_that_disputes_is_counted_apart_and_gives_no_label_or_reach():
    texts = [f"False: it is not true that the {STORIES['dam']}", *day(0, dam=6)]
    labels = np.array([0, 1, *[np.nan] * (len(texts) - 2)])
    claims = find(texts, labels=labels, reach=np.array([1000.0, np.nan, *[1] * (len(texts) - 2)]))
    [claim] = claims.ranked
    assert (claim.posts, claim.disputing, claim.reach, claim.labelled_misinfo, claim.labelled_fine) == (7, 1, 5, 1, 0)
    assert np.flatnonzero(claims.disputes).tolist() == [0] and "False" not in claim.text


def test_ids_last_through_a_quiet_day_and_a_rerun_and_are_not_reused():
    monday, tuesday, wednesday = day(1, dam=30, mast=6), day(2, mast=40, mayor=20), day(3, dam=9, mayor=20)
    first = find(monday)
    kept = [Known(**claim) for claim in json.loads(json.dumps([asdict(claim) for claim in first.known]))]
    second = find(tuesday, monday, kept)
    again = find(tuesday, monday, second.known, scores=np.linspace(0, 1, len(tuesday)))
    third = find(wednesday, tuesday, again.known)
    found = [{name: (claim.id, claim.trend) for name, claim in by_story(run).items()} for run in (first, second, third)]
    assert found == [
        {"dam": (1, ""), "mast": (2, "")},
        {"mast": (2, "growing"), "mayor": (3, "new")},
        {"dam": (1, "new"), "mayor": (3, "steady")},
    ]
    assert again.ids == second.ids


def test_the_highest_id_outlives_its_claim():
    known = [Known(number, ["some words here"]) for number in range(1, 1500)]
    kept = remembered([], known)
    assert len(kept) == 1001 and kept[-1] == Known(1499, [])


def test_dates_give_first_and_last_seen_and_a_first_runs_trend():
    texts = day(0, dam=20, lone=100)
    dates = np.array(["NaT", *["2025-03-05"] * 19, *["2025-03-03"] * 70, *["2025-03-04"] * 30], "datetime64[s]")
    claims = find(texts, dates=dates)
    [row] = claim_rows(claims)
    assert (row["first_seen"], row["last_seen"], row["change"]) == ("2025-03-05 00:00:00",) * 2 + ("new",)
    assert claims.compared_with == "the first half of the file"


def test_a_small_rumour_comes_before_a_large_news_story_unless_people_or_fact_checks_say_otherwise():
    texts = day(0, dam=4, mast=40, lone=400)
    scores, labels = np.array([0.7] * 4 + [0.3] * 440), np.array([0, 0, *[np.nan] * 442])
    match = Match(FactCheck("7", "A mast did it", "", "", "debunked", "False"), 0.9, "repeats")
    assert list(by_story(find(texts, scores=scores))) == ["dam", "mast"]
    assert list(by_story(find(texts, scores=scores, labels=labels))) == ["mast", "dam"]
    checked = find(texts, scores=scores, matches=[None] * 10 + [match] * 34 + [None] * 400)
    assert [claim.fact_check for claim in checked.ranked] == [match.fact_check, None]


def test_a_disputed_claim_comes_before_one_that_scores_a_little_higher():
    texts = [f"False: it is not true that the {STORIES['dam']}", *day(0, dam=5, mast=5)]
    claims = by_story(find(texts, scores=np.array([0.0] + [0.4] * 5 + [0.45] * 205)))
    assert list(claims) == ["dam", "mast"] and claims["dam"].chance == pytest.approx((5 * 0.4 + 0.5) / 5.5)


def test_reach_breaks_a_tie():
    texts = day(0, dam=5, mast=5)
    for viral, expected in ((0, "dam"), (5, "mast")):
        reach = np.where(np.arange(len(texts)) == viral, 5000.0, 2.0)
        assert next(iter(by_story(find(texts, reach=reach)))) == expected


def test_posts_outside_the_sample_join_their_claim():
    texts = [f"Debunked: {STORIES['dam']}", *day(0, dam=99, lone=900)]
    claims = find(texts, sample=texts[1::5])
    assert claims.ids == [1] * 100 + [None] * 900 and np.flatnonzero(claims.disputes).tolist() == [0]


def test_a_large_file_is_grouped_without_all_pairs(monkeypatch):
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(200), 8)
    embeddings = np.tile(rng.normal(size=(200, 256))[truth] + 0.7 * rng.normal(size=(1600, 256)), 3).astype("f4")
    wordings = [f"w{i} s{story}" for i, story in enumerate(truth)]
    compared, similarities = [], Vectors.similarities
    monkeypatch.setattr(Vectors, "similarities", lambda a, b: compared.append(len(a) * len(b)) or similarities(a, b))
    groups, _ = grouping.group(wordings, embeddings, block=100)
    assert adjusted_rand_score(truth, groups) > 0.9 and max(compared) <= 1600 * 200 and sum(compared) < 1600**2


def test_wording_leaves_out_what_is_around_the_words():
    assert wording("RT @a: @b The DAM is cracked!! 😱 :clown_face: https://t.co/x _URL_ &amp;") == "the dam is cracked"
    assert {"大坝", "坝裂"} <= terms(wording("大坝裂了")) and wording("बांध टूट गया") == "बांध टूट गया"
    assert encoder_text("It's over 🤣🤣🤣🤣") == "It's over"
