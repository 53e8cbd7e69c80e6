import filelock
import polars as pl
import pytest
from planted import texts, topic, write_csv

import infodemic
from infodemic.models.probe import Probe

POSTS = texts(topic("new", 40, seed=9))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".infodemic" not in path.parts}


def test_the_queue_is_the_target_from_the_highest_score_down(encoder, tmp_path):
    detector = infodemic.adapt({"note": ["x"] * 41, "text": [None, *POSTS]}, out=tmp_path, encoder=encoder, budget=3)
    queue = pl.read_csv(tmp_path / "queue.csv")
    assert queue.columns == ["note", "text", "misinfo_score", "misinfo_flag"]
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
