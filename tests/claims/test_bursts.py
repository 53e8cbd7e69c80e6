"""Rumours that are too rare for the sample of a large file."""

import numpy as np
import polars as pl
import pytest
from planted import STORIES, day

import infodemic
from infodemic.claims.bursts import burst_posts
from infodemic.encoders.embedding import Embedder


def stream(seed=0, lone=5000, **stories):
    """All numbers of one length are one word to the hashing, so the fillers' digits become letters."""
    return [text.translate(str.maketrans("0123456789", "abcdefghij")) for text in day(seed, lone, **stories)]


def test_a_few_posts_of_each_burst_are_chosen_and_no_lone_post():
    texts = stream(dam=40, mast=40)
    chosen = burst_posts(texts, np.ones(len(texts)), texts[-200:], 100)
    rows = np.array(list(map(texts.index, chosen)))
    assert 4 <= (rows < 40).sum() <= 12 and 4 <= (rows >= 40).sum() <= 12 and rows.max() < 80
    assert burst_posts(texts[::-1], np.ones(len(texts)), texts[-200:], 100) == chosen


def test_with_little_room_the_most_suspect_burst_is_chosen():
    texts = stream(dam=40, mast=40)
    scores = np.where(np.arange(len(texts)) // 40 == 1, 0.9, 0.1)
    chosen = burst_posts(texts, scores, texts[-200:], 4)
    assert len(chosen) == 4 and set(chosen) <= set(texts[40:80])


def test_a_burst_that_the_sample_shows_needs_no_more_posts():
    texts = stream(dam=40)
    assert burst_posts(texts, np.ones(len(texts)), texts[:39], 100) == []
    assert burst_posts(["", "a"], np.ones(2), [], 100) == []


@pytest.fixture(scope="module")
def large_run(real_encoder, tmp_path_factory):
    texts, out = stream(lone=2500, dam=25, mast=8), tmp_path_factory.mktemp("large") / "run"
    posts = pl.DataFrame({"text": texts, "row": range(len(texts)), "date": "2020-01-01 10:00"})
    options = {"encoder": real_encoder, "max_posts": 200, "fact_checks": [{"claim": STORIES["mast"]}]}
    return infodemic.triage(posts, out=out, **options).queue.sort("row"), out


def test_adapt_finds_them_and_offers_every_post_to_the_fact_checks(large_run):
    queue, _ = large_run
    ((claim, count), *_) = queue[:25]["claim_id"].value_counts(sort=True).rows()
    assert claim and count >= 20 and (queue["claim_id"] == claim).sum() <= 27
    assert queue[25:33]["fact_check"].count() == 8 == queue["fact_check"].count()


def test_the_next_day_embeds_none_of_the_posts_that_the_sample_left_out(large_run, real_encoder, monkeypatch):
    queue, out = large_run
    asked, real = set(), Embedder.__call__
    monkeypatch.setattr(Embedder, "__call__", lambda self, texts: asked.update(texts) or real(self, texts))
    posts = pl.DataFrame({"text": stream(1, lone=50, dam=5), "date": "2020-01-02 10:00"})
    infodemic.adapt(posts, out=out, encoder=real_encoder)
    assert 100 < len(asked & set(queue["text"])) < 250
