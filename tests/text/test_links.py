import pytest

from infodemic.text.links import links_in


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("no link, awww.", ()),
        ("See https://a.example/x?y=1&amp;z=2, and WWW.b.example.", ("https://a.example/x?y=1&z=2", "WWW.b.example")),
        ("(see https://a.example/Pox_(disease).)", ("https://a.example/Pox_(disease)",)),
        ("[https://a.example/x](https://a.example/x) https://a.example/x", ("https://a.example/x",)),
        ("请看https://a.example/x，这是假的", ("https://a.example/x",)),
        ("https://a.example/Оспа😱", ("https://a.example/Оспа",)),
        ("RT @sam: look https://a.example/Ab…", ()),
        ("http://. www.)", ()),
    ],
)
def test_links_come_without_what_surrounds_them(text, links):
    assert links_in(text) == links
