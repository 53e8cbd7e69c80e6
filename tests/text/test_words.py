from infodemic.text.words import encoder_text, stem, terms, wording, words_of


def test_wording_leaves_out_what_is_around_the_words():
    assert wording("RT @a: @b The DAM is cracked!! 😱 :clown_face: https://t.co/x _URL_ &amp;") == "the dam is cracked"
    assert {"大坝", "坝裂"} <= terms(wording("大坝裂了")) and wording("बांध टूट गया") == "बांध टूट गया"
    assert encoder_text("It's over 🤣🤣🤣🤣") == "It's over"


def test_words_in_hashtags_and_other_scripts():
    assert words_of("#RiverFever2031 url by @WHOAfrica") == ["river", "fever", "2031", "by", "who", "africa"]
    assert wording("#RiverFever in McMurdo") == "river fever in mcmurdo"
    assert words_of("喝醋能 टीका") == ["喝醋", "醋能", "टीका"]
    assert stem("vírus") == stem("virus")
