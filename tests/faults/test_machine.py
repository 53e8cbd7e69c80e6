"""Whatever befalls a command, what was there stays whole, and the same command then finishes."""

import os
import shutil
import signal
import subprocess
import sys
from itertools import count

import polars as pl
import pytest
from desks import answer
from mishaps import attempt
from planted import texts, topic, write_csv

import infodemic
from infodemic.store.labels import LabelStore

POSTS = texts(topic("new", 250, 5))


@pytest.fixture
def desk(finished_run, tmp_path):
    """A folder with an earlier run, a label, an export and a scored file."""
    run = shutil.copytree(finished_run, (folder := tmp_path / "desk") / "run")
    answer(LabelStore(run), "hoax poison n1")
    write_csv(folder / "posts.csv", POSTS, ["text"])
    infodemic.export(run, "student", folder / "student", posts=POSTS)
    infodemic.score(run, POSTS[:120], folder / "scored.csv")
    return folder


@pytest.fixture
def commands(desk, encoder):
    run, posts = desk / "run", desk / "posts.csv"
    source = write_csv(desk / "source.csv", topic("new", 300, 6))
    adapt = ["adapt", "--target", posts, "--encoder", encoder, "--out", run, "--source", source]
    return {
        "adapt": adapt,
        "fine-tune": [*adapt, "--method", "source-only"],
        "score": ["score", run, posts, "--out", desk / "scored.csv"],
        "export": ["export", run, "--kind", "student", "--posts", posts, "--out", desk / "student"],
    }


def check_whole(desk):
    assert [answer.text for answer in LabelStore(desk / "run").history() if answer.kind == "post"] == ["hoax poison n1"]
    for model in ("run", "student"):
        assert infodemic.score(desk / model, ["hoax"]).shape == (1,)
    for table in ("run/queue.csv", "scored.csv"):
        assert pl.read_csv(desk / table)["misinfo_flag"].count() in (120, 250)
    assert infodemic.load(desk / "run").card.target_posts == len(pl.read_csv(desk / "run" / "queue.csv"))
    assert (desk / "run" / "report.html").read_text(encoding="utf-8").rstrip().endswith("</html>")


def drafts(desk):
    return [*desk.rglob("*.infodemic-draft"), *desk.rglob("staged-*")]


@pytest.mark.parametrize(("name", "stride"), [("adapt", 13), ("score", 1), ("export", 2)])
def test_killed_at_each_change_to_the_disk(desk, commands, name, stride):
    for moment in count(2, stride):
        code, notes = attempt(commands[name], desk, signal_at=moment)
        check_whole(desk)
        if code != -signal.SIGKILL:
            break
    assert code == 0 and moment > 2 and not drafts(desk), notes


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("name", ["score", "export"])
def test_ctrl_c_and_a_request_to_stop_end_cleanly(desk, commands, name, number):
    code, notes = attempt(commands[name], desk, signal_at=3, number=number)
    assert code == 128 + number and "Traceback" not in notes and not drafts(desk)
    check_whole(desk)


@pytest.mark.parametrize(
    ("name", "room"), [("adapt", 30_000), ("fine-tune", 30_000), ("score", 3000), ("export", 1500)]
)
def test_a_full_disk(desk, commands, name, room):
    code, notes = attempt(commands[name], desk, file_bytes=room)
    assert code == 2 and "disk space" in notes and "Traceback" not in notes and not drafts(desk)
    check_whole(desk)
    assert attempt(commands[name], desk)[0] == 0


@pytest.mark.parametrize("suffix", [".parquet", ".xlsx", ".jsonl"])
def test_a_full_disk_in_each_writer(desk, suffix):
    out = desk / f"new{suffix}"
    code, notes = attempt(["score", desk / "student", desk / "posts.csv", "--out", out], desk, file_bytes=2000)
    assert code == 2 and "disk space" in notes and "Traceback" not in notes and not out.exists()


def test_nothing_connects_for_a_saved_detector_or_an_encoder_already_fetched(run, encoder, tmp_path):
    hub = tmp_path / "hub" / "models--someone--tiny"
    shutil.copytree(encoder, hub / "snapshots" / ("a" * 40))
    (hub / "refs").mkdir()
    (hub / "refs" / "main").write_text("a" * 40)
    code = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
import infodemic
infodemic.score(sys.argv[1], ["hoax"])
infodemic.adapt(["hoax plot", "data report"], encoder="someone/tiny")
"""
    environment = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    ran = subprocess.run([sys.executable, "-c", code, run], env=environment | {"HF_HOME": str(tmp_path)})
    assert ran.returncode == 0
