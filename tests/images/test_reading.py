"""Words, ties and the cache, on pictures that are drawn here."""

import io
import json
import logging
import os
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import infodemic
from benchmarks.pictures.drawing import captioned, saved, scene, screenshot
from infodemic.encoders.cache import EmbeddingCache
from infodemic.errors import InputError
from infodemic.sources.images import finding, reading
from infodemic.sources.images.reading import Picture, read_picture
from infodemic.sources.images.tying import tied
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.workflows.pictures import Pictures

DAM = "The northern dam cracked overnight and the engineers fled"
SHOT = saved(screenshot(DAM))


def read(given, **options):
    pictures = Pictures()
    files = pictures.added_to([Reader(ReadOptions(**options)).read(given, "target")])
    pictures.require_text(files)
    return files[0]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(path, files, around=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(around + name, content)
    return path


def test_a_picture_gives_its_words_and_a_small_thumbnail_without_its_metadata():
    exif, content = Image.Exif(), io.BytesIO()
    exif[0x0112], exif[0x013B] = 6, "A. Photographer"  # it is stored on its side
    screenshot(DAM).rotate(90, expand=True).save(content, "JPEG", exif=exif, comment="A. Photographer")
    picture = read_picture(content.getvalue())
    assert picture.words == DAM
    assert Image.open(io.BytesIO(picture.thumbnail)).size == (320, 133)
    assert b"Photographer" not in picture.thumbnail


def test_a_long_screenshot_is_read_to_its_end():
    thread, said = Image.new("RGB", (480, 4400)), ["Any news yet"] * 21 + [DAM]
    for i, text in enumerate(said):
        thread.paste(screenshot(text), (0, 200 * i))
    assert read_picture(saved(thread)).words == " ".join(said)


@pytest.mark.parametrize("size", [(1, 1), (1, 30_000), (30_000, 2)])
def test_a_sliver_has_no_words_and_no_hash(size):
    picture = read_picture(saved(Image.new("RGB", size, "white")))
    assert (picture.words, picture.hash) == ("", b"")


def test_copies_are_tied_and_other_pictures_and_other_memes_of_a_template_are_not():
    meme, shot = captioned(scene(1), "Masts killed every starling in the harbour"), screenshot(DAM)
    sets = {
        "meme": [saved(meme), saved(meme, 0.6, 40)],
        "other words": [saved(captioned(scene(1), "Agents poured blue powder into our wells"))],
        "photo": [saved(scene(2)), saved(scene(2), 0.5, 30, "WEBP"), saved(captioned(scene(2), "share this", 0.04))],
        "screenshot": [saved(shot), saved(shot, 1.3, 50)],
        "same app": [saved(screenshot("The northern road opens again on Friday at noon"))],
    }
    firsts = tied({f"{name}.{i}": read_picture(one) for name, own in sets.items() for i, one in enumerate(own)})
    assert all(name.split(".")[0] == first.split(".")[0] for name, first in firsts.items())
    assert len(set(firsts.values())) == len(sets)


def test_a_blank_template_does_not_join_its_memes_to_each_other():
    words = {"blank": "", "one": "masts killed the starlings", "two": "agents poisoned our wells"}
    firsts = tied({name: Picture(text, bytes(32), b"") for name, text in words.items()})
    assert firsts["one"] != firsts["two"]


def test_a_misread_letter_keeps_a_tie_and_a_changed_name_breaks_it():
    rest = "killed every starling around the harbour, and the papers will not print a word of it"
    said = {"masts": f"Phone masts {rest}", "misread": f"Ph0ne masts {rest}", "agents": f"Secret agents {rest}"}
    firsts = tied({name: Picture(said[name], (0xFF << 8 * i).to_bytes(32), b"") for i, name in enumerate(said)})
    assert firsts["masts"] == firsts["misread"] != firsts["agents"]


def test_screenshots_in_a_script_that_is_not_read_are_told_apart_by_their_hash():
    said = [DAM, "Phone masts killed every starling around the harbour", "The northern road opens on Friday at noon"]
    files = {"copy": saved(screenshot(DAM), 0.5, 40)} | {text: saved(screenshot(text)) for text in said}
    firsts = tied({name: replace(read_picture(content), words="") for name, content in files.items()})
    assert firsts["copy"] == firsts[DAM] and len(set(firsts.values())) == 3


WHATSAPP = {
    "WhatsApp Chat with Town.txt": "25/03/2024, 09:15 - Ana: IMG-1.jpg (file attached)\n"
    "25/03/2024, 09:16 - Ben: IMG-1.jpg (file attached)\nIs it true?\n25/03/2024, 09:17 - Cy: No idea\n",
    "IMG-1.jpg": SHOT,
}
IPHONE = {
    "_chat.txt": "[25/03/2024, 09:15:00] Ana: \u200e<attached: 01-PHOTO.jpg>\n"
    "[25/03/2024, 09:16:00] Ben: Is it true? \u200e<attached: 01-PHOTO.jpg>\n[25/03/2024, 09:17:00] Cy: No idea\n",
    "01-PHOTO.jpg": SHOT,
}
TELEGRAM = {
    "result.json": """{"name": "Town", "messages": [
        {"id": 1, "date_unixtime": "1", "text": "", "photo": "photos/photo_1@25-03-2024.jpg"},
        {"id": 2, "date_unixtime": "2", "text": "Is it true?", "file": "files/a, b.png", "mime_type": "image/png"},
        {"id": 3, "date_unixtime": "3", "text": "No idea", "file": "stickers/a.webp", "media_type": "sticker"}]}""",
    **dict.fromkeys(["photos/photo_1@25-03-2024.jpg", "files/a, b.png", "stickers/a.webp"], SHOT),
    "files/sent.csv": "text\nsomething else",
}
PHOTO = '<div class="media_wrap"><a class="photo_wrap pull_left" href="photos/1.jpg"><img src="photos/t.jpg"></a></div>'
TELEGRAM_PAGE = {
    "messages.html": "".join(
        f'<div class="message default" id="message{i}"><div class="body"><div class="date" title="25.03.2024 09:15:00">'
        f'</div><div class="from_name">Ana</div>{photo}<div class="text">{text}</div></div></div>'
        for i, (photo, text) in enumerate([(PHOTO, ""), (PHOTO, "Is it true?"), ("", "No idea")])
    ),
    "photos/1.jpg": SHOT,
}


@pytest.mark.parametrize("files", [WHATSAPP, IPHONE, TELEGRAM, TELEGRAM_PAGE])
def test_a_chats_attachments_are_read_zipped_or_not(tmp_path, files):
    folder = write(tmp_path / "export", files)
    for given in (folder, folder / next(iter(files)), zipped(tmp_path / "export.zip", files, "Chat/")):
        posts = read(given)
        assert posts.texts == [DAM, f"Is it true?\n{DAM}", "No idea"]
        with Reader(ReadOptions()).stream(given) as stream:
            assert [chunk.texts for chunk in Pictures().added_to_stream(stream).chunks()] == [posts.texts]
        assert posts.image_texts == [DAM, DAM, ""]
        assert posts.shared_images[0] == posts.shared_images[1] != ()


def test_each_screenshot_of_a_folder_or_a_zip_is_a_post(tmp_path):
    files = {"a.PNG": SHOT, "more/b.png": saved(scene(3)), "._a.png": "a Mac's own", "notes.doc": "x"}
    for given in (write(tmp_path / "shots", files), zipped(tmp_path / "shots.zip", files)):
        posts = read(given)
        assert (posts.ids, posts.texts) == (["a.PNG", "more/b.png"], [DAM, ""])


def test_a_table_needs_no_text_beside_a_named_column_of_images(tmp_path):
    write(tmp_path, {"posts.csv": "who,evidence\nAna,in\\a.png\nBen,\n", "in/a.png": SHOT})
    assert read(tmp_path / "posts.csv", image_column="evidence").texts == [DAM, ""]


def test_a_bad_image_costs_that_image_alone(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(finding, "MAX_IMAGE_BYTES", 100_000)
    bomb = saved(Image.new("1", (15_000, 15_000)))
    files = {"good.png": SHOT, "cut.png": SHOT[:900], "empty.png": "", "bomb.png": bomb, "big.png": bytes(100_001)}
    names = [*files, "gone.png", "nul\0.png", "long" * 99 + ".png"]
    files["posts.jsonl"] = "\n".join(json.dumps({"text": "look", "image": name}) for name in names)
    for given in (write(tmp_path, files) / "posts.jsonl", zipped(tmp_path / "all.zip", files)):
        caplog.clear()
        assert read(given).texts == [f"look\n{DAM}"] + ["look"] * 7
        notes = " ".join(caplog.messages)
        assert "unknown format, and so not read: 2. Their names: 'cut.png', 'empty.png'." in notes
        assert "too large, and so not read: 2. Their names: 'bomb.png', 'big.png'." in notes
        assert "missing, and so not read: 3. Their names: 'gone.png'" in notes


@pytest.mark.skipif(os.name == "nt", reason="it makes symbolic links")
def test_nothing_outside_the_tables_folder_is_read(tmp_path, caplog):
    private, folder = write(tmp_path, {"private/a.png": SHOT}) / "private", tmp_path / "desk"
    names = ["../private/a.png", str(private / "a.png"), "link.png", "linked/a.png", "https://example.com/a.png"]
    write(folder, {"posts.csv": "text,image\n" + "".join(f"look,{name}\n" for name in names)})
    (folder / "link.png").symlink_to(private / "a.png")
    (folder / "linked").symlink_to(private)
    assert read(folder / "posts.csv").texts == ["look"] * 5
    assert "outside the posts' folder, and so not read: 4" in caplog.text
    (folder / "posts.csv").unlink()
    with pytest.raises(InputError, match="no words could be read"):
        read(folder)


def test_without_the_extra_the_note_counts_the_images_and_says_what_to_install(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(reading, "is_installed", lambda: False)
    with caplog.at_level(logging.WARNING):
        assert read(write(tmp_path / "chat", WHATSAPP)).texts == ["", "Is it true?", "No idea"]
    assert '1 image went unread. To read them, run `pip install "infodemic[images]"`' in caplog.text
    with pytest.raises(InputError, match=r"infodemic\[images\]"):
        read(write(tmp_path / "shots", {"a.png": SHOT}))


def test_a_reading_is_cached_by_content_and_the_cache_quotes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("INFODEMIC_CACHE_DIR", str(tmp_path / "cache"))
    read(write(tmp_path / "one", {"a.png": SHOT}))
    monkeypatch.setattr(reading, "read_picture", lambda content: Picture("read again", b"", b""))
    assert read(write(tmp_path / "two", {"renamed.png": SHOT})).texts == [DAM]
    stored = b"".join(file.read_bytes() for file in (tmp_path / "cache").rglob("*.db"))
    assert stored and b"northern" not in stored and b"/9j/" not in stored  # how a JPEG begins in Base64
    EmbeddingCache().clear()
    assert read(tmp_path / "two").texts == ["read again"]


def test_a_scan_in_sixteen_bits_of_grey_is_read():
    levels, content = np.asarray(screenshot(DAM).convert("L"), np.uint16), io.BytesIO()
    Image.fromarray(levels * 200 + 9000).save(content, "PNG")
    assert read_picture(content.getvalue()).words == DAM


def test_an_accent_in_a_zipped_name_is_found_in_either_form(tmp_path):
    files = {"posts.csv": "text,image\nlook,caf\u00e9.png\n", "cafe\u0301.png": SHOT}
    assert read(zipped(tmp_path / "posts.zip", files)).image_texts == [DAM]


def test_a_table_in_a_folder_of_images_is_not_passed_over_in_silence(tmp_path):
    with pytest.raises(InputError, match=r"holds both images and 'posts\.csv'"):
        read(write(tmp_path / "day", {"posts.csv": "text,image\nlook,a.png\n", "a.png": SHOT}))


def test_spread_takes_an_unzipped_export(tmp_path):
    folder = write(tmp_path / "export", WHATSAPP)
    assert infodemic.spread(folder, min_shares=1).rows() == [("Ana", "Ben", 1, 1)]
    with pytest.raises(InputError, match="authors and times"):
        infodemic.spread(write(tmp_path / "shots", {"a.png": SHOT}))


@pytest.mark.parametrize("options", [{}, {"image_column": "image"}])
def test_spread_ties_copies_in_a_table_with_no_text(tmp_path, options):
    table = "author,date,image\nann,2024-03-05 10:00:01,a.png\nbo,2024-03-05 10:00:09,b.png\n"
    write(tmp_path, {"posts.csv": table, "a.png": saved(scene(3)), "b.png": saved(scene(3).reduce(2))})
    assert infodemic.spread(tmp_path / "posts.csv", min_shares=1, **options).rows() == [("ann", "bo", 1, 1)]
