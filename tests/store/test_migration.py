"""Opening a stored folder changes it, so each test takes a copy."""

import shutil
import stat
from pathlib import Path

import polars as pl
import pytest
from mishaps import copied_at_each_step
from planted import texts, topic

import infodemic
from infodemic.store.labels import LabelStore
from infodemic.store.run_folder import open_run
from infodemic.store.shares import shares_by_day
from infodemic.store.snapshot import Snapshot
from infodemic.store.tally import Tally

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def old(tmp_path):
    """Version 1: 40 posts, a source, 8 labels from a file, 12 random answers and one that was undone."""
    return shutil.copytree(STORED / "format-1-run", tmp_path / "run")


def check_whole(folder):
    store, snapshot = open_run(folder), Snapshot.read(folder)
    history = store.labels.history()
    labels = Tally(history).labelled(snapshot.pool)
    assert (len(history), len(labels), labels.sampled.sum()) == (21, 20, 12)
    assert set(labels.texts) >= set(texts(topic("new", 8, seed=1)))
    assert (len(snapshot.sources[0]), snapshot.settings.seed, snapshot.run) == (12, 3, 1)
    with store.posts.reading() as database:
        posts = database.execute("SELECT post_id, text, score, flag FROM posts").fetchall()
    assert sorted(posts) == sorted(pl.read_csv(folder / "queue.csv").rows())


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
    assert (card.label_budget, card.trust.random_labels, len(open_run(old).posts.days())) == (20, 12, 1)
    assert not list(old.glob("queue-edited-*"))


def test_a_version_2_folder_opens_whole(tmp_path):
    folder = shutil.copytree(STORED / "format-2" / "run", tmp_path / "run")
    store, snapshot = open_run(folder), Snapshot.read(folder)
    tally = Tally(store.labels.history())
    assert {answer.kind for answer in store.labels.history()} == {"post", "claim", "settled", "file"}
    assert (len(tally.verdicts()), len(snapshot.hints), len(snapshot.checked)) == (23, 5, 1)
    assert sorted(snapshot.pool.texts) == sorted(texts(topic("new", 30, seed=2)))
    assert [(day.posts, day.random_labels) for day in shares_by_day(store.posts.days(), tally)] == [(40, 12), (30, 0)]
