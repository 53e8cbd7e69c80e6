"""Labels from several people's files, the list to read first, and the results in Python."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from desks import answer, pool_of, tally
from planted import texts, topic, truth, write_csv
from reviewers import plant_claims

import infodemic
from infodemic.store.labels import LabelStore
from infodemic.store.run_folder import open_run
from infodemic.text.repeats import post_key

POSTS = topic("new", 60)
OPPOSITE = {"fake": "real", "real": "fake"}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def adapt(out, encoder):
    def call(posts=POSTS, **options):
        target = {"id": range(len(posts)), "text": texts(posts)}
        return infodemic.adapt(target, out=out, encoder=encoder, **options).card.label_budget

    return call


def sheet(path, rows, posts=POSTS, columns=("id", "text", "label")):
    path.parent.mkdir(exist_ok=True)
    cells = ({"id": i, "text": text, "label": label if i in rows else None} for i, (text, label) in enumerate(posts))
    path.write_text("".join(json.dumps({name: row[name] for name in columns}) + "\n" for row in cells))
    return path


@pytest.mark.parametrize("how", ["together", "in turn", "saved over the first"])
def test_two_people_each_fill_in_half_of_a_sheet(adapt, tmp_path, how):
    first = sheet(tmp_path / "ana" / "labels.jsonl", range(30))
    if how != "together":
        assert adapt(labels=first) == 30
    second = sheet(first if how == "saved over the first" else tmp_path / "ben" / "labels.jsonl", range(30, 60))
    assert adapt(labels=[first, second] if how == "together" else second) == 60
    assert adapt(labels=sheet(second, range(31, 60))) == 59
    if how == "in turn":
        assert adapt(withdraw=first) == 29


def test_an_emptied_cell_in_a_file_of_ids_takes_back_its_own_label(adapt, tmp_path):
    for rows, count in ((range(20), 20), (range(1, 20), 19)):
        assert adapt(labels=sheet(tmp_path / "labels.jsonl", rows, columns=("id", "label"))) == count


@pytest.mark.parametrize("purged", [False, True])
def test_ids_that_fit_two_days_are_refused_until_the_day_is_named(out, tmp_path, cli, encoder, purged):
    days = {name: topic("new", 60, seed) for seed, name in enumerate(["monday.csv", "tuesday.csv"])}
    for name, posts in days.items():
        target = write_csv(tmp_path / name, list(enumerate(texts(posts))), ["id", "text"])
        infodemic.adapt(target, out=out, encoder=encoder, keep_days=1 if purged else None)
    file = sheet(tmp_path / "old.jsonl", range(50), days["monday.csv"], ("id", "label"))
    command = ["adapt", "--target", target, "--labels", file, "--encoder", encoder, "--out", out]
    code, _, notes = cli(*command)
    assert code == 2 and "--labels-day 1" in notes and "monday.csv" in notes and not tally(out).verdicts
    assert cli(*command, "--labels-day", "sunday.csv")[0] == 2
    assert cli(*command, "--labels-day", "monday.csv")[0] == (2 if purged else 0)
    expected = {
        post_key(text): "misinformation" if label == "fake" else "reliable" for text, label in days["monday.csv"][:50]
    }
    assert tally(out).verdicts == ({} if purged else expected)


def test_every_conflict_stays_listed_until_it_is_settled_and_labels_have_one_count(adapt, out, tmp_path, cli, encoder):
    viral = [*POSTS, *[(f"RT @u{i}: {POSTS[0][0]}", POSTS[0][1]) for i in range(5)]]
    adapt(viral)
    answer(LabelStore(out), POSTS[20][0], "misinformation" if POSTS[20][1] == "real" else "reliable", "Ana")
    flipped = [(text, OPPOSITE[label]) for text, label in POSTS[:12]]
    adapt(
        viral, labels=[write_csv(tmp_path / "a.csv", viral[:30] + viral[60:]), write_csv(tmp_path / "b.csv", flipped)]
    )
    target = write_csv(tmp_path / "posts.csv", texts(viral), ["text"])
    _, output, _ = cli("adapt", "--target", target, "--encoder", encoder, "--out", out)
    report, run = (out / "report.html").read_text(encoding="utf-8"), infodemic.run_summary(out)
    in_conflict = {post_key(text) for text in texts([*POSTS[:12], POSTS[20]])}
    assert {post_key(post["text"]) for post in run["conflicts"]} == in_conflict
    assert all(text in report.partition('id="conflicts"')[2] for text in texts(flipped))
    assert "conflict on 13 posts" in output and POSTS[1][0] in output and "b.csv: " in output
    assert "Labels: 30 different posts" in output and "labelled <b>30 different posts" in report
    assert run["label_budget"] == sum(run["labels"].values()) == 30

    workspace = infodemic.open(out)
    workspace.settle([POSTS[1][0], POSTS[20][0]], "fine")
    adapt(viral, labels=[tmp_path / "a.csv", tmp_path / "b.csv"])
    assert len(workspace.conflicts()) == 11
    adapt(viral, withdraw="b.csv")
    assert not len(workspace.conflicts()) and 'id="conflicts"' not in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("budget", "size"), [(None, 6), (15, 15)])
def test_the_list_to_read_counts_different_posts_with_no_label(adapt, out, budget, size):
    false = [post for post in POSTS if post[1] == "fake"]
    copies = [(f"RT @u{i}: {text}", label) for text, label in false for i in range(3)]
    adapt(POSTS + copies, labels=false[:8], budget=budget)
    queue = pl.read_csv(out / "queue.csv")
    listed = queue.filter(read_first=1)
    assert len(queue) == 150 and len(listed) == len(set(map(post_key, listed["text"]))) == size
    assert listed["labelled"].is_null().all() and queue["labelled"].drop_nulls().to_list() == ["misinformation"] * 32
    assert dict(queue["copies"].value_counts().rows()) == {4: 120, 1: 30}
    assert infodemic.run_summary(out)["to_read"] == size and (not budget or queue["misinfo_flag"].sum() == budget)


def test_triage_gives_the_queue_and_the_claims_with_no_folder(encoder, out):
    frame = pd.DataFrame({"text": [None, *texts(POSTS)], "copies": "mine"}, index=range(100, 161))
    labels = np.array([np.nan, *truth(POSTS)[:20], *[np.nan] * 40])
    found = infodemic.triage(frame, labels=labels, hints=[None] * 31 + truth(POSTS)[30:].tolist(), encoder=encoder)
    assert found.detector.card.label_budget == 20 and found.detector.card.details["hints"]["count"] == 30
    assert found.queue.index[-1] == 100 and found.queue["copies_previous"].eq("mine").all()

    again = infodemic.triage(
        pl.from_pandas(frame), None, labels, out, hints=[None] * 31 + truth(POSTS)[30:].tolist(), encoder=encoder
    )
    written = pl.read_csv(out / "queue.csv")
    assert again.queue.columns == written.columns == list(found.queue) and list(found.claims) == again.claims.columns
    assert written["misinfo_score"].to_list()[:-1] == found.queue["misinfo_score"].to_list()[:-1]


def test_a_model_is_paid_once_for_a_post_even_if_the_run_fails(adapt, out, monkeypatch):
    shown = []

    def model(posts):
        shown.extend(posts)
        return [float(dict(POSTS).get(post) == "fake") for post in posts]

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("infodemic.workflows.adapting.score_posts", lambda *_: 1 / 0)
        adapt(hints=model, count=25)
    for count in (25, 40):
        adapt(hints=model, count=count)
        assert len(shown) == len(set(shown)) == infodemic.run_summary(out)["hints"] == count
    adapt(withdraw="model")
    assert infodemic.run_summary(out)["hints"] == 0


def test_an_edit_refreshes_the_claims_and_the_report_without_a_fit(adapt, out, cli):
    adapt()
    plant_claims(out, (texts(POSTS[:4]), [], None), (texts(POSTS[4:7]), [], None))
    model = (out / "model" / "manifest.json").stat().st_mtime_ns
    assert cli("claims", out, "--author", "Ana", "merge", 2, 1)[0] == 0
    assert [row["posts"] for row in json.loads(cli("claims", out, "--json")[1])] == [7]
    assert infodemic.open(out).judgements()["author"].to_list() == ["Ana"]
    assert cli("claims", out, "set", 1, "--text", "=<b>The well</b>", "--verdict", "false", "--owner", "Ben")[0] == 0
    (row,) = pl.read_csv(out / "claims.csv").to_dicts()
    assert (row["claim_id"], row["posts"], row["verdict"], row["claim"]) == (
        2,
        7,
        "misinformation",
        "'=<b>The well</b>",
    )
    assert "=&lt;b&gt;The well" in (out / "report.html").read_text(encoding="utf-8")
    assert "#2   =<b>The well</b>" in cli("claims", out)[1] and cli("claims", out, "set", 5, "--note", "x")[0] == 2
    assert "text, verdict, owner" in cli("claims", out, "undo")[1]
    assert pl.read_csv(out / "claims.csv")["verdict"].to_list() == [None] and not list(out.glob("*edited*"))
    assert (out / "model" / "manifest.json").stat().st_mtime_ns == model


def test_the_first_posts_to_read_are_not_all_of_one_claim(adapt, out):
    adapt(budget=20)
    listed = pl.read_csv(out / "queue.csv").filter(read_first=1)["text"].to_list()
    plant_claims(out, (listed[:10], [], None))
    assert [post["text"] for post in infodemic.run_summary(out)["read_first"]] == [listed[0], *listed[10:14]]


@pytest.mark.parametrize("rows", [range(15, 60), range(5)])
@pytest.mark.parametrize("is_migrated", [False, True])
def test_a_sheet_that_overlaps_a_colleagues_takes_nothing_back(adapt, out, tmp_path, rows, is_migrated):
    adapt()
    file = tmp_path / "labels.jsonl"
    if is_migrated:
        for text, label in POSTS[:30]:
            verdict = "misinformation" if label == "fake" else "reliable"
            answer(LabelStore(out), text, verdict, "", kind="file", origin=file.name, target=pool_of(out).target)
    else:
        adapt(labels=sheet(file, range(30)))
    differing = [(text, OPPOSITE[label] if i == rows[0] else label) for i, (text, label) in enumerate(POSTS)]
    assert adapt(labels=sheet(file, rows, differing)) == len({*range(30), *rows})
    (conflict,) = infodemic.run_summary(out)["conflicts"]
    assert [one["by"] for one in conflict["labels"]] == ["labels.jsonl (1)", "labels.jsonl (2)"]


def test_ids_are_refused_when_the_same_posts_come_numbered_afresh(adapt, out, tmp_path):
    adapt()
    file = sheet(tmp_path / "ids.jsonl", range(20), columns=("id", "label"))
    with pytest.raises(infodemic.InputError, match="different posts on different days"):
        adapt(POSTS[::-1], labels=file)
    adapt(POSTS[::-1])
    adapt(POSTS[::-1], labels=file, labels_day=1)
    assert tally(out).verdicts.keys() == set(map(post_key, texts(POSTS[:20])))


def test_withdrawing_a_file_leaves_its_namesakes_and_brings_back_what_it_replaced(adapt, out, tmp_path, monkeypatch):
    for name, count, rating in (("ana", 30, "false"), ("ben", 10, "true")):
        (folder := tmp_path / name).mkdir()
        monkeypatch.chdir(folder)
        hints = write_csv(folder / "hints.csv", POSTS[:count], ["text", "hint"])
        checks = write_csv(folder / "checks.csv", [(POSTS[0][0], rating)], ["claim", "verdict"])
        adapt(labels=sheet(folder / "labels.jsonl", range(count, 2 * count)), hints=hints, fact_checks=checks)
    assert adapt(withdraw=["./labels.jsonl", "./hints.csv", "./checks.csv"]) == 30
    assert infodemic.run_summary(out)["hints"] == 30
    assert pl.read_csv(out / "queue.csv")["fact_check_verdict"].drop_nulls().unique().to_list() == ["debunked"]


def test_a_purge_reaches_the_outputs_of_its_own_run(out, encoder):
    for day, seed in (("01", 0), ("02", 1)):
        rumour = [f"zebrafish{day} poison chip glow hoax plot secret n{i}" for i in range(12)]
        target = {
            "text": [*rumour, *texts(topic("new", 40, seed))],
            "author": [f"writer{day}"] * 52,
            "date": [f"2024-03-{day}"] * 52,
        }
        infodemic.adapt(target, out=out, encoder=encoder, keep_days=1)
    held = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert b"writer02" in held and b"writer01" not in held and b"zebrafish01" not in held


def test_a_series_in_another_order_than_the_frame_is_refused(encoder):
    frame = pd.DataFrame({"text": texts(POSTS), "known": truth(POSTS)}).sample(frac=1, random_state=0)
    with pytest.raises(infodemic.InputError, match="another index"):
        infodemic.adapt(frame[["text"]], labels=frame["known"].sort_index(), encoder=encoder)


def test_an_edit_made_as_a_run_ends_reaches_its_outputs(adapt, out, monkeypatch):
    adapt()
    plant_claims(out, (texts(POSTS[:4]), [], None))
    monkeypatch.setattr("infodemic.store.run_folder._WAIT_SECONDS", 0)
    monkeypatch.setattr(
        "infodemic.workflows.publishing.check_not_held", lambda _: infodemic.open(out).set(1, owner="Ben")
    )
    adapt()
    assert pl.read_csv(out / "claims.csv")["owner"].to_list() == ["Ben"]


def test_an_edits_help_needs_no_run_folder(cli, out):
    code, printed = cli("claims", out, "set", "--help")[:2]
    assert code == 0 and "--verdict" in printed


def test_a_new_claim_that_a_run_holds_up_says_so_and_can_be_made_later(adapt, out, monkeypatch):
    adapt()
    monkeypatch.setattr("infodemic.store.database._WAIT_SECONDS", 0)
    workspace = infodemic.open(out)
    with open_run(out).posts(writing=True), pytest.raises(infodemic.InputError, match="is being written, by a run"):
        workspace.watch("hoax n1")
    assert workspace.judgements().is_empty()
    assert workspace.watch("hoax n1").claim in workspace.claims()["claim_id"]
