import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from desks import answer

from infodemic import InputError
from infodemic.records.judgements import Answer, Judgement
from infodemic.store.labels import LabelStore
from infodemic.store.pool import Pool
from infodemic.store.tally import Tally
from infodemic.text.repeats import post_key

TARGET = "ab" * 32
VIRAL = "the council has been putting dye in the water for years"


@pytest.fixture
def store(tmp_path):
    return LabelStore(tmp_path)


def add(store, text, verdict="misinformation", reviewer="a", draw=None, target=TARGET, post_id=""):
    return answer(store, text, verdict, reviewer, post_id=post_id, target=target, draw=draw)


def add_claim(store, texts, pool):
    answers = [Answer("misinformation", text, "", pool.target, "a", kind="claim", origin="7") for text in texts]
    return store.add([*answers, Judgement("verdict", 7, "misinformation", author="a")], "r")


def verdict(store, text):
    return Tally(store.history()).verdicts[post_key(text)]


def test_many_writers_lose_nothing_and_a_resent_answer_counts_once(store):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda i: answer(store, str(i % 30), batch=f"b{i % 30}"), range(60)))
    assert sorted(int(one.text) for one in store.history()) == list(range(30))


def test_undo_brings_back_the_earlier_answer_and_nothing_can_be_deleted(store):
    add(store, "post")
    slip, revision = add(store, "post", "reliable"), store.revision()
    store.undo(slip, "a")
    assert verdict(store, "post") == "misinformation" and len(store.history()) == 2 and store.revision() > revision
    with sqlite3.connect(store.path) as database, pytest.raises(sqlite3.Error, match="only grows"):
        database.execute("DELETE FROM answers")


def test_answering_any_variant_changes_the_group_and_a_names_case_does_not_matter(store):
    add(store, VIRAL, reviewer="Ben")
    add(store, f"RT @a: {VIRAL}!", "reliable", reviewer="ben ")
    tally = Tally(store.history())
    assert [(row[2], row[4]) for row in tally.table(Pool([VIRAL], "1")).rows()] == [("reliable", "Ben")]
    assert tally.name("BEN") == "Ben" and tally.agreement() is None


def test_agreement_worked_on_paper_and_settling_does_not_raise_it(store):
    for post, verdicts in enumerate(["mm", "mm", "rr", "mr"]):
        for reviewer, letter in zip("ab", verdicts, strict=True):
            add(store, str(post), {"m": "misinformation", "r": "reliable"}[letter], reviewer)
    tally = Tally(store.history())
    assert (tally.agreement().share, verdict(store, "3"), tally.conflicts) == (0.75, "unsure", [post_key("3")])

    answer(store, "3", "reliable", "c", kind="settled")
    add(store, "3", "reliable", "a")
    settled = Tally(store.history())
    assert (verdict(store, "3"), settled.conflicts, settled.agreement()) == ("reliable", [], tally.agreement())


def test_a_claims_posts_are_labelled_and_undone_together_and_measure_nothing(store):
    pool = Pool("xyz", "123")
    first, again = (add_claim(store, "xyz", pool) for _ in "12")
    labels = Tally(store.history()).labelled(pool)
    assert first == again and (sorted(labels.texts), labels.sampled.any()) == (list("xyz"), False)
    store.undo(first, "a")
    assert not Tally(store.history()).verdicts and [one.undone for one in store.judgements()] == [True]


def test_a_drawn_post_measures_by_its_own_answer_and_not_by_its_claims_label(store):
    pool = Pool("xyz", "123")
    pool.order = np.arange(3)
    add_claim(store, "xy", pool)
    add(store, "x", "reliable", "b", draw=0, target=pool.target)
    add(store, "y", "unsure", "b", draw=1, target=pool.target)
    labels = Tally(store.history()).labelled(pool)
    assert (labels.texts, labels.labels.tolist(), labels.sampled.tolist()) == (["x"], [0], [True])


def test_the_sample_counts_every_drawn_row_and_only_for_its_own_posts(store):
    pool = Pool([VIRAL, f"RT @a: {VIRAL}", "x", "y", "z"], "12345")
    pool.order = np.array([0, 1, 2, 3, 4])  # the retweet, the post, x, y, z
    add(store, VIRAL, post_id="1", target=pool.target)
    add(store, "z", post_id="yesterday's")
    add(store, "x", "reliable", draw=2, target=pool.target, post_id="3")
    tally = Tally(store.history())
    assert [(row[0], *row[2:5], row[6]) for row in tally.table(pool).rows()] == [
        ("1", "misinformation", 1, "a", "answered"),
        ("2", "misinformation", 1, "", "inherited"),
        ("3", "reliable", 1, "a", "answered"),
        ("yesterday's", "misinformation", 0, "a", "answered"),
    ]
    assert not tally.labelled(Pool([VIRAL, "x", "new"], "123")).sampled.any()


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 99", "Upgrade"), ("PRAGMA application_id = 1", "another program")],
)
def test_a_store_that_is_not_ours_to_read_is_refused(store, statement, message):
    add(store, "post")
    sqlite3.connect(store.path).execute(statement).connection.close()
    with pytest.raises(InputError, match=message):
        store.history()


def test_a_damaged_store_is_left_alone(store):
    store.path.write_bytes(b"damaged" * 99)
    with pytest.raises(InputError, match="left as it is"):
        store.history()
    assert store.path.read_bytes() == b"damaged" * 99
