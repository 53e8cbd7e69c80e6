import os
import stat
from pathlib import Path

import filelock
import polars as pl
import pytest
from mishaps import copied_at_each_step
from planted import texts, topic, write_csv

import infodemic
from infodemic.detect.models.probe import Probe
from infodemic.files import whole_file, whole_folder
from infodemic.store.run_folder import open_run

POSTS = texts(topic("new", 40, seed=9))
ADDED = ["claim_id", "claim_stance", "story_id", "read_first", "labelled", "inherited", "copies"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".infodemic" not in path.parts}


def outputs(folder):
    names = ("model/manifest.json", "queue.csv", "claims.csv", "report.html")
    return {name: (folder / name).read_bytes() for name in names if (folder / name).exists()}


def test_the_queue_is_the_target_from_the_highest_score_down(encoder, tmp_path):
    detector = infodemic.adapt(
        {"claim_id": ["x"] * 41, "text": [None, *POSTS]}, out=tmp_path, encoder=encoder, budget=3
    )
    queue = pl.read_csv(tmp_path / "queue.csv")
    assert queue.columns == ["claim_id_previous", "text", "misinfo_score", "misinfo_flag", *ADDED]
    assert queue["misinfo_score"][:-1].to_list() == pytest.approx(sorted(detector.predict_proba(POSTS))[::-1], abs=1e-6)
    assert queue["misinfo_flag"].to_list() == [1] * 3 + [0] * 37 + [None]


def test_an_edited_queue_is_kept_and_is_not_an_input_to_overwrite(run, encoder):
    write_csv(run / "queue.csv", topic("new", 10))
    edited = (run / "queue.csv").read_bytes()
    with pytest.raises(infodemic.InputError, match="would replace it"):
        infodemic.adapt(POSTS, labels=run / "queue.csv", out=run, encoder=encoder)
    infodemic.adapt(POSTS, out=run, encoder=encoder)
    assert [path.read_bytes() for path in run.glob("queue-edited-*.csv")] == [edited]


def test_a_full_disk_leaves_the_last_run_whole(run, encoder, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = contents(run)
    monkeypatch.setattr(Probe, "save", full)
    with pytest.raises(OSError, match="No space"):
        infodemic.adapt(POSTS, out=run, encoder=encoder)
    assert contents(run) == before


def test_two_runs_cannot_share_a_folder(run, encoder):
    with filelock.FileLock(run / ".infodemic" / "lock"), pytest.raises(infodemic.InputError, match="Another run"):
        infodemic.adapt(POSTS, out=run, encoder=encoder)


@pytest.mark.parametrize("posts", [["hoax", "report"], ["😀", "🙂", "!!"], POSTS[:11]])
def test_a_tiny_file_still_gives_a_run(encoder, tmp_path, posts):
    infodemic.adapt(posts, out=tmp_path, encoder=encoder)
    assert pl.read_csv(tmp_path / "queue.csv")["misinfo_score"].is_between(0, 1).sum() == len(posts)


def test_a_kill_at_any_step_never_leaves_parts_of_two_runs(run, encoder, tmp_path):
    old = outputs(run)
    with copied_at_each_step(run, tmp_path / "kills") as kills:
        infodemic.adapt(POSTS, out=run, encoder=encoder)
    new, ends = outputs(run), set()
    for i, folder in enumerate(kills):
        assert outputs(folder).items() <= old.items() or outputs(folder).items() <= new.items()
        if i % 2:  # a command that needs only the detector
            infodemic.load(folder)
            assert outputs(folder) in (old, new)
        ends.add(posts := open_run(folder).last_run().figures["posts"])
        assert outputs(folder) == {120: old, 40: new}[posts] and not list(folder.glob("*edited*"))
    assert ends == {120, 40}


@pytest.mark.parametrize("opened_after", [0, 1, 2], ids=["before the run", "during the fit", "during the swap"])
def test_a_queue_that_excel_holds_open_leaves_one_whole_run(run, encoder, monkeypatch, opened_after):
    old, replace, tries = outputs(run), os.replace, []

    def held(source, destination):
        if run / "queue.csv" in (source, destination):
            tries.append(source)
            if len(tries) > opened_after:
                raise PermissionError(13, "The process cannot access the file")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", held)
    with pytest.raises(infodemic.InputError, match="open in another program"):
        infodemic.adapt(POSTS, out=run, encoder=encoder)
    assert outputs(run) == old
    monkeypatch.undo()
    assert open_run(run).last_run().figures["posts"] == len(pl.read_csv(run / "queue.csv"))
    assert infodemic.load(run).card.target_posts == (40 if opened_after == 2 else 120)


def test_the_folder_is_private_and_what_a_user_put_beside_the_detector_stays(run, encoder):
    run.chmod(0o755)
    (run / "model" / "NOTES.txt").write_text("mine")
    infodemic.adapt(POSTS, out=run, encoder=encoder)
    assert stat.S_IMODE(run.stat().st_mode) == 0o700 and (run / "model" / "NOTES.txt").read_text() == "mine"


def test_train_refuses_a_desks_folder_and_replaces_its_own(run, encoder, tmp_path):
    before = contents(run)
    with pytest.raises(infodemic.InputError, match="queue and report train would remove"):
        infodemic.train(topic("new", 40), run, encoder=encoder)
    assert contents(run) == before
    for count in (30, 40):
        infodemic.train(topic("new", count), tmp_path / "own", encoder=encoder)
    assert set(outputs(tmp_path / "own")) == {"model/manifest.json", "report.html"}
    assert infodemic.load(tmp_path / "own").card.label_budget == 40


@pytest.mark.parametrize(
    ("whole", "make", "mode"), [(whole_file, Path.touch, 0o600), (whole_folder, Path.mkdir, 0o700)]
)
def test_the_draft_of_a_private_output_is_private(tmp_path, whole, make, mode):
    make(tmp_path / "out", mode)
    with whole(tmp_path / "out") as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == mode
