"""Which posts are read, and how their answers pass to others."""

import numpy as np
import pytest
from planted import texts, topic

from infodemic.asking.choosing import Chooser
from infodemic.asking.passing import passed_on
from infodemic.asking.teaching import most_teaching
from infodemic.detect.methods.fast.constants import LABEL_NOISE
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.records.hints import Hint
from infodemic.records.labelled import Labelled


def group(words, size):
    return [f"{words} {words} n{i}" for i in range(size)]


@pytest.fixture
def choose(encoder):
    def call(posts, count, hints=None, seed=0):
        return Chooser(posts, Labelled.of(), FastSettings(encoder=encoder, seed=seed)).choose(hints or {}, count, count)

    return call


def test_each_choice_is_the_one_that_leaves_the_least_variance():
    rng = np.random.default_rng(0)
    points, weights, is_open = rng.normal(size=(30, 8)), rng.random(30), rng.random(30) < 0.8
    covariance = points @ points.T

    def left(rows):
        noisy = covariance[np.ix_(rows, rows)] + LABEL_NOISE * np.eye(len(rows))
        return weights @ np.diag(covariance - covariance[:, rows] @ np.linalg.solve(noisy, covariance[rows]))

    slow = []
    for _ in range(10):
        slow.append(min(set(np.flatnonzero(is_open)) - set(slow), key=lambda row: left([*slow, row])))
    assert most_teaching(covariance, weights, is_open, 10) == slow
    assert sorted(most_teaching(covariance, weights, is_open, 99)) == list(np.flatnonzero(is_open))


def test_every_large_group_is_read_before_any_is_read_twice(choose):
    posts = [*group("poison chip", 20), *group("budget vote", 12), *group("rigged traitor", 12), "o1 o2", "o3 o4 o5"]
    assert {post.split()[0] for post in choose(posts, 3)} == {"poison", "budget", "rigged"}


def test_a_post_that_waits_for_its_answer_covers_its_group(choose):
    large, small = group("poison chip", 20), group("budget vote", 12)
    assert choose(large + small, 1, dict.fromkeys(large[:3], Hint()))[0] in small


def test_tomorrow_the_new_claim_comes_first(choose):
    old, new = [*group("poison chip", 20), *group("budget vote", 20)], group("rigged traitor", 8)
    hints = {post: Hint(0.9 if "poison" in post else 0.1) for post in old[::4]}
    assert choose(old + new, 1, hints)[0] in new


def test_a_group_whose_answers_disagree_comes_before_one_whose_answers_agree(choose):
    groups = [group("poison chip", 20), group("budget vote", 20)]
    for agreeing, mixed in (groups, groups[::-1]):
        hints = dict.fromkeys(agreeing[:6], Hint(0.0)) | {post: Hint(i % 2) for i, post in enumerate(mixed[:6])}
        assert choose(agreeing + mixed, 1, hints)[0] in mixed


def test_the_sample_of_a_large_file_follows_the_seed_and_keeps_a_much_copied_post(choose, monkeypatch):
    monkeypatch.setattr("infodemic.asking.choosing.MOST_CANDIDATES", 20)
    posts = [*texts(topic("new", 200)), *["rigged stolen vote"] * 100]
    first, again, other = (choose(posts, 30, seed=seed) for seed in (0, 0, 1))
    assert first == again != other and len(set(first)) == 30 and first[0] == other[0] == "rigged stolen vote"


def test_an_answer_passes_to_its_claims_posts_by_their_stance():
    posts = [
        "read",
        "repeats",
        "debunk",
        "asks",
        "other claim",
        "no claim",
        "unscored",
        "true",
        "denies true",
        "c",
        "d",
    ]
    margins = np.array([3, 0, 2, 1, 0.5, -1, np.nan, -2, 1, -1, -1])
    claims = np.array([1, 1, 1, 1, 2, 0, 1, 3, 3, 0, 0])
    stances = [
        "repeats",
        "repeats",
        "disputes",
        "unclear",
        "repeats",
        None,
        "repeats",
        "repeats",
        "disputes",
        None,
        None,
    ]
    hints = {"RT @a: read": Hint(0.9, "A rumour.", "repeats"), "true": Hint(0.1, "A fact.", "repeats")}
    for trust, repeat, debunk in ((1, 1, 0.25), (0.5, 0.5, 1.125), (0, 0, 2)):
        expected = [3, repeat, debunk, *margins[3:]]
        np.testing.assert_allclose(passed_on(margins, posts, claims, stances, hints, trust), expected)
