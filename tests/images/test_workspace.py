"""Posts with pictures, from `adapt` to the report, and from one run to the next."""

import csv
import sqlite3
from contextlib import closing

import pytest
from planted import texts, topic, write_csv

import infodemic
from benchmarks.pictures.drawing import saved, scene, screenshot
from infodemic.sources.images import reading
from infodemic.store.pictures import thumbnails
from infodemic.store.posts import PostStore, search_query

DAM = "The northern dam cracked overnight and the engineers fled"
MAST = "Phone masts killed every starling around the harbour"
PICTURES = {"dam.png": screenshot(DAM), "mast.png": screenshot(MAST), "photo.png": scene(1)}
SENT = [("look at this", "dam.png"), ("and this", "mast.png"), ("", "mast.png"), ("", "photo.png"), (DAM, "dam.png")]


@pytest.fixture
def adapt(tmp_path, encoder):
    for name, image in PICTURES.items():
        (tmp_path / name).write_bytes(saved(image))
    write_csv(tmp_path / "posts.csv", [*SENT, *((text, "") for text in texts(topic("new", 60)))], ["text", "image"])

    def run(target="posts.csv", **options):
        options = {"labels": topic("new", 20, seed=1), "encoder": encoder} | options
        infodemic.adapt(tmp_path / target, out=tmp_path / "run", **options)
        with (tmp_path / "run" / "queue.csv").open(encoding="utf-8-sig") as rows:
            return {(row["text"], row.get("image")): row for row in csv.DictReader(rows)}

    return run


def select(folder, query, *values):
    with closing(sqlite3.connect(folder / "run" / "posts.sqlite")) as database:
        return database.execute(query, values).fetchall()


def stored(folder):
    return [text for (text,) in select(folder, "SELECT text FROM posts WHERE images NOT NULL ORDER BY id")]


def test_words_are_scored_searched_and_written_and_a_wordless_picture_is_no_post(adapt, tmp_path):
    queue = adapt()
    assert stored(tmp_path) == [f"look at this\n{DAM}", f"and this\n{MAST}", MAST, DAM]
    assert [queue[one]["image_text"] for one in SENT] == [DAM, MAST, MAST, "", DAM]
    assert [bool(queue[one]["misinfo_score"]) for one in SENT] == [True, True, True, False, True]
    assert select(tmp_path, "SELECT rowid FROM search(?)", search_query("starling")) == [(2,), (3,)]
    with closing(sqlite3.connect(tmp_path / "run" / "posts.sqlite")) as database:
        assert [[jpeg[:2] for jpeg in thumbnails(PostStore(database), post)] for post in (1, 9)] == [[b"\xff\xd8"], []]


def test_no_post_is_counted_twice_or_loses_its_label_when_the_extra_comes_later(adapt, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reading, "is_installed", lambda: False)
        assert "image_text" not in adapt()[SENT[0]]
    infodemic.open(tmp_path / "run").label("look at this", "misinformation")
    for _ in range(2):
        queue = adapt()
        assert stored(tmp_path) == ["look at this", f"and this\n{MAST}", DAM, MAST]
        assert (queue[SENT[0]]["labelled"], queue[SENT[0]]["image_text"]) == ("misinformation", DAM)
        assert select(tmp_path, "SELECT count(*) FROM posts") == [(64,)]
    assert select(tmp_path, "SELECT rowid FROM search(?)", search_query("engineers")) == [(1,), (3,)]


def test_nor_when_a_picture_goes_missing(adapt, tmp_path):
    adapt()
    before = stored(tmp_path)
    infodemic.open(tmp_path / "run").label([before[0], MAST], "misinformation")
    for name in PICTURES:
        (tmp_path / name).unlink()
    queue = adapt()
    assert stored(tmp_path) == before
    assert [queue[one]["labelled"] for one in SENT] == ["misinformation", "", "misinformation", "", ""]


def test_another_picture_under_an_old_name_is_another_post(adapt, tmp_path):
    adapt()
    (tmp_path / "dam.png").write_bytes(saved(PICTURES["mast.png"]))
    adapt()
    assert stored(tmp_path)[0] == f"look at this\n{DAM}" and f"look at this\n{MAST}" in stored(tmp_path)


def test_labels_reach_a_post_by_its_caption_or_by_the_queues_columns(adapt, tmp_path):
    rows = [("look at this", "", "fake"), ("", MAST, "fake"), ("and this", MAST, "real")]
    queue = adapt(labels=write_csv(tmp_path / "labels.csv", rows, ["text", "image_text", "label"]))
    assert [queue[one]["labelled"] for one in SENT[:3]] == ["misinformation", "reliable", "misinformation"]


@pytest.mark.parametrize("chunk_size", [1 << 20, 500])
def test_score_and_match_read_pictures_too(adapt, tmp_path, finished_run, encoder, monkeypatch, chunk_size):
    monkeypatch.setattr("infodemic.sources.files.formats.CHUNK_SIZE", chunk_size)
    scores = infodemic.score(finished_run, tmp_path / "posts.csv", tmp_path / "scored.csv")
    assert scores[:3] == pytest.approx(
        infodemic.score(finished_run, [f"look at this\n{DAM}", f"and this\n{MAST}", MAST]), abs=1e-3
    )
    with (tmp_path / "scored.csv").open(encoding="utf-8-sig") as rows:
        assert [row["image_text"] for row in csv.DictReader(rows)] == [DAM, MAST, MAST, "", DAM] + [""] * 60
    (shots := tmp_path / "shots").mkdir()
    for name, image in PICTURES.items():
        (shots / name).write_bytes(saved(image))
    _, mast, photo = infodemic.match(shots, [MAST], encoder=encoder, min_similarity=0.99)
    assert mast.fact_check.claim == MAST and photo is None


def test_a_purge_removes_thumbnails(adapt, tmp_path):
    adapt()
    jpegs = [jpeg for (jpeg,) in select(tmp_path, "SELECT jpeg FROM thumbnails")]
    write_csv(tmp_path / "later.csv", texts(topic("new", 60, seed=2)), ["text"])
    adapt("later.csv", keep_days=1)
    left = b"".join(file.read_bytes() for file in (tmp_path / "run").glob("posts.sqlite*"))
    assert len(jpegs) == 2 and not any(jpeg[700:760] in left for jpeg in jpegs)


def test_a_claim_that_is_only_in_screenshots_reaches_the_report_and_its_fact_check(tmp_path, real_encoder):
    said = "Secret agents poured blue poison into the village wells"
    wordings = [said, f"{said} last night", f"Wake up! {said}", f"{said}, share this", f"They hide it: {said}"]
    (tmp_path / "shots").mkdir()
    for i, wording in enumerate(wordings):
        (tmp_path / "shots" / f"{i}.jpg").write_bytes(saved(screenshot(wording), quality=70))
    others = write_csv(tmp_path / "posts.csv", texts(topic("new", 60)), ["text"])
    checks = ["Agents poisoned the wells of the village with a blue powder", "The mayor has resigned"]
    found = infodemic.triage([tmp_path / "shots", others], out=tmp_path / "run", fact_checks=checks)
    (claim,) = [row for row in found.claims.to_dicts() if "wells" in row["claim"]]
    assert (claim["posts"], claim["fact_check_claim"]) == (5, checks[0])
    report = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert said in report and checks[0] in report and 'src="data:image/jpeg;base64,/9j/' in report
    infodemic.open(tmp_path / "run").report(tmp_path / "outside.html", pseudonyms=True)
    assert "data:image" not in (tmp_path / "outside.html").read_text(encoding="utf-8")


def test_the_name_of_an_unread_image_is_told_but_kept_out_of_the_report(adapt, tmp_path, caplog):
    (tmp_path / "mast.png").unlink()
    adapt()
    page = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert "mast.png" in caplog.text and "missing, and so not read: 1." in page and "mast.png" not in page


@pytest.mark.parametrize("chat", [False, True])
def test_the_command_scores_a_folder_of_screenshots_or_an_unzipped_chat(adapt, cli, tmp_path, chat):
    adapt()
    (folder := tmp_path / "given").mkdir()
    (folder / "IMG-1.jpg").write_bytes(saved(PICTURES["dam.png"]))
    if chat:
        (folder / "WhatsApp Chat with Town.txt").write_text("25/03/2024, 09:15 - Ana: IMG-1.jpg (file attached)\n")
    assert cli("score", tmp_path / "run", folder, "--out", tmp_path / "scored.csv")[0] == 0
    with (tmp_path / "scored.csv").open(encoding="utf-8-sig") as rows:
        assert [row["image_text"] for row in csv.DictReader(rows)] == [DAM]
