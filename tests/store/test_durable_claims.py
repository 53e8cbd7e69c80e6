"""Claims from day to day, and what people decide of them. Posts are grouped by their words here."""

import numpy as np
import pytest
from desks import add_run, answer, claim_rows

import infodemic
from infodemic.claims.matching import Match
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Hint
from infodemic.sources.fact_checks import read_fact_checks
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.store.claiming import decided_claims, known_claims
from infodemic.store.labels import LabelStore
from infodemic.store.recording import purge
from infodemic.store.run_folder import open_run

STORIES = {
    "dam": "the northern dam cracked overnight and engineers fled",
    "mast": "phone masts killed every starling around the harbour",
    "well": "agents poured blue powder into village wells",
}
CHECK = FactCheck("7", "The dam has cracked", url="https://example.com/dam")


def posts(day, lone=100, **sizes):
    made = [f"{STORIES[name]} {name}{day}x{i}" for name, size in sizes.items() for i in range(size)]
    return made + [f"{day}lone{i} {day}a{i} {day}b{i}" for i in range(lone)]


def run_day(folder, day, texts=None, options=(), **sizes):
    texts = texts or posts(day, **sizes)
    ids, dates = [f"{day}-{i}" for i in range(len(texts))], [f"2024-03-{day:02}T12:00"] * len(texts)
    return by_story(add_run(folder, texts, **{"ids": ids, "dates": dates} | dict(options)))


def by_story(folder):
    return {name: row for row in claim_rows(folder) for name, story in STORIES.items() if story in row["claim"]}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(infodemic.Workspace, "refresh", lambda self: None)  # these folders have no detector
    run_day(tmp_path, 1, dam=12, mast=6)
    return infodemic.open(tmp_path, author="Ana")


def test_a_claim_keeps_its_number_wording_and_fact_check_when_it_surges(tmp_path):
    matches = [Match(CHECK, 0.9, "repeats")] * 5 + [None] * 112
    first = run_day(tmp_path, 1, options={"matches": matches}, dam=5, mast=12)
    history = infodemic.open(tmp_path).history().rows()
    second = run_day(tmp_path, 2, dam=80, well=20)
    same = ("claim_id", "claim", "fact_check_url", "story_id")
    assert [second["dam"][name] for name in same] == [first["dam"][name] for name in same] and first["dam"]["stance"]
    shown = {
        name: (row["change"], row["posts_before"], row["posts_now"], row["posts_all_days"])
        for name, row in second.items()
    }
    assert shown == {"dam": ("growing", 5, 80, 85), "well": ("new", 0, 20, 20), "mast": ("gone", 12, 0, 12)}
    assert len({row["story_id"] for row in second.values()} - {None}) == 3
    assert infodemic.open(tmp_path).history().filter(date="2024-03-01").rows() == history

    third = run_day(tmp_path, 3, mast=1)
    assert (third["mast"]["claim_id"], third["mast"]["posts"]) == (first["mast"]["claim_id"], 1)


def test_yesterdays_strays_stay_out_of_todays_claim_and_this_mornings_join_it(tmp_path):
    yesterday = posts(1, dam=2)
    run_day(tmp_path, 1, yesterday)
    run_day(tmp_path, 2, mast=2)
    texts = yesterday + posts(5, dam=4, mast=2)
    ids = [f"1-{i}" for i in range(102)] + [f"late{i}" for i in range(106)]
    found = run_day(tmp_path, 2, texts, {"ids": ids, "dates": ["2024-03-01T12:00"] * 102 + ["2024-03-02T20:00"] * 106})
    assert (found["dam"]["posts_all_days"], found["mast"]["posts_all_days"]) == (4, 4)
    assert (found["dam"]["posts_before"], found["dam"]["posts_now"]) == (2, 4)


def test_a_first_file_of_several_days_is_compared_by_halves(tmp_path):
    dates = ["NaT", *["2025-03-05"] * 19, *["2025-03-03"] * 60, *["2025-03-04"] * 40]
    row = run_day(tmp_path, 1, options={"dates": dates}, dam=20)["dam"]
    assert (row["first_seen"], row["last_seen"], row["change"]) == ("2025-03-05 00:00:00",) * 2 + ("new",)


def test_one_label_speaks_for_one_post_and_a_verdict_for_the_claim(workspace, tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("labelled"), posts(1, dam=40, mast=40)
    assert list(run_day(folder, 1, texts, {"scores": [0.7] * 40 + [0.5] * 140})) == ["dam", "mast"]
    answer(LabelStore(folder), texts[0], "reliable")
    answer(LabelStore(folder), texts[40], "misinformation")
    assert list(by_story(folder)) == ["dam", "mast"]
    for text in texts[1:20]:
        answer(LabelStore(folder), text, "reliable")
    assert list(by_story(folder)) == ["mast", "dam"]
    infodemic.open(folder).set(by_story(folder)["dam"]["claim_id"], verdict="False")
    assert list(by_story(folder)) == ["dam", "mast"]


def test_a_small_rumour_comes_before_a_large_news_story_unless_that_is_debunked(tmp_path_factory):
    options = {"scores": [0.7] * 4 + [0.3] * 440}
    assert list(run_day(tmp_path_factory.mktemp("a"), 1, None, options, dam=4, mast=40, lone=400)) == ["dam", "mast"]
    options["matches"] = [None] * 10 + [Match(CHECK, 0.9, "repeats")] * 34 + [None] * 400
    found = run_day(tmp_path_factory.mktemp("b"), 1, None, options, dam=4, mast=40, lone=400)
    assert [(name, row["fact_check"]) for name, row in found.items()] == [("mast", "7"), ("dam", None)]


def test_a_disputed_claim_comes_before_one_that_scores_a_little_higher(workspace, tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("disputed"), posts(1, dam=6, mast=5)
    found = run_day(folder, 1, texts, {"scores": [0.4] * 6 + [0.45] * 105})
    assert list(found) == ["mast", "dam"]
    infodemic.open(folder).move(texts[0], found["dam"]["claim_id"], "disputes")
    assert [(name, row["disputing"]) for name, row in by_story(folder).items()] == [("dam", 1), ("mast", 0)]


@pytest.mark.parametrize(("viral", "first"), [(0, "dam"), (5, "mast")])
def test_reach_breaks_a_tie(tmp_path, viral, first):
    reach = np.where(np.arange(110) == viral, 5000.0, 2.0)
    assert next(iter(run_day(tmp_path, 1, options={"reach": reach}, dam=5, mast=5))) == first


def test_judgements_hold_in_later_runs_and_can_be_undone(workspace):
    dam, mast = (row["claim_id"] for row in by_story(workspace.path).values())
    workspace.set(mast, verdict="fake", owner="Ben", status="Checking")
    merged, stray = workspace.merge(dam, mast), posts(1, dam=1)[0]
    workspace.move(stray, None)
    workspace.set(mast, text="Something broke", note="=1+1")  # the old number leads to the claim
    run_day(workspace.path, 2, [f"RT @a: {stray}", *posts(2, dam=3, mast=4)])
    (row,) = claim_rows(workspace.path)
    said = [row[name] for name in ("claim_id", "claim", "worded_by", "verdict", "status", "owner", "note")]
    assert said == [dam, "Something broke", "person", "misinformation", "checking", "Ben", "=1+1"]
    assert workspace.history()["posts"].to_list() == [17, 7]

    workspace.undo()
    workspace.undo(merged)
    found = {name: (row["posts_all_days"], row["verdict"]) for name, row in by_story(workspace.path).items()}
    assert found == {"dam": (14, None), "mast": (10, "misinformation")}
    assert workspace.judgements().select("author", "undone").unique().sort("undone").rows() == [("Ana", 0), ("Ana", 1)]


def test_an_edit_that_cannot_be_right_is_refused(workspace):
    workspace.set(1, verdict="true")
    workspace.set(2, verdict="false")
    for edit, message in [
        (lambda: workspace.merge(1, 2), "opposite verdicts"),
        (lambda: workspace.merge(1, 1), "only claim 1"),
        (lambda: workspace.set(9, note="x"), "no claim 9"),
        (lambda: workspace.set(1), "something to set"),
        (lambda: workspace.set(1, status="done"), "'published'"),
        (lambda: workspace.label("never posted", "fake"), "never posted"),
        (lambda: workspace.undo("nothing"), "No step"),
    ]:
        with pytest.raises(infodemic.InputError, match=message):
            edit()
    assert len(workspace.judgements()) == 2


def test_hints_regroup_todays_claims_but_not_judged_ones_and_no_number_is_reused(workspace):
    texts = posts(1, dam=12, mast=6)
    hints = {text: Hint(0.9, "The dam broke the phone masts", "repeats") for text in texts[:18]}
    run_day(workspace.path, 1, texts, {"hints": hints})
    (row,) = claim_rows(workspace.path)
    assert (row["claim_id"], row["claim"], row["worded_by"], row["posts"]) == (
        1,
        "The dam broke the phone masts",
        "model",
        18,
    )
    workspace.set(2, status="checking")
    assert claim_rows(workspace.path)[0]["status"] == "checking"

    apart = {text: Hint(0.9, STORIES["dam" if i < 12 else "mast"], "repeats") for i, text in enumerate(texts[:18])}
    run_day(workspace.path, 1, texts, {"hints": apart})
    assert [(row["claim_id"], row["posts"]) for row in claim_rows(workspace.path)] == [(1, 18)]
    assert run_day(workspace.path, 2, well=5)["well"]["claim_id"] == 3


def test_a_purge_keeps_numbers_figures_and_a_judged_claims_wording(workspace):
    history, first = workspace.history().rows(), by_story(workspace.path)
    workspace.set(first["mast"]["claim_id"], verdict="false")
    run_day(workspace.path, 2, well=4)
    with open_run(workspace.path).snapshot(writing=True) as snapshot:
        assert purge(snapshot, 1) == 118
    assert workspace.history().filter(date="2024-03-01").rows() == history
    wordings = dict(workspace.claims().select("claim_id", "claim").rows())
    assert [wordings[first[name]["claim_id"]] for name in ("dam", "mast")] == [
        "(its posts were purged)",
        first["mast"]["claim"],
    ]
    assert run_day(workspace.path, 3, mast=5)["mast"]["verdict"] == "misinformation"


def test_an_account_that_disputes_a_claim_does_not_spread_it(workspace, tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("accounts"), posts(1, dam=4, lone=50)
    run_day(folder, 1, texts, {"authors": ["ann", "ann", "bob", "cat"] + ["dee"] * 50})
    desk = infodemic.open(folder)
    desk.set(1, verdict="false")
    desk.move(texts[3], 1, "disputes")
    found = {
        author: rest for author, *rest in desk.accounts().select("author", "posts", "claims", "debunked_claims").rows()
    }
    assert found == {"ann": [2, 1, 1], "bob": [1, 1, 1], "cat": [1, 0, 0], "dee": [50, 0, 0]}


def test_a_split_holds_tomorrow_and_its_undoing_takes_its_verdict_and_later_posts_back(workspace):
    texts = [f"the ferry sank at the northern dam with all aboard {i}" for i in range(3)]
    run_day(workspace.path, 2, [*texts, *posts(2, dam=5)])
    dam = by_story(workspace.path)["dam"]["claim_id"]
    workspace.move(texts, dam)
    split = workspace.split(dam, texts, step="once")
    assert workspace.split(dam, texts, step="once") == split and split.claim not in (1, 2)
    workspace.set(split.claim, verdict="false")
    run_day(workspace.path, 3, ["the ferry sank at the northern dam with all aboard, they say", *posts(3, dam=2)])
    today = workspace.posts().filter(day="2024-03-03").drop_nulls("claim_id")
    assert today.select("claim_id", "inherited").rows() == [(split.claim, "misinformation"), (dam, None), (dam, None)]
    workspace.undo(split)
    assert [(row["claim_id"], row["posts"], row["verdict"]) for row in claim_rows(workspace.path) if row["posts"]] == [
        (dam, 3, None)
    ]


def test_a_claim_that_is_watched_for_gets_the_posts_at_hand_and_later_ones(workspace):
    texts = posts(2, well=1)
    run_day(workspace.path, 2, texts)
    watched = workspace.watch(STORIES["well"])
    assert by_story(workspace.path)["well"]["posts"] == 0
    assert run_day(workspace.path, 2, texts)["well"]["posts"] == 1
    assert run_day(workspace.path, 3, well=2)["well"]["posts_all_days"] == 3
    workspace.undo(watched)
    assert watched.claim not in workspace.claims()["claim_id"] and watched.claim not in workspace.posts()["claim_id"]


def test_a_rejected_fact_check_stays_rejected_and_an_attached_one_covers_the_posts(workspace):
    options = {"matches": [Match(CHECK, 0.9, "repeats")] * 4 + [None] * 100}
    mast = run_day(workspace.path, 2, None, options, mast=4)["mast"]
    workspace.fact_check(mast["claim_id"], None)
    assert mast["fact_check"] == "7" and run_day(workspace.path, 3, None, options, mast=4)["mast"]["fact_check"] is None
    assert workspace.posts()["fact_check"].is_null().all()
    workspace.fact_check(mast["claim_id"], FactCheck("own", "Masts kill birds", url="https://example.com/masts"))
    assert workspace.posts()["fact_check"].drop_nulls().to_list() == ["own"] * 14
    with pytest.raises(infodemic.InputError, match="http or https"):
        workspace.fact_check(1, FactCheck("x", "x", url="javascript:alert(1)"))


def test_verdicts_are_read_back_as_fact_checks(workspace, cli, tmp_path_factory):
    for number, verdict in ((1, "false"), (2, "true"), (workspace.watch("Nobody knows").claim, "unsure")):
        workspace.set(number, verdict=verdict, text=f"Claim “{number}”")
    file = tmp_path_factory.mktemp("export") / "verdicts.json"
    assert [cli("claims", workspace.path, "export", file)[0] for _ in range(2)] == [0, 0]
    checks = read_fact_checks([file], Reader(ReadOptions()))
    assert [(one.claim, one.verdict) for one in checks] == [
        ("Claim “1”", "debunked"),
        ("Claim “2”", "confirmed"),
        ("Claim “3”", "neither"),
    ]


def test_a_claims_spread_leaves_out_those_who_dispute_it(workspace, tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("spread"), posts(1, dam=8, lone=50)
    options = {
        "authors": ["critic", *"aabcdef", *["other"] * 50],
        "dates": np.datetime64("2024-03-01T09:00") + np.arange(58),
        "reach": [1000, 10, 30, 20, 15, 10, 10, 5, *[0] * 50],
        "shared_links": [("https://www.news.example/a",)] * 3 + [("http://news.example/b",)] + [()] * 54,
    }
    run_day(folder, 1, texts, options)
    infodemic.open(folder).move(texts[0], 1, "disputes")
    with open_run(folder).snapshot() as snapshot:
        spread = snapshot.spread(1)
    assert (spread.accounts, spread.top[0].author, spread.top_share) == (6, "a", 0.95)
    assert (spread.links, spread.domains) == ([("https://www.news.example/a", 2)], [("news.example", 3)])
    assert spread.queue.posts.texts[spread.earliest[0]] == texts[1] and by_story(folder)["dam"]["first_author"] == "a"


def test_a_verdict_teaches_as_a_fact_check_and_one_claim_reads_as_it_does_among_all(workspace):
    workspace.merge(1, 2)
    workspace.move(posts(1, lone=1), 1, "disputes")
    workspace.set(1, verdict="false", text="It all broke")
    with open_run(workspace.path).snapshot() as snapshot:
        taught = decided_claims(snapshot.store, snapshot.decisions)
        assert [entry.row() for entry in snapshot.entries([2])] == workspace.claims().to_dicts()
    assert {check.verdict for check in taught} == {"debunked"} and taught[0].claim == "It all broke"
    assert all(any(story in check.claim for check in taught) for story in (STORIES["dam"], STORIES["mast"]))


def test_the_few_posts_past_an_exports_midnight_are_not_the_day_that_is_compared(tmp_path):
    for day, sizes in ((1, {"mast": 30}), (2, {"dam": 30}), (9, {"well": 30})):
        texts = posts(day, **sizes)
        dates = [f"2024-03-{day:02}T12:00"] * 126 + [f"2024-03-{day + 1:02}T00:10"] * 4
        found = run_day(tmp_path, day, texts, {"dates": dates})
        changes = {name: (row["change"], row["posts_before"], row["posts_now"]) for name, row in found.items()}
        if day > 1:
            assert changes == {next(iter(sizes)): ("new", 0, 30), {2: "mast", 9: "dam"}[day]: ("gone", 30, 0)}


def test_a_purged_day_that_is_given_again_keeps_its_figures(workspace):
    history = workspace.history().rows()
    run_day(workspace.path, 2, well=4)
    with open_run(workspace.path).snapshot(writing=True) as snapshot:
        purge(snapshot, 1)
    run_day(workspace.path, 1, dam=12, mast=6)
    assert workspace.history().filter(date="2024-03-01").rows() == history and workspace.days()["posts"][0] == 118


def test_a_stray_post_on_a_known_claim_does_not_lead(workspace):
    assert list(run_day(workspace.path, 2, None, {"scores": [0.99] + [0.4] * 105}, dam=1, mast=5)) == ["mast", "dam"]


def test_a_models_sentence_for_a_decided_claims_posts_makes_no_twin(workspace):
    texts, dam = posts(1, dam=12, mast=6), by_story(workspace.path)["dam"]["claim_id"]
    workspace.set(dam, verdict="false")
    hints = {text: Hint(0.9, "A reservoir wall has failed", "repeats") for text in [*texts[:12], *texts[18:22]]}
    run_day(workspace.path, 1, texts, {"hints": hints})
    assert [(row["posts"], row["verdict"]) for row in claim_rows(workspace.path)] == [(16, "misinformation"), (6, None)]


def test_a_claims_examples_are_posts_that_were_compared_in_full_and_only_a_typed_wording_is_a_persons(workspace):
    watched = workspace.watch("The bridge has closed").claim
    with open_run(workspace.path).snapshot(writing=True) as snapshot:
        snapshot.store.select("UPDATE posts SET clarity = 0 WHERE text NOT LIKE '%dam1x1%'")
        known = known_claims(snapshot.store, snapshot.decisions)
    assert sorted(len(claim.examples) for claim in known) == [0, 3, 6]  # with none that is clear, any will do
    assert [claim.id for claim in known if claim.by_person] == [watched]
