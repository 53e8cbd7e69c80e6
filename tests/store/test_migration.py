"""Opening a stored folder changes it, so each test takes a copy."""

import json
import shutil
import sqlite3
import stat
from pathlib import Path

import polars as pl
import pytest
from desks import tally
from mishaps import copied_at_each_step
from planted import texts, topic, write_csv

import infodemic
from infodemic.store.labels import LabelStore
from infodemic.store.run_folder import open_run

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def old(tmp_path):
    """Version 1: 40 posts, a source, 8 labels from a file, 12 random answers and one that was undone."""
    return shutil.copytree(STORED / "format-1-run", tmp_path / "run")


@pytest.fixture
def with_claims(tmp_path):
    """Version 2, as 0.3 wrote it: two days, each with claims and a random sample."""
    return shutil.copytree(STORED / "format-2-claims" / "run", tmp_path / "run")


def check_whole(folder):
    with open_run(folder).snapshot() as snapshot:
        store = snapshot.store
        labels = snapshot.tally.labelled(store.pool(1))
        assert (len(LabelStore(folder).history()), len(labels), labels.sampled.sum()) == (21, 20, 12)
        assert set(labels.texts) >= set(texts(topic("new", 8, seed=1)))
        assert (len(store.sources()[0]), store.settings()["seed"], snapshot.run.id) == (12, 3, 1)
        posts = store.select("SELECT post_id, text, score, flag FROM posts")
    assert sorted(posts) == sorted(pl.read_csv(folder / "queue.csv").rows())


def check_claims_whole(folder):
    released = json.loads((STORED / "format-2-claims" / "summary.json").read_bytes())
    workspace = infodemic.open(folder)
    summary, kept = workspace.summary(), released.keys() - {"top_claims", "read_first", "claims"}
    summary["days"] = [{name: day[name] for name in released["days"][0]} for day in summary["days"]]
    assert {name: summary[name] for name in kept} == {name: released[name] for name in kept}
    same = ["claim_id", "posts", "disputing", "reach", "first_seen", "last_seen", "labelled_fine"]
    rows = {row["claim_id"]: row for row in summary["top_claims"]}
    for row in released["top_claims"]:
        assert [rows[row["claim_id"]][name] for name in same] == [row[name] for name in same]
        assert rows[row["claim_id"]]["claim"] == row["claim"].removeprefix("RT @u1: ")
    assert (rows[1]["verdict"], rows[1]["fact_check_url"]) == ("misinformation", "https://example.com/check/1")
    first_day = workspace.history().filter(date="2024-03-01")
    assert first_day.select("claim_id", "posts").rows() == list(enumerate([12, 8, 5, 9, 12, 8, 4], 1))
    with open_run(folder).snapshot() as snapshot:
        store = snapshot.store
        assert (len(store.hints([])), len(store.fact_checks()), len(store.sources()[0])) == (12, 2, 12)
        assert [day.random_labels for day in snapshot.shares] == [20, 20]
        assert snapshot.shares[0].share.value == released["days"][0]["share"]["value"]


def test_a_version_1_label_store_opens_whole(tmp_path):
    shutil.copy(STORED / "format-1" / "labels.sqlite", tmp_path)
    assert [(a.reviewer, a.verdict, a.post_id, a.text, a.draw, a.undone) for a in LabelStore(tmp_path).history()] == [
        ("first", "misinformation", "1", "hoax n1", None, True),
        ("second", "reliable", "2", "report n2", 0, False),
    ]
    assert LabelStore(tmp_path).targets(["ab" * 32])[1] == ["hoax n1", "report n2"]


def test_a_kill_at_any_step_of_the_migration_loses_nothing(old, tmp_path):
    old.chmod(0o755)
    with copied_at_each_step(old, tmp_path / "kills") as kills:
        open_run(old)
    assert len(kills) > 20 and stat.S_IMODE(old.stat().st_mode) == 0o700
    for folder in [old, *kills]:
        check_whole(folder)


def test_the_next_run_uses_every_label_and_the_same_sample(old, encoder):
    card = infodemic.adapt(texts(topic("new", 40)), out=old, encoder=encoder).card
    assert (card.label_budget, card.trust.random_labels, len(infodemic.open(old).days())) == (20, 12, 1)
    assert not list(old.glob("queue-edited-*"))


def test_a_version_2_folder_opens_whole(tmp_path):
    folder = shutil.copytree(STORED / "format-2" / "run", tmp_path / "run")
    assert {answer.kind for answer in LabelStore(folder).history()} == {"post", "claim", "settled", "file"}
    with open_run(folder).snapshot() as snapshot:
        store = snapshot.store
        assert (len(snapshot.tally.verdicts), len(store.hints([])), len(store.fact_checks())) == (23, 5, 1)
        assert sorted(store.pool(2).texts) == sorted(texts(topic("new", 30, seed=2)))
        assert [(day.posts, day.random_labels) for day in snapshot.shares] == [(40, 12), (30, 0)]


def test_a_kill_at_any_step_from_version_2_loses_no_claim_or_figure(with_claims, tmp_path):
    with copied_at_each_step(with_claims, tmp_path / "kills") as kills:
        infodemic.open(with_claims).summary()
    assert len(kills) > 20
    for folder in [with_claims, *kills]:
        check_claims_whole(folder)


def test_a_migrated_folder_knows_its_posts_and_keeps_its_claims(with_claims, encoder):
    with sqlite3.connect(with_claims / "posts.sqlite") as database:
        before = sorted(database.execute("SELECT post_id, CAST(claim_id AS INTEGER) FROM posts"))
    database.close()
    days = [STORED / "format-2-claims" / f"day{day}.csv" for day in (1, 2)]
    infodemic.adapt(days, out=with_claims, encoder=encoder)
    workspace = infodemic.open(with_claims)
    assert workspace.days().select("date", "posts").rows() == [("2024-03-01", 60), ("2024-03-02", 68)]
    assert sorted(workspace.posts().select("id", "claim_id").rows()) == before


@pytest.mark.parametrize("how", ["by its report", "given again", "on disk"])
def test_a_version_1_labels_file_is_withdrawn_by_its_name(old, encoder, tmp_path, how):
    file, posts = tmp_path / "labels.csv", texts(topic("new", 40))
    if how == "by its report":
        report = (old / "report.html").read_text(encoding="utf-8")
        (old / "report.html").write_text(report.replace("the labels given", "labels.csv"), encoding="utf-8")
    else:
        write_csv(file, topic("new", 8, seed=1))
    if how == "given again":
        infodemic.adapt(posts, labels=file, out=old, encoder=encoder)
        file.unlink()
    assert infodemic.adapt(posts, withdraw=file, out=old, encoder=encoder).card.label_budget == 12
    assert not tally(old).given


def test_a_version_3_folder_opens_whole_and_runs_again(tmp_path):
    folder = shutil.copytree(STORED / "format-3-run" / "run", tmp_path / "run")
    released = json.loads((STORED / "format-3-run" / "frames.json").read_bytes())
    workspace = infodemic.open(folder)
    for name, columns in released.items():
        assert getattr(workspace, name)().select(*columns).to_dict(as_series=False) == columns, name
    with open_run(folder).snapshot() as snapshot:
        store = snapshot.store
        assert (len(store.hints([])), len(store.fact_checks()), len(store.sources()[0])) == (12, 2, 12)
    infodemic.adapt(texts(topic("new", 40, seed=5)), out=folder, encoder=str(STORED / "format-3-run/run/model/encoder"))
    decided = workspace.claims().filter(claim_id=1).select("claim", "verdict", "owner")
    assert decided.rows() == [("the secret chip", "misinformation", "second")]
