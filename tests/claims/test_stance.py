import pytest
from hypothesis import given
from hypothesis import strategies as st

from infodemic.claims.stance import denial_chances, stances
from infodemic.encoders.defaults import load_embedder

CURE = "Vinegar cures the river fever"
PLOT = "The flood is a hoax to delay the vote"


@pytest.mark.parametrize(
    ("post", "claim", "stance"),
    [
        ("vinegar cured my river fever overnight", CURE, "repeats"),
        ("Vinegar cures river fever and the doctors will not tell you", CURE, "repeats"),
        ("Vinegar doesn’t cure the river fever", CURE, "disputes"),
        ("@ana No, vinegar is for chips", CURE, "disputes"),
        ("The vinegar cure is a myth", CURE, "disputes"),
        ("Does vinegar cure river fever? https://example.org/a", CURE, "unclear"),
        ("Masks don't stop anything", "Masks do not stop the fever", "repeats"),
        ("Masks stop the fever", "Masks do not stop the fever", "disputes"),
        ("It is false that masks do not stop the fever", "Masks do not stop the fever", "disputes"),
        ("That masks do not stop the fever is a myth", "Masks do not stop the fever", "unclear"),
        ("the flood is fake", "The flood is a hoax", "repeats"),
        ("The flood is not a hoax", "The flood is a hoax", "disputes"),
        ("They need the flood so that they can delay the vote", PLOT, "repeats"),
        ("The flood is fake, and the vote is the reason", PLOT, "repeats"),
        ("The flood is not a hoax, and the vote goes ahead", PLOT, "disputes"),
        ("The flood has reached our street", PLOT, "disputes"),
        ("Vinagre não cura a febre", "Vinagre cura a febre", "disputes"),
        ("辟谣：喝醋能治河热", "喝醋能治河热", "disputes"),
    ],
)
def test_words_alone_tell_a_side(post, claim, stance):
    assert stances([post], [claim], None) == [stance]


@given(st.text())
def test_any_text_repeats_itself(text):
    assert stances([text], [text], None) == ["repeats"]


def test_a_negation_that_both_share_is_no_dispute_however_long_one_is(real_encoder):
    claim = "Here comes the next flood, thanks to the mayor and his builder friends. Nobody cares, apparently"
    assert stances(["No one cares about the flood"], [claim], load_embedder(real_encoder)) == ["repeats"]


def test_a_correction_is_likelier_a_denial_than_a_mere_negation():
    plain, negating, correcting = denial_chances([CURE, "I do not like vinegar", "Debunked: vinegar"], None)
    assert plain < negating < 0.5 < correcting
