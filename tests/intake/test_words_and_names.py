import re
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infodemic.app.intake.messages import for_page
from infodemic.app.intake.previews import fill_preview
from infodemic.app.intake.uploads import MOST_FILE_BYTES, Uploads, safe_name
from infodemic.errors import InputError
from infodemic.sources.options import ReadOptions


@given(st.text(st.sampled_from("./\\- :\0\n\u202eaя語😀"), max_size=300), st.sampled_from([".csv", ".jsonl.gz"]))
def test_any_name_is_one_plain_file_of_the_same_format(stem, suffix):
    name = safe_name(f"{stem}x{suffix}")
    assert Path(name).name == name and name.endswith(suffix) and len(name.encode()) < 240
    assert name.isprintable() and name[0] not in ".- " and not {"\\", ":"} & set(name)


@pytest.mark.parametrize(
    ("name", "kept"),
    [("../../a.csv", "a.csv"), ("--out=x.csv", "out=x.csv"), ("..", "file"), ("NUL.txt", "_NUL.txt"), ("Чат.zip",) * 2],
)
def test_names(name, kept):
    assert safe_name(name) == kept


def test_an_upload_is_private_has_a_name_of_its_own_and_cannot_outgrow_its_size(tmp_path):
    uploads = Uploads(tmp_path)
    first, second = (uploads.begin("Day.csv.gz", 4, "Ana", {"day (2).csv.gz"}) for _ in range(2))
    assert (first.name, second.name) == ("Day.csv.gz", "Day (3).csv.gz")
    for offset, piece in ((0, b"ab"), (0, b"ab"), (2, b"cd")):
        uploads.append(uploads.get(first.id), offset, piece)
    path = uploads.path(first)
    assert path.read_bytes() == b"abcd" and uploads.get(first.id).is_whole
    assert [one.stat().st_mode & 0o077 for one in (path, *path.parents[:3])] == [0] * 4
    for upload, offset, piece in ((second, 0, b"abcde"), (second, 2, b"cd"), (uploads.get(first.id), 0, b"x")):
        with pytest.raises(InputError, match="did not arrive in order"):
            uploads.append(upload, offset, piece)
    with pytest.raises(InputError, match="over 500 MB"):
        uploads.begin("big.csv", MOST_FILE_BYTES + 1, "Ana", ())


@pytest.mark.parametrize(
    ("content", "role", "asks", "ending"),
    [
        (b"a,b\n1,some words here\n", "posts", ["text_column", "no_header"], "and choose its “Text”."),
        (b"text,label\na,0\nb,1\n", "labels", ["misinfo_value"], "Say which with “What the labels mean”."),
        (b"text,label\na,odd /x/y. `Z`\n", "labels", ["misinfo_value"], "each means with “What the labels mean”."),
        (b"text,mark\na,fake\n", "labels", ["label_column"], "Name it with “Label”."),
        ("text\nВакцины вызывают болезни, говорят люди\n".encode("cp1251"), "posts", ["encoding"], "cp1251."),
    ],
)
def test_the_readers_refusals_point_to_the_pages_controls(tmp_path, content, role, asks, ending):
    (path := tmp_path / "my --files" / "day 1.csv").parent.mkdir()
    path.write_bytes(content)
    with pytest.raises(InputError) as refused:
        fill_preview({"role": role, "found": {}}, path, ReadOptions(), [])
    message = for_page(refused.value.for_command_line, [path], tmp_path)
    assert (message.asks, message.file) == (asks, "day 1.csv")
    assert message.text.startswith("day 1.csv: ") and message.text.endswith(ending)
    assert ("'odd /x/y. `z`'" in message.text) == (b"odd" in content)  # the user's own text stays
    assert not re.search("--|/", re.sub("'[^']*'", "", message.text))


def test_a_refused_file_lists_its_columns_and_asks_only_about_the_unknown_label(tmp_path):
    (path := tmp_path / "marks.csv").write_text(",text,label\n0,a,fake\n1,b,real\n2,c,humor\n3,d,fake\n")
    with pytest.raises(InputError, match="humor"):
        fill_preview(preview := {"role": None, "found": {}}, path, ReadOptions(), [])
    assert preview["role"] == "labels" and [column["value"] for column in preview["columns"]] == ["1", "text", "label"]
    values = [tuple(value.values()) for value in preview["values"]]
    assert values == [("fake", 2, "misinformation"), ("real", 1, "reliable"), ("humor", 1, None)]


def test_the_columns_that_were_found_are_named(tmp_path, caplog):
    path = tmp_path / "posts.csv"
    path.write_text("post_id,content,created_at,username,views\n7,Some words,2025-03-05 10:00,ana,1.2K\n")

    class Notes:
        def __iter__(self):
            return iter(caplog.messages)

    caplog.set_level("INFO", "infodemic")
    fill_preview(preview := {"role": None, "found": {}}, path, ReadOptions(), Notes())
    roles = [f"{role}_column" for role in ("id", "text", "date", "author", "reach")]
    assert [preview["found"][role] for role in roles] == ["post_id", "content", "created_at", "username", "views"]
    assert [preview["cells"][role][0] for role in roles] == ["7", "Some words", "2025-03-05 10:00", "ana", "1,200"]


def test_advice_for_the_terminal_and_other_folders_are_left_out():
    said = "/home/ana/.cache/model.onnx cannot be loaded. Run `infodemic cache clear`. Or give --encoder a folder."
    assert for_page(said, [], Path("/desk")).text == "model.onnx cannot be loaded."


def test_a_post_that_is_only_a_picture_counts(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "chat.zip", "w") as archive:
        archive.writestr("IMG-1.jpg", b"")
        archive.writestr("_chat.txt", "31/10/2024, 10:00 - Ann: IMG-1.jpg (file attached)\n" * 2)
    fill_preview(preview := {"role": None, "found": {}}, path, ReadOptions(), [])
    assert (preview["role"], preview["count"], preview["has_bare_ids"]) == ("posts", 2, False)
