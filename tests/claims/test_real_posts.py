"""Claims as the default encoder finds them."""

import csv
from pathlib import Path

import pytest

from infodemic.claims.assigning import assign_claims
from infodemic.encoders.defaults import load_embedder
from infodemic.records.hints import Hint

CHATTER = [
    "Ugh this water thing is really getting on my nerves",
    "This water thing is getting on my nerves so much lol",
    "honestly the water thing is getting on my last nerve",
    "Anyone else's nerves shot by this water thing?",
]


def example_posts():
    with (Path(__file__).parents[2] / "examples" / "posts.csv").open(encoding="utf-8", newline="") as file:
        return [row["text"] for row in csv.DictReader(file)]


def test_the_example_has_its_rumours_with_their_debunks_apart_and_chatter_forms_none(real_encoder):
    texts = example_posts() + CHATTER
    found = assign_claims(texts, load_embedder(real_encoder))
    for word, least, debunks in ((" dam", 14, 2), ("inegar", 7, 1), ("phone mast", 5, 1), ("hospital", 10, 2)):
        [claim] = [claim for claim in found.claims if word in claim.wording]
        sides = [side for side, number in zip(found.stances, found.ids, strict=True) if number == claim.id]
        assert len(sides) >= least and sides.count("disputes") == debunks
    assert not found.ids[-len(CHATTER) :].any() and (found.ids == 0).mean() > 0.5


def test_a_debunkers_word_in_a_plain_report_is_no_dispute(real_encoder):
    reports = [
        "Fire destroys the offices of a weekly magazine in Port Ellery",
        "BREAKING: Fire has destroyed a magazine's offices in Port Ellery",
        "Port Ellery magazine offices destroyed in overnight fire",
        "Fire destroys offices of satirical magazine in Port Ellery. Live updates here",
        "False: no fire destroyed the magazine offices in Port Ellery",
    ]
    texts = reports + example_posts()
    found = assign_claims(texts, load_embedder(real_encoder))
    assert found.ids[0] and set(found.ids[:5]) == {found.ids[0]}
    assert [side == "disputes" for side in found.stances[:5]] == [False] * 4 + [True]


FIRE = [
    "Fire destroys the offices of a weekly magazine in Port Ellery",
    "BREAKING: Fire has destroyed a magazine's offices in Port Ellery",
    "Port Ellery magazine offices destroyed in overnight fire",
]


@pytest.mark.parametrize(
    ("sentence", "posts", "is_same"),
    [
        (
            "The offices of a Port Ellery magazine burned down",
            ["Magazine's Port Ellery offices gutted by fire", "Fire wrecks magazine offices, Port Ellery police say"],
            True,
        ),
        (
            "No fire destroyed a magazine's offices in Port Ellery",
            ["There was no fire at the Port Ellery magazine offices", "Port Ellery magazine: our offices did not burn"],
            False,
        ),
        (
            "The editor of a Port Ellery magazine started the fire",
            ["Editor arrested for starting Port Ellery magazine fire", "The editor set the Port Ellery fire himself"],
            False,
        ),
    ],
)
def test_only_sentences_that_say_the_same_become_one_claim(real_encoder, sentence, posts, is_same):
    hints = dict.fromkeys(FIRE, Hint(0.3, "A fire destroyed a magazine's offices in Port Ellery", "repeats"))
    hints |= dict.fromkeys(posts, Hint(0.3, sentence, "repeats"))
    ids = assign_claims([*FIRE, *posts, *posts, *example_posts()], load_embedder(real_encoder), hints=hints).ids
    assert ids[:7].all() and (ids[0] == ids[3]) == is_same
