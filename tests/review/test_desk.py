import csv
import shutil
import sqlite3
import time
import uuid
from contextlib import closing

import pytest
from planted import OWN, SHARED, texts, topic, write_csv
from reviewers import adapt_day, plant_claims

import infodemic
from infodemic.app.review import cards, queue
from infodemic.app.review.desk import Desk
from infodemic.app.review.labelling import Labelling
from infodemic.app.review.phrases import phrases_of
from infodemic.store.recording import purge
from infodemic.store.run_folder import open_run

MISINFO_WORDS = {*OWN["new"][1], *SHARED[1]}
VIRAL = "poison chip glow hoax, n1 n2 n3 n4, sample repair notice"
COPIES = [VIRAL] * 39 + [f"RT @echo: {VIRAL}"]


@pytest.fixture(scope="module")
def first_day(tmp_path_factory, encoder):
    return adapt_day(tmp_path_factory.mktemp("desk") / "run", encoder, COPIES)


@pytest.fixture
def folder(first_day, tmp_path):
    return shutil.copytree(first_day, tmp_path / "run")


@pytest.fixture
def desk(folder):
    return labelling_of(folder)


def settled(desk):
    while not (status := desk.progress()) or status["refitting"]:  # or what follows would depend on the machine's speed
        time.sleep(0.005)
    return status


def labelling_of(folder):
    settled(desk := Labelling(Desk(folder)))
    return desk


def give(desk, view, verdict, reviewer="a"):
    return desk.answer(uuid.uuid4().hex, reviewer, verdict, view["post"], view.get("draw"))


def answer(desk, count, reviewer="a", mode="learn"):
    views = []
    for _ in range(count):
        views.append(view := desk.next(reviewer, reviewer, mode))
        give(desk, view, "misinformation" if MISINFO_WORDS & {*view["text"].split()} else "reliable", reviewer)
        settled(desk)
    return views


def listed(desk, search="", **filters):
    with desk.state() as state:
        return queue.queue(state, queue.Filters(search=search, **{"count": 5000} | filters))["items"]


def test_it_learns_explains_and_measures_from_blind_posts(desk, folder):
    views = answer(desk, 30)
    assert [view["reason"] == "random" for view in views[:8]] == [False, True] * 4
    assert all(("scoring" in view) != (view["reason"] == "random") for view in views)
    assert sum(VIRAL in view["text"] for view in views) == 1
    with open_run(folder).snapshot() as snapshot:
        share, (reported,) = settled(desk)["share"], snapshot.shares
    assert share["low"] < 80 / 120 < share["high"] and share == vars(reported.share)
    assert all(MISINFO_WORDS & {*item["text"].split()} for item in listed(desk, count=20))

    with desk.state() as state:
        reasons = cards.reasons(state, state.post(listed(desk, "echo")[0]["post"]))
    assert (reasons["raising"][0], reasons["lowering"][0]) == ("poison chip glow hoax", "sample repair notice")
    assert not any(VIRAL in other["text"] for other in reasons["nearest"])


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("RT @gull: And so, the water is poisoned! https://a.example/x", ["And so, the water is poisoned"]),
        ("@a @b It costs 2,300 dollars: they are hiding it", ["It costs 2,300 dollars", "they are hiding it"]),
        ("The dam is cracked but they hide it #dam #lies via @gull", ["The dam is cracked", "they hide it"]),
        ("Wow. A fire at the U.S. plant in Salem, Oregon. 10/10", ["A fire at the U.S. plant in Salem, Oregon"]),
        ("自来水有毒，政府在隐瞒真相。", ["自来水有毒", "政府在隐瞒真相"]),
    ],
)
def test_phrases_are_whole_clauses_without_handles_links_or_mere_fillers(text, phrases):
    assert phrases_of(text) == phrases


def test_two_tabs_get_different_posts_and_a_second_reviewer_some_of_the_firsts(desk):
    assert desk.next("one", "a", "learn")["post"] != desk.next("two", "a", "learn")["post"]
    answer(desk, 8)
    assert [view["reason"] for view in answer(desk, 6, "b")].count("second") == 1
    assert desk.progress()["agreement"]["pairs"] == 1


def test_a_post_open_in_another_tab_does_not_bias_the_sample(desk):
    desk.open("other", "b", listed(desk, "echo")[0]["post"])
    assert sum(VIRAL in view["text"] for view in answer(desk, 12, mode="measure")) == 1


@pytest.mark.parametrize("sorted_matches", [20_000, 3])
def test_search_and_filters(desk, monkeypatch, sorted_matches):
    monkeypatch.setattr(queue, "_SORTED", sorted_matches)
    every = listed(desk)
    assert listed(desk, "GLO") == [item for item in every if "glow" in item["text"]]
    (variant,) = listed(desk, "@echo")
    assert (variant["text"], variant["copies"]) == (COPIES[-1], 40) and listed(desk, "d1-39") == [variant]
    assert listed(desk, '" OR *') == listed(desk, "?") == listed(desk, day="2024-03-02") == []

    one, two = every[:2]
    for view, verdict, reviewer in ((one, "misinformation", "Ana"), (one, "reliable", "Ben"), (two, "reliable", "ben")):
        give(desk, view, verdict, reviewer)
    wanted = [
        ({"show": "disputed"}, [one]),
        ({"show": "reliable"}, [two]),
        ({"show": "misinformation"}, []),
        ({"show": "unlabelled"}, every[2:]),
        ({"by": "BEN"}, [one, two]),
        ({"by": "Ana", "search": one["text"]}, [one]),
    ]
    for filters, items in wanted:
        assert {item["post"] for item in listed(desk, **filters)} == {item["post"] for item in items}


def test_labels_of_a_purged_day_or_a_file_can_be_found_and_corrected(desk, folder, encoder):
    drawn = desk.next("tab", "a", "measure")
    give(desk, listed(desk, "echo")[0], "reliable")
    adapt_day(folder, encoder, day=2, labels=[("the ferry sank", "fake")])
    assert settled(desk)["run"]["day"] == "2024-03-02"
    give(desk, drawn, "unsure")
    assert settled(desk)["random_labels"] == 0

    with open_run(folder).snapshot(writing=True) as snapshot:
        assert purge(snapshot, 1) == 120
    for words, verdict in (("n1 n2 n3 n4 glow sample", "misinformation"), ("ferry", "reliable")):
        (item,) = listed(desk, words)
        assert desk.open("tab", "a", item["post"])["label"] != verdict
        assert give(desk, item, verdict)["label"] == listed(desk, words, show=verdict)[0]["label"] == verdict


def queue_scores(folder):
    with (folder / "queue.csv").open(encoding="utf-8-sig") as stream:
        return {row["text"]: float(row["misinfo_score"]) for row in csv.DictReader(stream)}


def test_the_page_starts_from_the_runs_scores_with_its_hints_and_fact_checks(encoder, tmp_path):
    hints = [(text, float(label == "fake")) for text, label in topic("new", 80, 1)[:40]]
    options = {
        "hints": write_csv(tmp_path / "hints.csv", hints, ["text", "hint"]),
        "fact_checks": write_csv(tmp_path / "checks.csv", ["poison chip glow", "secret poison plot"], ["claim"]),
    }
    desk = labelling_of(folder := adapt_day(tmp_path / "run", encoder, ["poison chip glow"], **options))
    card = desk.open("tab", "a", listed(desk, "d1-0")[0]["post"])
    assert card["scoring"]["live"] and card["fact_check"]["verdict"] == "debunked"
    assert {item["text"]: item["score"] for item in listed(desk)} == pytest.approx(queue_scores(folder), abs=1e-3)


def test_another_methods_scores_stay_as_in_the_queue(folder):
    with closing(sqlite3.connect(folder / "posts.sqlite")) as database, database:
        database.execute("UPDATE runs SET method = 'canmd'")
    before = listed(desk := labelling_of(folder))
    scoring = answer(desk, 6)[4]["scoring"]
    assert (scoring["method"], scoring["live"], scoring["score"]) == ("canmd", False, scoring["stored"])
    assert [item["score"] for item in listed(desk)] == [item["score"] for item in before]


def test_posts_outside_the_sample_are_listed_and_asked(encoder, tmp_path):
    posts = [f"{text} x{i}" for i, text in enumerate(texts(topic("new", 1300)))]
    infodemic.adapt(posts, out=tmp_path, encoder=encoder, max_posts=1000)
    items = listed(desk := labelling_of(tmp_path))
    assert {item["text"]: item["score"] for item in items} == pytest.approx(queue_scores(tmp_path), abs=1e-3)
    assert [desk.next(str(tab), "a", "highest")["post"] for tab in range(20)] == [item["post"] for item in items[:20]]


def test_the_posts_of_a_decided_claim_come_only_if_drawn_and_then_blind(folder):
    *making, against = texts(topic("new", 80, 1))[:70]
    plant_claims(folder, (making, [against], None))
    desk = labelling_of(folder)
    infodemic.open(folder).set(1, verdict="false")
    views = answer(desk, 10)
    assert {view["reason"] for view in views if view["text"] in making} == {"random"}
    assert not any("inherited" in view for view in views if view["blind"])
    assert {item["text"] for item in listed(desk) if item["inherited"]} == {*making} - {view["text"] for view in views}
