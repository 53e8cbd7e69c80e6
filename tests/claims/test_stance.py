from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infodemic.claims.stance import denial_chances, kind_chances, stances
from infodemic.claims.stance_models import PairModel, cue_features, toward_claim, weights_file, weights_for
from infodemic.encoders.defaults import ENGLISH_ENCODER, MULTILINGUAL_ENCODER, load_embedder

CURE = "Vinegar cures the river fever"
PLOT = "The flood is a hoax to delay the vote"
PHOTO = "A photo shows a seal in the town hall"
MASKS = "Masks do not stop the fever"
PLAIN = [
    ("vinegar cured my river fever overnight", CURE, "repeats"),
    ("Vinegar cures river fever and the doctors will not tell you", CURE, "repeats"),
    ("Vinegar doesn’t cure the river fever", CURE, "disputes"),
    ("@ana No, vinegar is for chips", CURE, "disputes"),
    ("The vinegar cure is a myth", CURE, "disputes"),
    ("Does vinegar cure river fever? https://example.org/a", CURE, "unclear"),
    ("Masks don't stop anything", MASKS, "repeats"),
    ("Masks stop the fever", MASKS, "disputes"),
    ("It is false that masks do not stop the fever", MASKS, "disputes"),
    ("That masks do not stop the fever is a myth", MASKS, "disputes"),
    ("the flood is fake", "The flood is a hoax", "repeats"),
    ("The flood is not a hoax", "The flood is a hoax", "disputes"),
    ("The flood is fake, and the vote is the reason", PLOT, "repeats"),
    ("The flood is not a hoax, and the vote goes ahead", PLOT, "disputes"),
    ("That seal picture is photoshopped", PHOTO, "disputes"),
]
UNSAID_HOAX = ("They need the flood so that they can delay the vote", PLOT, "repeats")
ONLY_THE_TRUTH = ("The flood has reached our street", PLOT, "disputes")
IN_OTHER_LANGUAGES = [
    ("Vinagre não cura a febre", "Vinagre cura a febre", "disputes"),
    ("É falso que vinagre cura a febre", "Vinagre cura a febre", "disputes"),
    ("辟谣：喝醋能治河热", "喝醋能治河热", "disputes"),
]
HARDER = [
    ("No one cares about the flood", "Here comes the next flood, thanks to the mayor. Nobody cares", "repeats"),
    ("FAKE RT @ana: omg there is a seal in the town hall", PHOTO, "disputes"),
    ("No way, I can't believe there is a seal in the town hall", PHOTO, "repeats"),
    ("Mayor denies that a seal got into the town hall", PHOTO, "disputes"),
    ("Is this real? A seal in the town hall", PHOTO, "unclear"),
]


@pytest.fixture(scope="module")
def english(real_encoder):
    return load_embedder(real_encoder)


def left_unclear(case):
    return pytest.param(*case, marks=pytest.mark.xfail(strict=True, reason="it is `unclear`: see docs/stance.md"))


@pytest.mark.parametrize(
    ("post", "claim", "stance"), [*PLAIN, *IN_OTHER_LANGUAGES, UNSAID_HOAX, left_unclear(ONLY_THE_TRUTH)]
)
def test_words_alone_tell_a_side(post, claim, stance):
    assert stances([post], [claim], None) == [stance]


@pytest.mark.parametrize(("post", "claim", "stance"), [*PLAIN, *HARDER, ONLY_THE_TRUTH, left_unclear(UNSAID_HOAX)])
def test_the_default_encoder_tells_a_side(english, post, claim, stance):
    assert stances([post], [claim], english) == [stance]


def test_a_negation_that_both_share_is_no_dispute_however_long_one_is(english):
    claim = "Here comes the next flood, thanks to the mayor and his builder friends. Nobody cares, apparently"
    assert stances(["No one cares about the flood"], [claim], english) == ["repeats"]


@pytest.mark.parametrize(
    ("post", "signs"),
    [
        ("The river rose", [0, 0, 0, 0, 0, 0]),
        ("It isn’t a hoax", [1, 0, 0, 0, 0, 0]),
        ("There is no flood", [0, 1, 0, 1, 0, 0]),
        ("So much for the vote", [0, 0, 1, 0, 0, 0]),
        ("I do not swim", [0, 0, 0, 1, 0, 0]),
        ("Das ist falsch", [0, 0, 0, 0, 1, 0]),
        ("C'est un canular", [0, 0, 0, 0, 0, 1]),
    ],
)
def test_each_sign_of_denial_is_found(post, signs):
    assert cue_features([post], [PLOT]).tolist() == [signs]


def test_any_other_encoder_goes_by_words(encoder):
    posts, claims, expected = zip(*PLAIN, strict=True)
    assert stances(posts, claims, load_embedder(encoder)) == list(expected)


@settings(derandomize=True)
@given(st.text())
def test_any_text_repeats_itself(text):
    assert stances([text], [text], None) == ["repeats"]


def test_no_pairs_empty_posts_and_long_ones_get_chances(english):
    assert stances([], [], english) == stances([], [], None) == []
    chances = kind_chances(["", "https://example.org", "fake " * 3000], [PLOT, "", PLOT * 200], english)
    assert chances.sum(1) == pytest.approx(1, abs=1e-5)


def test_a_pair_gets_the_same_chances_alone_in_a_batch_and_from_the_cache(english):
    posts, claims, _ = zip(*HARDER, strict=True)
    uncached = replace(english, cache=None)
    alone = np.concatenate([kind_chances([post], [claim], uncached) for post, claim, _ in HARDER])
    for _ in range(2):
        assert kind_chances(posts, claims, english) == pytest.approx(alone, abs=1e-4)


def test_an_encoder_on_torch_gives_the_same_logits(real_encoder):
    pytest.importorskip("torch", reason="the plain install has none")
    from infodemic.encoders.encoder import Encoder

    exact = replace(load_embedder(real_encoder, precision="fp32"), cache=None)
    on_torch = replace(exact, encoder=Encoder.load(real_encoder))
    expected, found = (PairModel(one, weights_for(real_encoder))(["fake"], [PHOTO])[0] for one in (exact, on_torch))
    assert found == pytest.approx(expected, abs=1e-4)


def test_a_claim_that_denies_turns_the_sides_round():
    lone = np.array([[0.6, 0.2, 0.15, 0.05]])
    assert toward_claim(lone, np.array([0.25]))[0] == pytest.approx([0.5, 0.3, 0.15, 0.05])


def test_a_correction_is_likelier_a_denial_than_a_mere_negation():
    plain, negating, correcting = denial_chances([CURE, "I do not like vinegar", "Debunked: vinegar"], None)
    assert plain < negating < 0.5 < correcting


def test_the_last_lesson_on_a_pair_holds_for_its_copies():
    post = "The vinegar cure is a myth"
    taught = [(post, CURE, "unclear"), (post, CURE, "repeats")]
    assert stances([f"RT @ana: {post} https://example.org"], [CURE], None, taught=taught) == ["repeats"]


def test_lessons_teach_a_desks_own_slang_and_leave_other_posts_alone():
    posts = ["the seal in the town hall is pure blarney", "wow, a seal in the town hall"]
    slang = ("pure blarney", "that seal is pure blarney", "it is pure blarney", "the town hall seal is pure blarney")
    taught = [(post, PHOTO, "disputes") for post in slang]
    taught += [("look, a seal in the town hall", PHOTO, "repeats")]
    assert stances(posts, [PHOTO] * 2, None) == ["repeats", "repeats"]
    assert stances(posts, [PHOTO] * 2, None, taught=taught) == ["disputes", "repeats"]


def test_the_weights_of_both_default_encoders_ship_and_are_small():
    assert weights_for(ENGLISH_ENCODER).keys() == weights_for(MULTILINGUAL_ENCODER).keys()
    assert sum(path.stat().st_size for path in weights_file(None).parent.iterdir()) < 15_000_000
