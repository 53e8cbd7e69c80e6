"""Exports as platforms and people make them, each with the posts that it really holds."""

import json

import pytest
import xlsxwriter

from infodemic import InputError
from infodemic.records.table import CHUNK_SIZE
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader

A, B = {"id": 1, "text": "a"}, {"id": 2, "text": "b"}


def read(path, content=None, use="posts", **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Reader(ReadOptions(**options)).read(path, use)


@pytest.mark.parametrize(
    "values",
    [
        [{"message": "success", "data": [A]}, {"message": "success", "data": [B]}, {"message": "end", "data": []}],
        [{"message": "ok", "data": {"posts": [A, B]}}],
        [[{"title": "page 1", "posts": [A]}, {"title": "page 2", "posts": [B]}]],
        [{"status": "ok", "found": {"matches": [A, B], "facets": [{"title": "no"}]}}],
        [{"data": [A, B], "errors": [{"message": "no"}]}],
        [{"guild": {"id": 1}, "messages": [{"content": "a", "embeds": [{"title": "no"}]}, {"content": "b"}]}],
        [{"text": ["a"]}, {"text": [{"type": "bold", "text": "b"}]}],
        [{"content": "<p>a</p>"}, {"content": "<div><script>no</script>b</div>"}],
        [{"id": "page 1", "comments": [A]}, {"id": "page 2", "comments": [B]}],
        [{"post": A, "replies": [{"text": "no"}]}, {"post": B, "replies": []}],
        [{"status": {"message": "ok"}, "matches": [A, B]}],
        [{"hits": {"hits": [{"_source": A}, {"_source": B}]}}],
        [{"data": {"children": [{"data": {"title": "a", "selftext": ""}}, {"data": {"title": "", "selftext": "b"}}]}}],
        [{"message": "a", "comments": {"data": [{"message": "no"}]}}, {"message": "b"}],
        [{"body": "a", "children": [{"body": "no"}]}, {"body": "b", "children": []}],
    ],
)
def test_posts_in_and_out_of_envelopes(tmp_path, values):
    assert read(tmp_path / "a.json", "\n".join(map(json.dumps, values))).texts == ["a", "b"]


def test_a_posts_own_list_of_sentences_is_joined(tmp_path):
    assert read(tmp_path / "a.jsonl", '{"id": 1, "text": ["One.", "Two."]}').texts == ["One. Two."]


def test_html_is_read_up_to_a_limit(tmp_path):
    content = json.dumps({"text": "<p>a</p>" + "<div>" * 500_000 + "b</div>"})
    assert read(tmp_path / "a.json", content).texts == ["a"]


def test_stray_quotes_in_a_ragged_tsv_are_ambiguous(tmp_path):
    content = 'id\ttext\tnote\n1\t"opens\tx\n2\tshort\n3\tit is 5"\tx\n'
    with pytest.raises(InputError, match=r"lines 2 to 4.*quotes.* plain"):
        read(tmp_path / "a.tsv", content)
    assert read(tmp_path / "a.tsv", quotes="plain").texts == ['"opens', "short", 'it is 5"']
    assert len(read(tmp_path / "a.tsv", quotes="enclose").texts) == 1
    assert read(tmp_path / "a.tsv", 'id\ttext\n1\t"opens\n2\tb\t\n').texts == ['"opens', "b"]


def test_a_first_post_is_never_taken_for_a_header(tmp_path):
    with pytest.raises(InputError, match=r"no.header"):
        read(tmp_path / "a.tsv", "1\tfirst one\n2\tsecond", text_column=2)
    assert read(tmp_path / "a.csv", "1,post,a\n2,reply,b", no_header=True, text_column=3).texts == ["a", "b"]
    assert read(tmp_path / "a.csv", "Export of posts, March 2021\nid,text\n1,a\n").texts == ["a"]


def test_labels_are_not_guessed(tmp_path):
    def labels(values, **options):
        content = "text,rating\n" + "".join(f"post,{value}\n" for value in values)
        return read(tmp_path / "a.csv", content, "labelled", **options).labels

    assert labels(["1", "", "NA"], misinfo_value=1) == [1, None, None]
    assert labels(["fake", "real", "misleading"], reliable_value="misleading") == [1, 0, 0]
    with pytest.raises(InputError, match="unverified"):
        labels(["false", "unverified"], misinfo_value="false")


@pytest.mark.parametrize("place", [CHUNK_SIZE - 1, 2 * CHUNK_SIZE - 2, CHUNK_SIZE + 6, CHUNK_SIZE + 14])
def test_a_first_character_outside_ascii_may_straddle_two_chunks(tmp_path, place):
    content = "text\n" + "a" * (place - 6) + "\n😀 and more after it\n"
    assert read(tmp_path / "a.csv", content).texts[1] == "😀 and more after it"


def test_ids_that_a_workbook_has_rounded_are_pointed_out(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        sheet.write_row(1, 0, [1344795424855642113, "a"])
    assert read(tmp_path / "a.xlsx").texts == ["a"] and "lost their last digits" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "id,text\n1,a\nid,text\n2,b\n",
        '"id","text"\n1,a\n\ufeff"id","text"\n2,b\n',
        '"Fake news" posts, March\n\nid,text\n1,a\n2,b\n',
        '"Posts of March\nid,text\n1,"a"\n2,b\n',
    ],
)
def test_a_repeated_header_and_a_title_with_a_quote(tmp_path, content):
    assert read(tmp_path / "a.csv", content).texts == ["a", "b"]


def test_json_as_python_and_windows_write_it(tmp_path):
    content = '{"text": "a \\ud83d\\u2026", "n": NaN}\n\ufeff{"text": "b"}\n'
    assert read(tmp_path / "a.jsonl", content).texts == ["a \ufffd…", "b"]


def test_one_stray_byte_does_not_garble_a_file(tmp_path):
    with pytest.raises(InputError, match=r"after .*bad ' that is not UTF-8"):
        read(tmp_path / "a.csv", "text\ncafé\nbad ".encode() + b"\xe9 byte\n")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("图书馆今天免费提供瓶装水", "gb18030"),
        ("المياه مجانية في المكتبة", "cp1256"),
        ("Вода в городе отравлена", "cp1251"),
        ("Woda w mieście jest zatruta, a władze to ukrywają", "cp1250"),
        ("Şehirdeki su zehirli ve yetkililer bunu saklıyor", "cp1254"),
    ],
)
def test_another_encoding_is_refused_until_it_is_named(tmp_path, text, encoding):
    with pytest.raises(InputError, match="would garble"):
        read(tmp_path / "a.csv", f"text\n{text}\n".encode(encoding))
    assert read(tmp_path / "a.csv", encoding=encoding).texts == [text]


@pytest.mark.parametrize(
    "text",
    [
        "it’s 5 €",
        "it’s a café post about water",
        "El agua está envenenada, según él; mañana más",
        "Naïve",
        "¿Qué pasó mañana?",
        "A água está envenenada, não beba",
        "Größe",
    ],
)
@pytest.mark.parametrize("copies", [1, 2000])
def test_windows_1252_is_read_though_a_few_bytes_fit_other_encodings(tmp_path, text, copies):
    assert read(tmp_path / "a.csv", ("text\n" + f"{text}\n" * copies).encode("cp1252")).texts == [text] * copies
