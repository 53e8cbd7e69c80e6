"""Claims as the default encoder finds them."""

import csv
from pathlib import Path

import numpy as np

from infodemic.claims.finding import find_claims
from infodemic.claims.stream import Stream
from infodemic.encoders.defaults import load_embedder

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
    claims = find_claims(Stream(texts, np.zeros(len(texts))), load_embedder(real_encoder))
    for word, least, debunks in ((" dam ", 14, 2), ("inegar", 7, 1), ("phone mast", 5, 1), ("hospital", 10, 2)):
        [claim] = [claim for claim in claims.ranked if word in claim.text]
        assert claim.posts >= least and claim.disputing == debunks
    assert claims.ids[-len(CHATTER) :] == [None] * len(CHATTER)
    assert claims.ids.count(None) > len(texts) / 2


def test_a_debunkers_word_in_a_plain_report_is_no_dispute(real_encoder):
    reports = [
        "Fire destroys the offices of a weekly magazine in Port Ellery",
        "BREAKING: Fire has destroyed a magazine's offices in Port Ellery",
        "Port Ellery magazine offices destroyed in overnight fire",
        "Fire destroys offices of satirical magazine in Port Ellery. Live updates here",
        "False: no fire destroyed the magazine offices in Port Ellery",
    ]
    texts = reports + example_posts()
    claims = find_claims(Stream(texts, np.zeros(len(texts))), load_embedder(real_encoder))
    assert claims.ids[0] and claims.ids[:5] == [claims.ids[0]] * 5
    assert claims.disputes[:5].tolist() == [False] * 4 + [True]
