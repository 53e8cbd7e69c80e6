import logging
import sys

from planted import topic, write_csv

import infodemic
from infodemic import progress as module
from infodemic.progress import progress, step


def test_an_inner_job_moves_the_outer_one_and_is_logged_off_a_terminal(monkeypatch, caplog, capsys):
    monkeypatch.setattr(module._LogLines, "quiet_seconds", 0)
    monkeypatch.setattr(module._LogLines, "seconds_between", 0)
    caplog.set_level(logging.INFO, "infodemic")
    with progress("Outer", 10, done=2) as outer, step(outer, 8), progress("Inner", 100) as inner:
        inner(50)
    assert [line.partition(",")[0] for line in caplog.messages] == ["Outer: 20%", "Outer: 60%", "Outer: 100%"]
    assert capsys.readouterr() == ("", "")


def test_the_command_prints_log_lines_once_each(monkeypatch, cli, tmp_path):
    monkeypatch.setattr(module._LogLines, "quiet_seconds", 0)
    posts = write_csv(tmp_path / "posts.csv", topic("new", 40))
    infodemic.train(posts, method="svm").save(tmp_path / "svm")
    code, _, notes = cli("score", tmp_path / "svm", posts, "--out", tmp_path / "scored.csv")
    assert code == 0 and notes.count("Scoring: 0%") == 1 and "\r" not in notes


def test_a_terminal_gets_a_bar_only_once_the_job_is_slow(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(module.Bar, "seconds_between", 0)
    for quiet_seconds, shown in ((3600, False), (0, True)):
        monkeypatch.setattr(module.Bar, "quiet_seconds", quiet_seconds)
        with progress("Scoring", 4) as advance:
            advance(1)
        assert (" 25%" in capsys.readouterr().err) == shown


def test_a_watcher_is_told_of_each_job_in_place_of_a_bar(capsys):
    told = []
    with module.watched(lambda *news: told.append(news)), progress("Outer", 10, done=2) as outer:
        with step(outer, 4), progress("Inner", 100) as inner:
            inner(50)
        outer(99)
    assert told == [("Outer", share) for share in (0.2, 0.4, 0.6, 1.0, None)] and capsys.readouterr() == ("", "")
