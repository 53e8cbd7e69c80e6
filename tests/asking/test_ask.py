"""The hints file: what goes into it, and going on with it."""

import json
import re
import signal
import subprocess
import sys
import threading

import polars as pl
import pytest
from chat_server import completion, failure, judged, opinion
from planted import texts, topic, write_csv

from infodemic import InputError, ServerError, adapt, evaluate
from infodemic.asking.prompt import MOST_POST_CHARACTERS
from infodemic.records.hints import Hint
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.workflows.asking import Asked
from infodemic.workflows.hints_file import held

POSTS = list(dict.fromkeys(texts(topic("new", 60))))
AWKWARD = ['=1+1, she "said"\non two lines', "@name 今天的水有毒 😱", " padded\t", "007", "long " * 1000]


def hints_in(path):
    read = Reader(ReadOptions()).read(path, "hints")
    return dict(zip(read.texts, read.hints, strict=True))


def test_the_command_says_what_goes_where_and_a_higher_count_asks_only_for_more(cli, server, out, tmp_path, encoder):
    rows = [(f"0{i}", text) for i, text in enumerate(POSTS)]
    command = ["ask", write_csv(tmp_path / "posts.csv", rows, ["id", "text"]), "--url", server.url, "--out", out]
    command += ["--model", "judge", "--encoder", encoder]
    code, _, notes = cli(*command, "--count", 20)
    assert code == 0 and f"20 posts to judge at {server.url}, on this machine: about 1," in notes
    assert re.search(r"used about [\d,]+ tokens in 1 request\.", notes)
    assert "20 answered, 0 refused and 0 unreadable" in notes
    assert "Sending" not in cli(*command, "--count", 20)[2]
    assert "Sending the text of 10 posts" in cli(*command, "--count", 30)[2]
    written = pl.read_csv(out, infer_schema=False)
    assert written.columns == ["id", "text", "hint", "claim", "stance", "reason", "status", "model"]
    assert sorted(server.posts) == sorted(set(written["text"])) and len(written) == 30
    assert set(written.select("id", "text").rows()) <= set(rows)
    assert all((hint.chance, hint.stance or "", hint.claim) == opinion(post) for post, hint in hints_in(out).items())


def test_adapt_learns_the_other_posts_from_what_ask_wrote(ask, out, encoder):
    posts, unseen = texts(topic("new", 150)), topic("new", 100, seed=1)
    ask(posts, count=50, encoder=encoder)
    detector = adapt(posts, hints=out, encoder=encoder)
    assert evaluate(detector, unseen)["auroc"] > 0.95 and detector.card.label_budget == 0


def test_the_choice_does_not_depend_on_the_order_of_rows(ask, tmp_path, encoder):
    def chosen(name, posts):
        ask(posts, out=tmp_path / f"{name}.csv", count=45, encoder=encoder)
        return set(hints_in(tmp_path / f"{name}.csv"))

    assert chosen("a", POSTS) == chosen("b", POSTS[::-1])


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".json", ".parquet", ".xlsx"])
def test_no_post_is_asked_about_twice_in_any_format(ask, server, tmp_path, suffix):
    out = tmp_path / f"hints{suffix}"
    server.reply = lambda posts: completion("hm") if "007" in posts.values() else judged(posts)
    ask([*AWKWARD, "", "RT @someone: " + AWKWARD[0].upper()], out=out)
    assert len(set(server.posts)) == 5 and max(map(len, server.posts)) == MOST_POST_CHARACTERS
    server.posts.clear()
    assert ask([*AWKWARD, "poison"], out=out) == Asked(answered=5, refused=0, unreadable=1)
    assert server.posts == ["poison"]
    assert hints_in(out)["poison"].chance == 0.9 and hints_in(out)["007"] in (None, Hint())


def test_a_run_that_the_server_stops_keeps_its_answers_and_goes_on(ask, server, out):
    server.reply = lambda posts: judged(posts) if len(server.bodies) == 1 else failure(401)
    with pytest.raises(ServerError, match=r"status 401.*run it again"):
        ask(POSTS, parallel=1)
    assert len(hints_in(out)) == 20 and len(server.bodies) == 2
    server.reply, server.posts[:] = judged, []
    assert ask(POSTS).answered == len(POSTS) == len(server.posts) + 20


def test_ctrl_c_does_not_wait_for_the_server(server, out, tmp_path):
    waiting, released = threading.Event(), threading.Event()

    def reply(posts):
        waiting.set()
        released.wait()
        return judged(posts)

    server.reply = reply
    # A test run in the background would pass on its own indifference to the signal.
    code = "from signal import *; signal(SIGINT, default_int_handler); from infodemic.__main__ import start; start()"
    posts = write_csv(tmp_path / "posts.csv", POSTS[:1], ["text"])
    command = [sys.executable, "-c", code, "ask", posts, "--url", server.url, "--model", "judge", "--out", out]
    with subprocess.Popen(command) as process:
        try:
            assert waiting.wait(300)
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 130
        finally:
            released.set()


def test_edits_and_added_columns_are_kept(ask, out):
    ask(POSTS[:2])
    pl.read_csv(out).with_columns(hint=pl.lit("fake"), note=pl.lit("seen")).write_csv(out, separator=";")
    ask(POSTS[:3])
    assert pl.read_csv(out)["note"].to_list() == ["seen", "seen", None] and hints_in(out)[POSTS[0]].chance == 1


def test_a_file_with_no_claims_as_earlier_versions_wrote_is_gone_on_with(ask, server, out):
    write_csv(out, [("a chip", 0.8, "A plot.", "answered", "judge")], ["text", "hint", "reason", "status", "model"])
    assert ask(["a chip", "a glow"]) == Asked(2, 0, 0) and server.posts == ["a glow"]
    assert hints_in(out) == {"a chip": Hint(0.8), "a glow": Hint(0.9, "The water holds a glow.", "repeats")}


def test_no_other_file_is_replaced(ask, server, out, tmp_path):
    posts, other = (write_csv(tmp_path / name, POSTS[:2], ["text"]) for name in ("posts.csv", "other.csv"))
    ask(posts)
    for given, why in (({"out": posts}, "is an input"), ({"out": other}, "a new file"), ({"model": "b"}, "'judge'")):
        with pytest.raises(InputError, match=why):
            ask(posts, **given)
    assert len(server.posts) == 2 and other.read_bytes() == posts.read_bytes()


def test_a_models_words_cannot_become_a_formula(ask, server, out):
    formula = "=SUM(A1)\n" + "x" * 900
    server.reply = lambda posts: completion(
        json.dumps([*posts, 1, "repeats", formula]) if "a" in posts.values() else formula
    )
    ask(["a"])
    ask(["b"])
    written = pl.read_csv(out)
    for cell in (written["claim"][0], written["reason"][1]):
        assert cell.startswith("'=SUM(A1) x") and len(cell) < 310


def test_a_second_run_on_the_same_file_is_refused_before_it_asks(ask, server, out):
    with held(out, "--out"), pytest.raises(InputError, match="Another `ask` is writing"):
        ask(POSTS[:3])
    assert not server.posts
    assert ask(POSTS[:3]) == Asked(3, 0, 0)
