import time

import pytest
from planted import topic

from infodemic.desk.pool import Pool
from infodemic.desk.review.desk import Desk
from infodemic.desk.review.learner import Learner
from infodemic.desk.review.questions import Question
from infodemic.desk.snapshot import Snapshot
from infodemic.methods.fast.settings import FastSettings
from infodemic.methods.fast.topic import Topic
from infodemic.text.labelled import Labelled

VIRAL = ("poison chip glow hoax secret plot n1 n2 n3 n4", "fake")
POSTS = topic("new", 200) + [VIRAL] * 100 + [(VIRAL[0] + " n5", "fake")]
POOL = Pool(*zip(*POSTS, strict=True))  # the ids are the labels
VIRAL_ROW = POOL.texts.index(VIRAL[0])


@pytest.fixture
def desk(tmp_path, encoder):
    snapshot = Snapshot(POOL, [], Labelled.of(), FastSettings(encoder=encoder))
    return Desk(
        tmp_path,
        snapshot,
        Learner(Topic.of(POOL.texts, snapshot.given, snapshot.settings), POOL, [], snapshot.given),
    )


def answer(desk, count, reviewer="a", mode="learn"):
    views = []
    for i in range(count):
        views.append(view := desk.next(reviewer, reviewer, mode))
        verdict = "misinformation" if view["id"] == "fake" else "reliable"
        desk.answer(f"{reviewer}{mode}{i}", reviewer, verdict, Question(view["row"], view["reason"], view["draw"]))
        while desk.status()["refitting"]:  # or the next question would depend on the machine's speed
            time.sleep(0.001)
    return views


def test_it_learns_explains_and_measures_from_blind_posts(desk):
    views = answer(desk, 60)
    assert [view["reason"] == "random" for view in views[:8]] == [False, True] * 4
    assert all(("score" in view) != (view["reason"] == "random") for view in views)
    assert sum(view["text"].startswith(VIRAL[0]) for view in views) == 1
    prevalence = desk.status()["trust"]["prevalence"]
    assert prevalence["low"] < 201 / 301 < prevalence["high"]

    top = desk.queue("", 30, None)["items"]
    assert all(POOL.ids[item["row"]] == "fake" for item in top)
    viral = desk.open("a", Question(VIRAL_ROW, "picked"))
    assert (viral["copies"], viral["variants"], viral["nearest"][0]["text"]) == (101, [POSTS[-1][0]], VIRAL[0])
    weightiest = max(desk.words(VIRAL_ROW), key=lambda word: word["effect"])
    assert weightiest["effect"] > 0 and weightiest["word"] in {"poison", "chip", "glow", "hoax", "secret", "plot"}


def test_search_finds_a_group_by_any_member_but_not_the_blind_post(desk):
    (item,) = desk.queue("GLOW plot n4 n5 secret hoax", 30, None)["items"]
    assert (item["copies"], item["text"]) == (101, POSTS[-1][0])
    assert desk.queue("GLOW plot n4 n5 secret hoax", 30, VIRAL_ROW)["total"] == 0


def test_two_tabs_get_different_posts_and_a_second_reviewer_some_of_the_firsts(desk):
    assert desk.next("one", "a", "learn")["row"] != desk.next("two", "a", "learn")["row"]
    answer(desk, 8)
    assert [view["reason"] for view in answer(desk, 6, "b")].count("second") == 1
    assert desk.status()["agreement"]["pairs"] == 1


def test_a_post_open_in_another_tab_does_not_bias_the_sample(desk):
    desk.open("other", Question(VIRAL_ROW, "picked"))
    assert sum(view["text"].startswith(VIRAL[0]) for view in answer(desk, 20, mode="measure")) == 1
