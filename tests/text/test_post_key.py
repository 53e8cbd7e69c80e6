import pytest
from hypothesis import given
from hypothesis import strategies as st

from infodemic.text.repeats import post_key

CLAIM = "Der Impfstoff, den sie uns seit Jahren heimlich in der Stadt geben, enthält einen Mikrochip"


@pytest.mark.parametrize(
    ("post", "copy"),
    [
        (CLAIM, f"RT @a_1: {CLAIM.upper()}!! https://t.example/x?y=1"),
        (CLAIM, f"@ann.bsky.social @josé “{CLAIM.replace(',', '')}”…"),
        ("Don't drink it & don't wash", "dont drink it &amp; don’t wash"),
        ("le café est bleu", "le cafÃ© est bleu"),
        ("水是蓝色的，不要喝", "@li水是蓝色的 不要喝！http://t.example/1"),
    ],
)
def test_copies_share_a_key(post, copy):
    assert post_key(post) == post_key(copy)


@pytest.mark.parametrize(
    ("post", "other"),
    [
        (CLAIM, CLAIM.replace("einen", "keinen")),
        ("@li说水有毒", "@li说水没有毒"),
        ("http://t.example/1水有毒", "http://t.example/1水没有毒"),
        ("पानी नीला है", "पानी नाला है"),
        ("the water is poison ✅", "the water is poison ❌"),
        ("1.5 litres", "15 litres"),
        ("blue = poison", "blue ≠ poison"),
        ("http://t.example/1", "http://t.example/2"),
    ],
)
def test_posts_that_may_say_something_else_do_not(post, other):
    assert post_key(post) != post_key(other)


@given(st.text(st.characters(categories=["Lu", "Ll", "Nd"], max_codepoint=0x7F), min_size=3))
def test_the_wrapping_of_a_repost_never_matters(word):
    assert post_key(f"rt @someone: {word} {word}. www.example.org") == post_key(f"{word} {word}")


def test_the_stored_keys_do_not_change():
    assert post_key(CLAIM) == "33e21239e402c9e0"
