import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from planted import texts, topic

import infodemic
from infodemic.desk.pool import Pool
from infodemic.desk.snapshot import Snapshot
from infodemic.desk.store import LabelStore
from infodemic.desk.tally import Tally, merged
from infodemic.text.labelled import Labelled

TARGET = "ab" * 32


def add(store, text, verdict="misinformation", reviewer="a", draw=None, target=TARGET):
    return store.add(f"{reviewer} {text} {verdict}", reviewer, verdict, "", text, target, draw)


def test_many_writers_lose_nothing_and_a_resent_answer_counts_once(tmp_path):
    add(LabelStore(tmp_path), "0")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda i: add(LabelStore(tmp_path), str(i % 30)), range(60)))
    assert sorted(int(answer.text) for answer in LabelStore(tmp_path).history()) == list(range(30))


def test_undo_brings_back_the_earlier_answer_and_nothing_can_be_deleted(tmp_path):
    add(store := LabelStore(tmp_path), "post")
    store.undo(add(store, "post", "reliable"), "a")
    assert Tally(store.history()).verdict("post") == "misinformation" and len(store.history()) == 2
    with sqlite3.connect(store.path) as database, pytest.raises(sqlite3.Error, match="only grows"):
        database.execute("DELETE FROM answers")


def test_agreement_worked_on_paper(tmp_path):
    store = LabelStore(tmp_path)
    for post, verdicts in enumerate(["mm", "mm", "rr", "mr"]):
        for reviewer, verdict in zip("ab", verdicts, strict=True):
            add(store, str(post), {"m": "misinformation", "r": "reliable"}[verdict], reviewer)
    tally = Tally(store.history())
    assert (tally.agreement().share, tally.verdict("3")) == (0.75, "unsure")
    assert tally.agreement().kappa == pytest.approx((0.75 - 34 / 64) / (1 - 34 / 64))


def test_the_sample_counts_every_drawn_row_and_only_for_its_own_posts(tmp_path):
    viral = "the council has been putting dye in the water for years"
    pool, store = Pool([viral, f"RT @a: {viral}", "x", "y", "z"], "12345"), LabelStore(tmp_path)
    pool.order = np.array([0, 1, 2, 3, 4])  # the retweet, the post, x, y, z
    add(store, viral)
    add(store, "z")
    add(store, "x", "reliable", draw=2, target=pool.target)
    tally = Tally(store.history())
    labels = tally.labels(pool)
    assert [(x.post_id, x.verdict, x.sampled) for x in labels] == [
        ("2", "misinformation", True),
        ("1", "misinformation", True),
        ("3", "reliable", True),
        ("", "misinformation", False),
    ]
    assert not any(label.sampled for label in tally.labels(Pool([viral, "x", "new"], "123")))
    once = merged(Labelled.of(), labels)
    assert merged(once, labels).checksum() == once.checksum()


def test_labels_export_and_carry_over_to_tomorrows_posts(run, encoder, tmp_path, cli, caplog):
    from infodemic.models.detector import text_hashes

    pool, store, verdicts = Snapshot.read(run).pool, LabelStore(run), dict(topic("new", 120))
    store.add_target(pool.target, text_hashes(pool.texts), pool.texts)
    for draw, row in enumerate(pool.order[:30]):
        text = pool.texts[row]
        add(store, text, "misinformation" if verdicts[text] == "fake" else "reliable", draw=draw, target=pool.target)
    stored = store.path.read_bytes()

    assert cli("review", run, "--export", tmp_path / "labels.csv")[0] == 0
    (own := tmp_path / "own.csv").write_text("text,label\nmine,fake\n")
    assert cli("review", run, "--export", own)[0] == 2 and "mine" in own.read_text()
    for out in (None, run):
        card = infodemic.adapt(pool.texts[::-1], labels=tmp_path / "labels.csv", out=out, encoder=encoder).card
        assert (card.label_budget, card.trust.random_labels) == (60, 30)  # 30 were given to the first run

    card = infodemic.adapt(texts(topic("new", 120, seed=5)), out=run, encoder=encoder).card
    assert (card.label_budget, card.trust.random_labels) == (30, 0) and "drifted" not in caplog.text
    infodemic.adapt(texts(topic("old", 120)), out=run, encoder=encoder)
    assert "drifted" in caplog.text and "drifted" in (run / "report.html").read_text(encoding="utf-8")
    assert store.path.read_bytes() == stored


def test_a_damaged_store_is_left_alone(run, encoder):
    (run / "labels.sqlite").write_bytes(b"damaged" * 99)
    with pytest.raises(infodemic.InputError, match="left as it is"):
        infodemic.adapt(texts(topic("new", 50)), out=run, encoder=encoder)
    assert (run / "labels.sqlite").read_bytes() == b"damaged" * 99
