"""What a report for outside hides in the words that it quotes."""

import pytest

from infodemic.report.pseudonyms import Pseudonyms

AUTHORS = [
    "Carla Diaz",
    "王小明",
    "ringleader",
    "Ana",
    "~\u202fMaria Silva",
    "@bigfish",
    "link",
    "Account",
    "so",
    "____",
]


@pytest.mark.parametrize(
    "name",
    [
        *("carla diaz", "CARLA\nDIAZ", "Carla_Diaz", "Ringleader", "Ana", "Maria Silva", "bigfish", "王小明"),
        *("@victim", "＠victim", "@\u2068Pedro Alves\u2069", "ann.lee@example.org"),
        *("+55\xa011\xa091234\u20115678", "+1.555.123.4567", "+1 (555) 123-4567", "(11) 91234-5678"),
        *("07700 900123", "555-123-4567", "11912345678", "06 12 34 56 78"),
    ],
)
def test_a_name_handle_or_number_is_hidden_however_it_is_written(name):
    assert Pseudonyms(AUTHORS).text(f"ask {name}, now") == "ask [Account 1], now"


def test_names_are_hidden_in_a_script_without_spaces():
    assert Pseudonyms(AUTHORS).text("请问王小明和ringleader在哪，感谢@李四") == (
        "请问[Account 1]和[Account 2]在哪，感谢[Account 3]"
    )


@pytest.mark.parametrize(
    "link", ["https://t.example/a", "t.me/someone", "facebook.com/ann.lee.9", "wa.me/551191234567"]
)
def test_a_link_is_hidden_with_or_without_its_scheme(link):
    assert Pseudonyms(AUTHORS).text(f"see {link} now") == "see [link] now"


@pytest.mark.parametrize(
    "text",
    [
        "On 2024-03-05 10:00 and 05.03.2024 10:00, in 2019-2020",
        "1 000 000 000 doses, 1.000.000.000 euros or 1,000,000,000 dollars",
        "so ana had a banana and/or Analysis",
    ],
)
def test_dates_amounts_and_ordinary_words_stay(text):
    assert Pseudonyms(AUTHORS).text(text) == text


def test_an_account_has_one_number_in_every_spelling():
    hiding = Pseudonyms(AUTHORS)
    assert [hiding.account(name) for name in ("+55 11 91234-5678", "~ Maria Silva")] == ["Account 1", "Account 2"]
    assert hiding.text("@\u2068Maria Silva\u2069 @5511912345678") == "[Account 2] [Account 1]"
