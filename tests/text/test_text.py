import emoji
from hypothesis import given
from hypothesis import strategies as st

from infodemic.records.labelled import Labelled, distinct_labels
from infodemic.text.cleaning import MAX_CHARACTERS, clean
from infodemic.text.language import english_share
from infodemic.text.near_repeats import near_repeat_groups

CLAIM = "the council has been putting tracking dye in the water supply of the east side for years"


def test_the_styles():
    post = "@ann 😷 #BlueWater &amp; cafÃ© ★ https://example.org/x"
    assert clean(post, "light") == "@ann face with medical mask #BlueWater & café ★ url"
    assert clean(post, "canmd") == "user face with medical mask hashtag Blue Water café url"
    assert clean(post + " ❤️ a#b", "spaced") == "@ ann # BlueWater café $URL$ a # b"
    assert clean("😷", "spaced") == "face with medical mask"


def test_other_scripts_keep_their_letters():
    for text in ("पानी नीला है", "الماء أزرق", "水是蓝色的"):
        assert clean(text, "canmd") == clean(text, "spaced") == text


@given(st.text(), st.sampled_from(["light", "canmd", "spaced"]))
def test_cleaning_gives_one_tidy_line(text, style):
    cleaned = clean(text, style)
    assert cleaned == " ".join(cleaned.split())


def test_only_the_start_of_an_endless_post_is_read():
    assert len(clean("word " * 100_000, "light")) <= MAX_CHARACTERS


def test_language():
    assert english_share([CLAIM, "ok"]) == 1
    assert english_share(["el agua del grifo se ha vuelto azul esta mañana"] * 3 + [CLAIM]) == 0.25


def test_near_repeats_are_grouped_but_a_denial_is_not():
    posts = [
        CLAIM,
        "bottled water is at the library",
        f"RT @a: {CLAIM.upper()}!! http://x.org/1",
        CLAIM + " share",
        CLAIM.replace("has", "has not"),
    ]
    assert near_repeat_groups(posts).tolist() == [0, 1, 0, 0, 4]


def test_copies_vote_on_their_label():
    known = distinct_labels(Labelled.of(["b", "B", "b ", "a", "a", "c"], [1, 1, 0, 1, 0, 0]))
    assert (known.texts, known.labels.tolist(), known.post_of_row.tolist()) == (
        ["b", "c"],
        [1, 0],
        [0, 0, 0, -1, -1, 1],
    )


def test_every_emoji_becomes_words():
    assert not [one for one in emoji.EMOJI_DATA if emoji.emoji_count(clean(f"a {one} b", "light"))]
