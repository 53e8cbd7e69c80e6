import io
import json
import subprocess
import sys

import polars as pl
import pytest
from planted import texts, topic

import infodemic

POSTS = texts(topic("new", 600, 5))


@pytest.fixture(scope="module")
def student(finished_run, tmp_path_factory):
    infodemic.export(finished_run, "student", out := tmp_path_factory.mktemp("student"), posts=POSTS)
    return out


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "day=1").mkdir(parents=True)
    for i in range(4):
        frame = pl.DataFrame({"id": range(2**60 + 100 * i, 2**60 + 100 * i + 100), "text": POSTS[100 * i :][:100]})
        if i % 2:
            frame.write_ndjson(tmp_path / "in" / f"part-{i}.jsonl")
        else:
            frame.write_parquet(tmp_path / "in" / "day=1" / f"part-{i}.parquet")
    (tmp_path / "in" / "_SUCCESS").touch()
    (tmp_path / "in" / "empty.jsonl").touch()
    (tmp_path / "in" / "~$posts.xlsx").write_bytes(b"\x05Excel".ljust(165))
    return tmp_path / "in"


def test_each_file_gets_an_output_of_its_own_name(student, folder, tmp_path):
    assert infodemic.score_folder(student, folder, tmp_path / "out") == 400
    scored = pl.read_parquet(tmp_path / "out" / "day=1" / "part-2.parquet")
    assert scored["misinfo_score"].to_list() == pytest.approx(infodemic.score(student, POSTS[200:300]), abs=1e-6)


def test_an_output_folder_is_replaced_only_if_nothing_would_be_lost(student, folder, tmp_path):
    for _ in range(2):
        infodemic.score_folder(student, folder, out := tmp_path / "out")
    (out / "notes.csv").write_text("mine")
    for refused, cause in ((out, "would be lost"), (folder, "input folder"), (folder / "scored", "input folder")):
        with pytest.raises(infodemic.InputError, match=cause):
            infodemic.score_folder(student, folder, refused)


def test_linked_folders_are_scored_once_and_a_private_output_stays_private(student, folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    pl.DataFrame({"text": POSTS[:5]}).write_csv(tmp_path / "elsewhere" / "a.csv")
    (folder / "day=2").symlink_to(tmp_path / "elsewhere")
    (folder / "loop").symlink_to(folder)
    (out := tmp_path / "out").mkdir(0o700)
    assert infodemic.score_folder(student, folder, out) == 405 and out.stat().st_mode & 0o777 == 0o700


def test_scoring_a_scored_file_keeps_the_scores_that_it_had(student, tmp_path):
    given = pl.DataFrame({"misinfo_score": ["mine", "too"], "text": POSTS[:2], "misinfo_flag": ["a", "b"]})
    scores = infodemic.score(student, given, once := tmp_path / "once.csv")["misinfo_score"].to_list()
    infodemic.score(student, once, twice := tmp_path / "twice.csv")
    scored = pl.read_csv(twice)
    assert scored.select("misinfo_score_previous", "text", "misinfo_flag_previous").rows() == given.rows()
    for name in ("misinfo_score", "misinfo_score_previous_2"):
        assert scored[name].to_list() == pytest.approx(scores, abs=1e-6)


def test_two_files_never_share_an_output(student, folder, tmp_path):
    for packing in ("gz", "zst"):
        (folder / f"more.csv.{packing}").touch()
    with pytest.raises(infodemic.InputError, match="would have the same name"):
        infodemic.score_folder(student, folder, tmp_path / "out")


def test_one_bad_file_is_named_and_nothing_is_written(student, folder, tmp_path):
    (folder / "part-9.parquet").write_bytes(b"PAR1 cut short")
    with pytest.raises(infodemic.InputError, match=r"part-9\.parquet"):
        infodemic.score_folder(student, folder, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize("kind", ["csv", "ndjson"])
def test_standard_input_to_standard_output_with_a_budget_over_many_chunks(student, kind):
    frame = pl.DataFrame({"id": range(30_000), "text": [f"{post} {'n1 ' * 10}" for post in POSTS] * 50})
    command = [sys.executable, "-m", "infodemic", "score", student, "-", "--out", "-", "--budget", "70"]
    ran = subprocess.run(command, input=getattr(frame, f"write_{kind}")().encode(), capture_output=True, check=True)
    scored = getattr(pl, f"read_{kind}")(io.BytesIO(ran.stdout))
    assert scored.select("id", "text").equals(frame) and scored["misinfo_flag"].sum() == 70
    expected = infodemic.load(student).predict_proba(frame)
    assert scored["misinfo_score"].to_list() == pytest.approx(expected, abs=1e-6)
    highest = scored.unique("text", keep="first").top_k(70, by="misinfo_score")
    assert set(scored.filter(misinfo_flag=1)["id"]) == set(highest["id"])


@pytest.mark.parametrize("suffix", [".json", ".xlsx", ".parquet"])
def test_every_writer_takes_many_chunks(student, tmp_path, suffix):
    rows = [{"id": 1344795424855642113 + i, "text": post, "pad": "x" * 2000} for i, post in enumerate(POSTS * 2)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    infodemic.score(student, tmp_path / "in.jsonl", out := tmp_path / f"out{suffix}")
    scored = {".json": pl.read_json, ".xlsx": pl.read_excel, ".parquet": pl.read_parquet}[suffix](out)
    assert scored["id"].cast(pl.String).to_list() == [str(row["id"]) for row in rows]


def test_adapt_takes_a_folder_for_its_tables_but_not_its_own_inputs_or_outputs(folder, encoder, tmp_path, caplog):
    pl.DataFrame({"text": POSTS[500:502], "is_misinfo": [0, 1]}).write_csv(labels := folder / "labels.csv")
    (folder / "empty.csv").write_text("id,text\n")
    queue = infodemic.triage(folder, labels=labels, encoder=encoder).queue
    assert sorted(queue["text"]) == sorted(POSTS[:400]) and "empty.csv has no rows" in caplog.text
    assert "labels.csv is taken for labels alone. To rank its 2 posts too" in caplog.text
    with pytest.raises(infodemic.InputError, match="lies in the folder of posts"):
        infodemic.adapt(folder, out=folder / "run", encoder=encoder)
    assert not (folder / "run").exists()


def test_a_file_that_the_workspace_took_for_labels_or_fact_checks_never_becomes_posts(folder, encoder, tmp_path):
    pl.DataFrame({"text": POSTS[500:502], "is_misinfo": [0, 1]}).write_csv(labels := folder / "labels.csv")
    pl.DataFrame({"claim": POSTS[510:512]}).write_csv(checks := folder / "checks.csv")
    infodemic.adapt(folder, labels=labels, fact_checks=checks, out=tmp_path / "run", encoder=encoder)
    infodemic.adapt(folder, out=tmp_path / "run", encoder=encoder)
    assert len(infodemic.open(tmp_path / "run").posts()) == 400


@pytest.mark.parametrize(("role", "column"), [("labels", "is_misinfo"), ("hints", "hint")])
def test_a_file_of_posts_with_some_cells_filled_in_stays_among_the_posts(folder, encoder, tmp_path, role, column):
    def ranked(**given):
        return sorted(infodemic.triage(folder, out=tmp_path / "run", encoder=encoder, **given).queue["text"])

    pl.DataFrame({"text": POSTS[400:440], column: [0, 1] * 4 + [None] * 32}).write_csv(sheet := folder / "today.csv")
    assert ranked(**{role: sheet}) == ranked() == sorted(POSTS[:440])
    pl.DataFrame({"text": POSTS[400:440], column: [0, 1] * 20}).write_csv(sheet)
    assert ranked(**{role: sheet}) == sorted(POSTS[:440])


def test_a_partly_labelled_file_may_be_the_folders_only_one(encoder, tmp_path):
    pl.DataFrame({"text": POSTS[:40], "is_misinfo": [0, 1] * 4 + [None] * 32}).write_csv(
        sheet := tmp_path / "today.csv"
    )
    (tmp_path / "chart.png").touch()
    assert len(infodemic.triage(tmp_path, labels=sheet, encoder=encoder).queue) == 40


def test_a_copy_of_the_posts_for_labelling_does_not_count_them_twice(folder, encoder, caplog):
    pl.DataFrame({"text": POSTS[:40], "is_misinfo": [0, 1] * 4 + [None] * 32}).write_csv(sheet := folder / "sheet.csv")
    assert len(infodemic.triage(folder, labels=sheet, encoder=encoder).queue) == 400
    assert "is taken for labels alone" not in caplog.text


def sheet_of(folder, posts, **columns):
    labels = [0, 1] * 4 + [None] * (len(posts) - 8)
    pl.DataFrame({"text": posts, "is_misinfo": labels, **columns}).write_csv(folder / "sheet.csv")
    return folder / "sheet.csv"


@pytest.mark.parametrize("posts", [POSTS[:40] + POSTS[500:501], POSTS[500:541]], ids=["one more row", "notes"])
def test_a_sheet_that_is_only_partly_a_copy_is_asked_about(folder, encoder, tmp_path, posts):
    sheet, run = sheet_of(folder, posts, id=range(2**60, 2**60 + 41)), tmp_path / "run"
    with pytest.raises(infodemic.InputError, match="target` of its own too"):
        infodemic.triage(folder, labels=sheet, encoder=encoder)
    for _ in range(2):
        assert len(infodemic.triage([folder, sheet], labels=sheet, out=run, encoder=encoder).queue) == 441


def test_labels_with_ids_and_notes_go_to_the_posts(folder, encoder, tmp_path):
    notes = [f"I checked this one on the council's site, item {i}" for i in range(8)]
    sheet = pl.DataFrame({"id": range(2**60, 2**60 + 8), "is_misinfo": [0, 1] * 4, "comment": notes})
    infodemic.adapt(folder, labels=sheet, out=tmp_path / "run", encoder=encoder)
    assert set(infodemic.open(tmp_path / "run").labels()["text"]) == set(POSTS[:8])


def test_the_same_words_under_other_ids_are_other_posts(folder, encoder):
    sheet = sheet_of(folder, POSTS[:40], id=range(7000, 7040))
    assert len(infodemic.triage(folder, labels=sheet, encoder=encoder).queue) == 440


def test_yesterdays_sheet_does_not_become_todays_posts(encoder, tmp_path):
    (folder := tmp_path / "in").mkdir()
    pl.DataFrame({"text": POSTS[:100]}).write_csv(folder / "a.csv")
    infodemic.adapt(folder, out=tmp_path / "second", encoder=encoder)
    infodemic.adapt(folder, labels=(sheet := sheet_of(folder, POSTS[:60])), out=tmp_path / "first", encoder=encoder)
    pl.DataFrame({"text": POSTS[100:150]}).write_csv(folder / "a.csv")
    for labels in (None, sheet):
        assert len(infodemic.triage(folder, labels=labels, out=tmp_path / "first", encoder=encoder).queue) == 50
    with pytest.raises(infodemic.InputError, match="move it out of the folder"):
        infodemic.triage(folder, labels=sheet, out=tmp_path / "second", encoder=encoder)


def test_tables_beside_an_export_or_many_images_are_never_dropped_in_silence(folder, encoder):
    (folder / "chart.png").touch()
    assert len(infodemic.triage(folder, encoder=encoder).queue) == 400
    for number in range(5):
        (folder / f"{number}.png").touch()
    with pytest.raises(infodemic.InputError, match="holds both images and"):
        infodemic.triage(folder, encoder=encoder)
    for name in ("outbox.json", "actor.json"):
        (folder / name).write_text("{}")
    with pytest.raises(infodemic.InputError, match=r"both an export, 'outbox\.json', and 'empty\.jsonl'"):
        infodemic.triage(folder, encoder=encoder)


def test_reach_counts_what_most_rows_do(encoder, tmp_path, caplog):
    pl.DataFrame({"text": POSTS[:5], "views": 1000}).write_csv(tmp_path / "a.csv")
    pl.DataFrame({"text": POSTS[5:60], "likes": 2}).write_csv(tmp_path / "b.csv")
    infodemic.adapt([tmp_path / "a.csv", tmp_path / "b.csv"], out=tmp_path / "run", encoder=encoder)
    assert infodemic.open(tmp_path / "run").posts()["reach"].sum() == 110 and "of 'a.csv' is not used" in caplog.text
