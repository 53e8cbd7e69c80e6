"""What chance explains, and what is said of a group."""

import numpy as np
import polars as pl
import pytest
from planted import DATA, needs_corpora

from benchmarks.spread.planting import Habit, made_up, shuffled, with_audience, with_ring
from benchmarks.spread.protocol import groups_in, shares_of
from infodemic.coordination.groups import Tie, groups_of
from infodemic.records.posts import Posts

START, DAY = 1_700_006_400, 86_400  # a midnight


@pytest.fixture(scope="module")
def strangers():
    return made_up(6000, 1500, 5, np.random.default_rng(0))


def sentence(seed):
    return " ".join(f"w{word}" for word in np.random.default_rng(seed).integers(5000, size=12))


def among_others(rows):
    """Each row is an author, seconds since the start, a text and links."""
    rows = [*rows, *((f"u{i % 70}", 7 + i * 1201, sentence(1000 + i), ()) for i in range(300))]
    authors, seconds, texts, links = zip(*rows, strict=True)
    dates = (START + np.array(seconds)).astype("datetime64[s]")
    return Posts.of(texts, authors=authors, dates=dates, shared_links=links)


@pytest.mark.parametrize("size", [5, 50])
def test_a_ring_is_found_and_nobody_else(strangers, size):
    shares, members = with_ring(strangers, size, Habit(5, 1, 45), np.random.default_rng(size))
    assert groups_in(shares) == dict.fromkeys(members, 1)


def test_busy_strangers_who_meet_in_crowds_are_not_tied(strangers):
    rng = np.random.default_rng(0)
    crowds = {
        "account": rng.choice(strangers["account"].to_numpy(), 3000),
        "time": START + 500 + np.arange(3000) // 300 * 5000 + rng.integers(60, size=3000),
        "object": [f"popular{i // 300}" for i in range(3000)],
    }
    assert groups_in(pl.concat([strangers, pl.DataFrame(crowds, strangers.schema)])) == {}


@pytest.mark.parametrize("delay", [300, 3600])
def test_followers_of_one_outlet_are_not_tied(strangers, delay):
    assert groups_in(with_audience(strangers, 100, delay, np.random.default_rng(0))[0]) == {}


def test_a_group_says_what_was_seen_and_where():
    rows = [
        (name, 100 + i * 9000 + late, "", (link.format(i),))
        for i in range(9)
        for name, late, link in (("ann", 0, "https://www.A.org/{}/?utm_source=x"), ("bo", 60, "http://a.org/{}"))
    ]
    (group,) = groups_of(among_others([*rows, ("ann", 4000, "", ("https://a.org/0",))]))
    assert (group.number, group.accounts, group.ties) == (1, ["ann", "bo"], [Tie("ann", "bo", 9)])
    assert group.seen == "These 2 accounts shared the same 9 links within a minute of each other."
    assert group.rows == list(range(18))
    assert groups_of(among_others(rows), window=59) == []


def test_a_pair_that_is_often_a_little_late_is_still_tied():
    lags = [10] * 10 + [100] * 6
    rows = [
        (name, 100 + i * 9000 + late, sentence(i), ())
        for i, lag in enumerate(lags)
        for name, late in (("a", 0), ("b", lag))
    ]
    assert [group.ties for group in groups_of(among_others(rows))] == [[Tie("a", "b", 10)]]


def test_reworded_copies_tie_and_a_post_counts_once():
    def copy(i, member):
        words = sentence(i).split()
        words[member] = f"other{member}"
        return f"m{member}", 100 + i * 9000 + member, " ".join(words), (f"https://a.org/{i}",) if i < 2 else ()

    (group,) = groups_of(among_others([copy(i, member) for i in range(6) for member in range(4)]))
    assert [tie.shares for tie in group.ties] == [6] * 6 and sorted(group.rows) == list(range(24))
    assert group.seen == (
        "Among these 4 accounts, 6 items were each shared by two or more within a minute of each other. "
        "The closest pair shared 6."
    )


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (lambda i: 100 + i, sentence),  # a thread, reposted in one go
        (lambda i: 100 + i * 9000, lambda i: f"good morning {i}"),
        (lambda i: i * DAY, sentence),  # dates with no time, among those that have one
    ],
)
def test_what_makes_no_tie(seconds, text):
    assert groups_of(among_others([(name, seconds(i), text(i), ()) for i in range(9) for name in "ab"])) == []


@pytest.mark.parametrize(("clock", "groups"), [(0, 0), (22 * 3600, 0), (18 * 3600 + 1800, 0), (22 * 3600 + 17, 1)])
def test_a_file_of_dates_has_no_groups_in_any_zone(clock, groups):
    posts = among_others([(name, i * DAY, sentence(i), ()) for i in range(9) for name in "ab"])
    dates = posts.dates.astype("datetime64[D]") + np.timedelta64(clock, "s")
    assert len(groups_of(Posts.of(posts.texts, authors=posts.authors, dates=dates))) == groups


def test_nothing_without_authors_times_or_things():
    posts = among_others([(name, 100 + i * 9000, sentence(i), ()) for i in range(9) for name in "ab"])
    assert len(groups_of(posts)) == 1
    assert groups_of(Posts.of(posts.texts, dates=posts.dates)) == []
    assert groups_of(Posts.of(posts.texts, authors=posts.authors)) == []
    assert groups_of(Posts.of([""] * len(posts), authors=posts.authors, dates=posts.dates)) == []
    assert groups_of(Posts.of([])) == []


@needs_corpora
@pytest.mark.parametrize("file", ["Russian retweets", "IRA tweets"])
def test_rings_among_real_posts_and_shuffled_authors(file):
    shares, rng = shares_of(DATA, file), np.random.default_rng(0)
    planted, members = with_ring(shares, 20, Habit(5, 1, 45), rng)
    assert len(members & groups_in(planted).keys()) >= 0.9 * len(members)
    assert len(groups_in(shuffled(shares, rng))) <= 0.005 * shares["account"].n_unique()


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("https://youtu.be/{}?si=Ab", "https://youtu.be/{}?si=Cd", True),
        ("https://x.com/u/status/{}?s=20&t=Ab", "https://twitter.com/u/status/{}", True),
        ("https://a.org/{}#Echobox=17", "https://a.org/{}?utm_source=x#.Yz", True),
        ("https://a.org/{}?s=dam", "https://a.org/{}?s=flood", False),
        ("https://a.org/{}#/dam", "https://a.org/{}#/flood", False),
        ("https://youtube.com/watch?v=a{}&si=Ab", "https://youtube.com/watch?v=b{}&si=Ab", False),
    ],
)
def test_what_a_share_button_adds_to_a_link_hides_no_group(one, other, is_same):
    links = {"ann": one, "bo": other}
    rows = [(name, 100 + i * 9000, "", (link.format(i),)) for i in range(9) for name, link in links.items()]
    assert [group.ties for group in groups_of(among_others(rows))] == [[Tie("ann", "bo", 9)]] * is_same
