"""The register and its pages over HTTP, in folders that are filled without an encoder."""

import random
import stat
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from unittest.mock import Mock

import pytest
from desks import add_run, claim_rows
from fastapi.testclient import TestClient

import infodemic
from benchmarks.desk import protocol
from benchmarks.running import run_benchmark
from infodemic.app.review.access import Access
from infodemic.app.review.app import review_app
from infodemic.app.review.desk import Desk
from infodemic.app.web import server
from infodemic.claims.matching import Match
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Hint
from infodemic.store.run_folder import RunFolder, open_run, unless_running
from infodemic.workflows.editing import Editor

DAM, PIPES, MAYOR, FERRY = (
    "the upper dam will burst and flood the valley",
    "green slime pours from kitchen pipes downtown",
    "our mayor fled by helicopter carrying gold bars",
    "every ferry was secretly sold to foreign pirates",
)
CHECK = FactCheck("1", "The dam is failing", url="https://checks.example/dam")


def add_day(folder, day, sizes):
    said = [(claim, f"{claim} says neighbour{day}x{i}") for claim, size in sizes.items() for i in range(size)]
    chatter = [random.Random(60 * day + i).randbytes(12).hex(" ", 4) for i in range(60)]
    texts = [text for _, text in said] + chatter
    add_run(
        folder,
        texts,
        hints={text: Hint(0.9, claim, "repeats") for claim, text in said} | dict.fromkeys(chatter, Hint(0.1, "")),
        matches=[Match(CHECK, 0.9, "repeats") if DAM in text else None for text in texts],
        dates=[f"2024-03-{day:02}T10:00:00"] * len(texts),
        authors=[f"user{i % 4}" for i in range(len(texts))],
    )


class Browser:
    def __init__(self, desk):
        self._client = TestClient(review_app(desk, Access("t"), "cpu"), headers={"Authorization": "Bearer t"})

    def __call__(self, path, reviewer="Ana", **body):
        return self._client.post(f"/api/{path}", json={"tab": "t", "reviewer": reviewer} | body).json()

    def edit(self, kind, request=None, **change):
        return self("edit", kind=kind, request=request or uuid.uuid4().hex, **change)

    def number(self, words):
        return self("claims", search=words)["items"][0]["claim"]

    def news(self, reviewer, **body):
        found = self("claims", reviewer, **body)["news"]
        return {kind: [(one["text"], one["added"]) for one in own["items"]] for kind, own in found.items()}


@pytest.fixture
def ask(tmp_path):
    (tmp_path / ".infodemic").mkdir()
    add_day(tmp_path, 1, {DAM: 8, PIPES: 6, MAYOR: 4})
    with closing(Desk(tmp_path)) as desk:
        yield Browser(desk)


def test_each_person_is_told_what_came_since_they_last_looked(ask, tmp_path):
    assert ask.news("Ana") == {}
    add_day(tmp_path, 2, {DAM: 3, PIPES: 40, FERRY: 5})
    second = {"back": [(DAM, 3)], "new": [(FERRY, 5)], "surging": [(PIPES, 40)]}
    assert ask.news("Ben") == ask.news("ben") == second
    assert [one["text"] for one in ask("claims", "Ben", news="new")["items"]] == [FERRY]
    add_day(tmp_path, 3, {DAM: 4})
    assert ask.news("Ben") == {"back": [(DAM, 4)]}
    assert ask.news("Ana") == {"back": [(DAM, 7)], "new": [(FERRY, 5)]}
    assert ask.news("Ana", caught_up=True) == ask.news("Ana") == {} != ask.news("Ben")


def test_sorting_filters_and_stories(ask, tmp_path):
    def listed(**listing):
        return [one["text"] for one in ask("claims", **listing)["items"]]

    dam, pipes, mayor = map(ask.number, ("dam", "slime", "MAYOR"))
    ask.edit("set", claim=pipes, field="owner", value="Ben")
    ask.edit("set", claim=mayor, field="verdict", value="reliable")
    assert listed(sort="posts") == [DAM, PIPES, MAYOR]
    assert listed(owner="Ben") == listed(search="ben") == listed(search=f"#{pipes}") == [PIPES]
    assert listed(verdict="none", owner="") == [DAM] and listed(status="published") == []
    first = ask("claims", search="dam")["items"][0]
    assert first["worded_by"] == "model" and first["example"].startswith(f"{DAM} says")

    add_day(tmp_path, 2, {})
    with open_run(tmp_path).posts(writing=True) as store:
        store.select("UPDATE claims SET story = CASE WHEN id = ? THEN 2 ELSE 1 END", pipes)
    assert listed(sort="posts", by_story=True) == [DAM, MAYOR, PIPES] and listed(sort="posts", story=1) == [DAM, MAYOR]
    assert ask("claims")["stories"] == {"1": {"name": DAM, "claims": 2, "posts": 12}}
    assert ask("claims", search="dam")["items"][0]["bars"] == [8, 0] and ask("claim", number=dam)["story_name"] == DAM


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_and_undos_the_register_is_that_of_the_workspace(ask, tmp_path, seed):
    rng, steps = random.Random(seed), []
    posts = [one["post"] for one in ask("search", search="says")["items"]]
    for _ in range(20):
        claim, other = rng.choices([one["claim"] for one in ask("claims")["items"]], k=2)
        own = [one["post"] for one in ask("claim", number=claim)["listed"]["items"]]
        kind, change = rng.choice(
            [
                ("merge", {"others": [other]}),
                ("split", {"posts": own[:2]}),
                ("move", {"posts": rng.sample(posts, 2), "stance": rng.choice(["repeats", "disputes", "unclear"])}),
                ("watch", {"value": "a new rumour", "posts": rng.sample(posts, 1)}),
                *[("undo", {"value": rng.choice(steps or [""])})] * 2,
            ]
        )
        steps += filter(None, [ask.edit(kind, claim=claim, **change).get("step")])
        shown = {(one["claim"], one["posts"], one["stances"]["disputes"]) for one in ask("claims")["items"]}
        stored = infodemic.open(tmp_path).claims().select("claim_id", "posts", "disputing").rows()
        assert {row for row in shown if row[1]} == {row for row in stored if row[1]}
    assert len(steps) > 8


def test_an_edit_that_is_sent_twice_counts_once_and_none_overwrites_unseen(ask):
    dam = ask.number("dam")
    for kind, change in (("watch", {"value": "a new rumour"}), ("set", {"field": "note", "value": "one"})):
        assert ask.edit(kind, kind, claim=dam, **change) == ask.edit(kind, kind, claim=dam, **change)
    assert ask.edit("set", claim=dam, field="note", value="two") == {"now": "one"}
    assert "has just changed" in ask.edit("reject", claim=dam, was="another fact-check")["detail"]
    assert ask("claims")["total"] == 4
    assert [step["did"] for step in ask("claim", number=dam)["steps"]] == ["set the note to “one”"]
    ask.edit("merge", claim=dam, others=[pipes := ask.number("slime")])
    assert "has just been merged" in ask.edit("set", claim=pipes, field="verdict", value="reliable")["detail"]


def test_the_log_has_labelled_posts_and_who_undid_a_step(ask):
    def log(claim):
        return {(one["author"], one["did"], one["undone_by"]) for one in ask("claim", number=claim)["steps"]}

    dam = ask.number("dam")
    posts = [one["post"] for one in ask("claim", number=dam)["listed"]["items"][:2]]
    ask.edit("label", claim=dam, posts=posts, value="reliable")
    ask.edit("set", claim=dam, field="note", value="one")
    assert log(dam) == {("Ana", "labelled 2 posts “fine”", None), ("Ana", "set the note to “one”", None)}
    for one in ask("claim", number=dam)["steps"]:
        ask.edit("undo", value=one["step"], reviewer="Ben")
    assert log(dam) == {("Ana", "labelled 2 posts “fine”", "Ben"), ("Ana", "set the note to “one”", "Ben")}
    assert log(ask.number("slime")) == set()


def test_a_search_for_a_number_puts_that_claim_first(ask):
    first, second, last = (one["claim"] for one in ask("claims")["items"])
    ask.edit("set", claim=first, field="note", value=f"Like claim {last}")
    assert ask.number(str(last)) == last
    ask.edit("merge", claim=second, others=[last])
    assert ask.number(str(last)) == second


def test_a_claim_is_not_worded_by_a_post_that_was_split_off(ask, tmp_path):
    dam = ask.number("dam")
    first, second, *_ = ask("claim", number=dam)["listed"]["items"]
    with open_run(tmp_path).posts(writing=True) as store:
        store.select("UPDATE claims SET wording = ?, by_model = 0 WHERE id = ?", first["text"], dam)
    made = ask.edit("split", claim=dam, posts=[first["post"]])
    assert [ask("claim", number=one)["text"] for one in (made["claim"], dam)] == [first["text"], second["text"]]
    ask.edit("undo", value=made["step"])
    assert ask("claim", number=dam)["text"] == first["text"]


def test_a_claims_page_has_the_name_and_the_figure_of_claims_csv(ask, tmp_path):
    add_day(tmp_path, 2, {DAM: 3})
    with open_run(tmp_path).posts(writing=True) as store:
        store.select("UPDATE claims SET wording = 'RT @gull: ' || wording || ' https://t.example/1', by_model = 0")
    page = ask("claim", number=(dam := ask.number("dam")))
    (row,) = (row for row in claim_rows(tmp_path) if row["claim_id"] == dam)
    assert (page["text"], page["in_last_run"], page["posts"]) == (row["claim"], row["posts"], 11) == (DAM, 3, 11)
    assert page["example"].startswith("RT @gull") and page["merged"] == []
    ask.edit("merge", claim=dam, others=[pipes := ask.number("slime")])
    assert ask("claim", number=pipes)["merged"] == [pipes]


def test_the_labels_export_has_each_posts_day(ask, tmp_path):
    add_day(tmp_path, 2, {DAM: 3})
    posts = [one["post"] for one in ask("search", search="dam")["items"]]
    ask.edit("label", posts=[posts[0], posts[-1]], value="reliable")
    assert infodemic.open(tmp_path).labels()["day"].to_list() == ["2024-03-02", "2024-03-01"]


def test_a_merge_keeps_both_notes(ask):
    dam, pipes = ask.number("dam"), ask.number("slime")
    for claim, note in ((dam, "one"), (pipes, "two")):
        ask.edit("set", claim=claim, field="note", value=note)
    step = ask.edit("merge", claim=dam, others=[pipes])["step"]
    assert ask("claim", number=dam)["decided"]["note"] == "one\ntwo"
    ask.edit("undo", value=step)
    assert [ask("claim", number=claim)["decided"]["note"] for claim in (dam, pipes)] == ["one", "two"]


def test_a_fact_check_and_an_account_list_only_what_repeats(ask):
    def checked():
        (check,) = ask("fact-checks")["items"]
        return check["posts"], len(ask("fact-check", search=check["key"])["listed"]["items"]), check["claims"]

    dam = ask.number("dam")
    assert checked() == (8, 8, [dam]) and ask("account", search="user0")["debunked_claims"] == 1
    ask.edit("accept", claim=dam, was=CHECK.claim)
    own = [one["post"] for one in ask("claim", number=dam)["listed"]["items"] if one["author"] == "user0"]
    ask.edit("move", claim=dam, posts=own, stance="disputes")
    assert checked() == (6, 6, [dam]) and ask("account", search="user0")["debunked_claims"] == 0
    assert "user0" not in [one["author"] for one in ask("claim", number=dam)["spread"]["top"]]
    ask.edit("reject", claim=dam, was=CHECK.claim)
    assert checked() == (0, 0, [])
    assert [one["author"] for one in ask("accounts", search="R3")["items"]] == ["user3"]


def test_an_edit_during_a_run_that_is_cancelled_still_reaches_the_files(ask, tmp_path, monkeypatch):
    refused, written, refresh = threading.Event(), threading.Event(), Editor.refresh

    def watched(editor):
        (written if (is_written := refresh(editor)) else refused).set()
        return is_written

    def write_claims(snapshot, register, manifest, folder):
        register.frame().write_csv(folder / "claims.csv")

    monkeypatch.setattr(Editor, "refresh", watched)
    monkeypatch.setattr("infodemic.workflows.editing.bundle", Mock())  # the folder has no detector
    monkeypatch.setattr("infodemic.workflows.editing.write_views", write_claims)
    monkeypatch.setattr("infodemic.store.run_folder._WAIT_SECONDS", 0)
    monkeypatch.setattr("infodemic.app.review.desk.QUIET_SECONDS", 0.05)
    with unless_running(tmp_path):
        ask.edit("set", claim=ask.number("dam"), field="note", value="Rang the mayor")
        assert refused.wait(30)
    assert written.wait(30) and "Rang the mayor" in (tmp_path / "claims.csv").read_text()


def test_a_run_waits_for_the_outputs_of_an_edit(ask, tmp_path, monkeypatch):
    def claim_the_folder():
        with run.claimed():
            return True

    def write_slowly(*_):
        claiming.append(runs.submit(claim_the_folder))
        wait(claiming, 0.3)

    with monkeypatch.context() as patch, ThreadPoolExecutor() as runs:
        patch.setattr("infodemic.workflows.editing.bundle", Mock())  # the folder has no detector
        patch.setattr("infodemic.workflows.editing.write_views", write_slowly)
        patch.setattr("infodemic.store.run_folder._WAIT_SECONDS", 0)
        run, claiming = RunFolder(tmp_path, []), []
        assert Editor(tmp_path).refresh() and claiming[0].result()


def test_a_new_claim_that_waits_for_a_run_holds_up_no_other_edit(ask, tmp_path, monkeypatch):
    dam, began, watch = ask.number("dam"), threading.Event(), Editor.watch
    monkeypatch.setattr(Editor, "watch", lambda *given, step: began.set() or watch(*given, step=step))
    with ThreadPoolExecutor() as colleagues:
        with open_run(tmp_path).posts(writing=True):
            making = colleagues.submit(ask.edit, "watch", value="a new rumour")
            assert began.wait(30)
            assert colleagues.submit(ask.edit, "set", claim=dam, field="note", value="one").result(20)["claim"] == dam
        assert ask("claim", number=making.result()["claim"])["text"] == "a new rumour"


def test_a_new_folder_is_made_private_and_one_with_other_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "run", lambda app, listener: None)
    infodemic.review(tmp_path / "new", 0)
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o700
    assert "no posts yet" in Browser(Desk(tmp_path / "new"))("claims")["detail"]
    with pytest.raises(infodemic.InputError, match="it holds"):
        infodemic.review(tmp_path, 0)


def test_the_benchmark_times_every_request(encoder, tmp_path, monkeypatch):
    for name, value in {"POSTS": 2000, "CLAIMS": 40, "DAYS": 2, "CHECKS": 5, "REPEATS": 2, "QUIET_SECONDS": 0}.items():
        monkeypatch.setattr(protocol, name, value)
    monkeypatch.setattr("infodemic.app.review.desk.QUIET_SECONDS", 1)
    page = run_benchmark("desk", None, tmp_path, "cpu", encoder, fill=True).read_text(encoding="utf-8")
    assert "| A merge, and its claim's page again | " in page and "| The largest claim, of 1" in page
