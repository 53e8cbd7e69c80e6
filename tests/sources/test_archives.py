"""What apps and collectors hand over whole: a zip archive, a list of pages, and Telegram's web page.

The samples have the real tools' layouts, and model-written content.
"""

import io
import json
import zipfile
from pathlib import Path

import polars as pl
import pytest

from infodemic import InputError
from infodemic.records import limits
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader

SAMPLES = Path(__file__).parent / "archives"
A = "The mayor is hiding the truth about the Elmwick reservoir, wake up"
B = "Bottled water is free at the Elmwick library until six"
C = "Secret agents poisoned the wells and the papers will not print it"
D = "The lab will publish its next water test on Friday"
DATES = [f"2024-03-25T{time}:00" for time in ("09:15", "12:30", "18:45", "22:05")]
CHAT = "25/03/2024, 09:15 - Ann: a\n25/03/2024, 09:16 - Bo: b\n"


def read(path, **options):
    return Reader(ReadOptions(**options)).read(path, "target")


def column(posts, name):
    return list(posts.table.columns[posts.table.names.index(name)])


def zipped(tmp_path, files, packing=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", packing) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def saved_frame(method):
    getattr(pl.DataFrame({"text": ["a", "b"]}), method)(stream := io.BytesIO())
    return stream.getvalue()


def test_whatsapps_zip():
    posts = read(SAMPLES / "whatsapp_export.zip")
    assert posts.texts == [A, B, "", C, D]
    assert list(posts.dates.astype(str)) == [*DATES[:2], "2024-03-25T12:31:00", *DATES[2:]]


@pytest.mark.parametrize(
    "files",
    [
        {"Conversa do WhatsApp com Ann.txt": CHAT, "prices.csv": "text\nno", "notes.txt": "no", "IMG-1.jpg": "x"},
        {"out/posts.CSV": "text\na\nb", "out/README.txt": "no", "__MACOSX/out/._posts.CSV": "no", "out/": ""},
        {"data/tweets.js": 'window.YTD.tweets.part0 = [{"text": "a"}, {"text": "b"}]', "data/like.js": "[]"},
        {"posts.parquet": saved_frame("write_parquet")},
        {"posts.xlsx": saved_frame("write_excel")},
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_one_chat_or_table_in_a_zip_is_read(tmp_path, files):
    assert read(zipped(tmp_path, files)).texts == ["a", "b"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": "text\na", "more/b.csv": "text\nb"}, "found 'a.csv', 'more/b.csv'. Unzip"),
        ({"messages.html": "", "messages2.html": "", "js/script.js": ""}, "'messages.html', 'messages2.html'. Unzip"),
        ({"photo.jpg": "x", "inner.zip": "x"}, "found 'photo.jpg', 'inner.zip'"),
        ({}, "found nothing"),
    ],
)
def test_a_zip_of_no_or_several_files_of_posts_names_them(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read(zipped(tmp_path, files))


def test_a_zip_is_limited_in_size_and_must_be_whole(tmp_path, monkeypatch):
    files = {"a.txt": "x\n" * 20_000}
    with pytest.raises(InputError, match="unusual packing"):
        read(zipped(tmp_path, files, zipfile.ZIP_BZIP2))
    path = zipped(tmp_path, files, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"x\n", b"y\n", 1))
    with pytest.raises(InputError, match="cannot be read"):
        read(path)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="the limit"):
        read(zipped(tmp_path, files))


@pytest.mark.parametrize("options", [{}, {"text_column": "desc"}])
def test_tiktoks_pages(options):
    posts = read(SAMPLES / "tiktok_search_pages.json", **options)
    assert (posts.texts, list(posts.dates.astype(str))) == ([A, B, C, D], DATES)
    assert (posts.ids[0], list(posts.reach)) == ("9000000000000000101", [900, 40, 700, 10])


@pytest.mark.parametrize("page", [lambda posts: {"cursor": 1, "found": posts}, lambda posts: posts])
def test_any_platforms_pages(tmp_path, page):
    (path := tmp_path / "a.json").write_text(json.dumps([page([{"text": "a"}, {"text": "b"}]), page([{"text": "c"}])]))
    assert read(path).texts == ["a", "b", "c"]


def test_telegrams_page():
    posts = read(SAMPLES / "telegram_messages.html")
    assert (posts.texts, posts.ids) == ([A, B, C, D], ["101", "102", "103", "104"])
    assert (list(posts.dates.astype(str)), list(posts.reach)) == (DATES, [900, 40, 700, 10])
    assert column(posts, "from") == ["Member One", "Member One", "Member Two", "Member Three"]


def test_a_forward_with_a_link_a_poll_and_a_notice_on_telegrams_page(tmp_path):
    (path := tmp_path / "messages.html").write_text(
        """
<div class="message service" id="message1"><div class="body details">Ann joined</div></div>
<div class="message default clearfix" id="message2"><div class="body">
<div class="pull_right date details" title="05.03.2024 12:15:00">12:15</div>
<div class="from_name">Ann <span class="details">via @bot</span></div>
<div class="forwarded body">
<div class="from_name">News <span class="date details" title="01.01.2020 00:00:00">01.01.2020</span></div>
<div class="text">
<strong>Read</strong> <a href="https://example.org/a">this</a><br>&lt;div class="message default"&gt;
</div></div>
<span class="reactions"><span class="reaction"><span class="emoji">👍</span>
<span class="userpics"><div class="userpic"></div><div class="userpic"></div></span></span></span>
</div></div>
<div class="message default clearfix joined" id="message3"><div class="body">
<div class="pull_right date details" title="05.03.2024 12:16:00">12:16</div>
<div class="media_wrap"><div class="media_poll"><div class="question bold">Is it safe?</div></div></div>
</div></div>""",
        encoding="utf-8",
    )
    posts = read(path)
    assert posts.texts == ["", 'Read this\n<div class="message default">', "Is it safe?"]
    assert (column(posts, "from"), column(posts, "forwarded_from")) == ([None, "Ann", "Ann"], [None, "News", None])
    assert (str(posts.dates[1]), posts.reach[1]) == ("2024-03-05T12:15:00", 2)
    assert {"type": "text_link", "text": "this", "href": "https://example.org/a"} in column(posts, "text")[1]


def test_any_other_page_is_refused(tmp_path):
    (path := tmp_path / "a.html").write_text('<html><div class="message">Hello</div><p>text</p></html>')
    with pytest.raises(InputError, match=r"web page.*CSV or JSON"):
        read(path)
