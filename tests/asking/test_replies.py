"""What a server may say, and how it may fail."""

import json
import threading

import polars as pl
import pytest
from chat_server import completion, failure, judged
from hypothesis import given
from hypothesis import strategies as st

from infodemic import ServerError
from infodemic.asking.client import RETRIES
from infodemic.asking.prompt import Answer, read_reply
from infodemic.asking.questions import MOST_FAILURES_IN_A_ROW, answers_to
from infodemic.workflows.asking import Asked

POSTS = [f"post {letter}" for letter in "abcdefghij"]


@given(
    st.floats(0, 1),
    st.text(),
    st.sampled_from(["%s", "```json\n%s\n```", "Sorry for the wait: %s", '<think>{"chance": 0.5}?</think>\n%s']),
)
def test_a_chance_is_read_through_fences_and_reasoning(chance, reason, around):
    assert read_reply(around % json.dumps({"reason": reason, "chance": chance})) == Answer("answered", reason, chance)


def test_a_chance_in_quotes_is_read():
    assert read_reply('{"reason": "A false cure.", "chance": "0.85"}') == Answer("answered", "A false cure.", 0.85)


@pytest.mark.parametrize(
    "reply",
    ["", "Yes", "0.9", '{"chance": 0.9', '{"chance": 0} {"chance": 1}', '{"post": "{\\"chance\\": 0}"}']
    + [f'{{"chance": {chance}}}' for chance in ("90", "-0.1", "NaN", "true", "null", '"high"', '"90%"', '"nan"')],
)
def test_nothing_is_guessed_from_an_unclear_reply(reply):
    assert read_reply(reply) == Answer("unreadable", reply, hint=None)


def test_refusals_and_unreadable_answers_are_counted_and_hold_no_hint(ask, server, out):
    replies = [
        completion(None, refusal="Not this one."),
        completion("I'm sorry, but I can't help with that."),
        completion(None, "content_filter"),
        failure(400, code="content_filter"),
        completion("Probably false."),
        completion('<think>Maybe {"chance": 1}', "length"),
        completion('{"chance": 0}'),
    ]
    server.reply = dict(zip(POSTS, replies, strict=False)).get
    assert ask(POSTS[:7]) == Asked(answered=1, refused=4, unreadable=2)
    assert pl.read_csv(out).sort("text")["hint"].to_list() == [None] * 6 + [0]


def test_a_model_that_gives_no_hint_at_all_is_an_error(ask, server):
    server.reply = lambda post: completion("Hello!")
    with pytest.raises(ServerError, match="0 answered, 0 refused and 10 unreadable"):
        ask(POSTS)


def test_it_waits_as_long_as_a_rate_limit_says_and_then_longer_each_time(ask, server, monkeypatch):
    waits, replies = [], [judged("a"), *[(429, {}, {})] * 3, (429, {}, {"retry-after": "30"})]
    monkeypatch.setattr("time.sleep", waits.append)
    server.reply = lambda post: replies.pop()
    assert ask(["a"]).answered == 1
    assert waits[0] == pytest.approx(30, abs=5) and 0 < waits[1] < waits[2] < waits[3]


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (failure(429), "429.*quota", RETRIES + 1),
        (failure(404, "no such model"), "no such model.*/v1", 1),
        (failure(400, "no credit left"), "no credit left", MOST_FAILURES_IN_A_ROW),
        ((200, b"<html>Sign in</html>", {}), "expected a chat completion.*Sign in", MOST_FAILURES_IN_A_ROW),
        ((200, {"choices": []}, {}), "expected a chat completion", MOST_FAILURES_IN_A_ROW),
    ],
)
def test_a_fault_of_the_server_stops_the_run_and_marks_no_post(ask, server, out, reply, message, requests):
    server.reply = lambda post: reply
    with pytest.raises(ServerError, match=message):
        ask(POSTS, parallel=1)
    assert len(server.posts) == requests and not out.exists()


def test_a_post_that_the_server_fails_on_holds_up_no_other_and_is_tried_next_time(ask, server, caplog):
    server.reply = lambda post: failure(500, "cannot parse") if post == POSTS[0] else judged(post)
    assert ask(POSTS) == Asked(9, 0, 0) and "failed on 1 of the posts" in caplog.text
    server.reply = judged
    assert ask(POSTS) == Asked(10, 0, 0)


def test_a_parameter_that_the_server_refuses_is_left_out(ask, server):
    def reply(post):
        unwanted = [name for name in ("temperature", "max_tokens") if name in server.bodies[-1]]
        return failure(400, f"Unsupported parameter: '{unwanted[0]}'") if unwanted else judged(post)

    server.reply = reply
    assert ask(POSTS, parallel=1).answered == 10 and len(server.posts) == 12
    assert set(server.bodies[-1]) == {"model", "messages", "response_format"}


def test_an_answer_on_its_way_when_the_server_fails_is_not_lost():
    begun, failed = threading.Event(), threading.Event()

    def ask(post):
        if post == "slow":
            begun.set()
            failed.wait()
            return Answer("answered", "", 0.5)
        begun.wait()
        failed.set()
        raise ServerError("down")

    answers = answers_to(["failing", "slow"], ask, parallel=2)
    assert next(answers) == ("slow", Answer("answered", "", 0.5))
    with pytest.raises(ServerError, match="down"):
        next(answers)
