"""Posts and keys go only where the user sent them."""

import logging
import socket
import sys

import pytest
from chat_server import chat_server, completion, failure, judged
from planted import texts, topic

from infodemic import InfodemicError, InputError, ServerError, adapt
from infodemic.asking.endpoint import Endpoint

KEY = "sk-very-secret"


def test_nothing_is_taken_from_the_variables_of_openai_or_of_a_proxy(ask, server, monkeypatch):
    with chat_server() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "private")
        custom = "X-Token: private\nAUTHORIZATION: private\nUser-Agent: private\nHost: private"
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", custom)
        for name in ("OPENAI_BASE_URL", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        monkeypatch.setenv("no_proxy", "")
        ask(["one"])
        monkeypatch.setenv("INFODEMIC_API_KEY", KEY + "\n")
        ask(["two"])
    assert not other.headers and "private" not in str(server.headers)
    assert [headers.get("authorization") for headers in server.headers] == [None] * 2 + [f"Bearer {KEY}"] * 2


def test_a_redirect_is_not_followed(ask, server):
    with chat_server() as other, pytest.raises(ServerError, match=f"redirects to '{other.url}"):
        server.reply = lambda posts: failure(307, location=f"{other.url}/chat/completions")
        ask(["a post"], api_key=KEY)
    assert not other.headers


def test_a_key_that_the_server_repeats_reaches_no_file_log_or_error(ask, server, out, caplog):
    caplog.set_level(logging.DEBUG)
    replies = [failure(401, f"Bad key {KEY}"), completion(KEY), None]
    server.reply = lambda posts: replies.pop() or completion(f'[{next(iter(posts))}, 1, "repeats", "{KEY}"]')
    assert ask(["a"], api_key=KEY).answered == ask(["b"], api_key=KEY).unreadable == 1
    with pytest.raises(ServerError, match=r"Bad key \[key\].*INFODEMIC_API_KEY") as raised:
        ask(["c"], api_key=KEY)
    assert KEY not in f"{raised.value}{caplog.text}{out.read_text()}" and raised.value.__suppress_context__


def test_the_report_holds_neither_the_servers_address_nor_its_errors(server, tmp_path, encoder, caplog):
    posts = [*texts(topic("new", 30)), "too long"]
    server.reply = lambda asked: failure(400, "account 77") if "too long" in asked.values() else judged(asked)
    adapt(posts, out=tmp_path / "run", url=server.url, model="judge", encoder=encoder)
    report = (tmp_path / "run" / "report.html").read_text("utf-8")
    assert all(words in caplog.text and words not in report for words in (server.url, "account 77"))


def test_a_key_is_hidden_when_the_servers_json_escapes_it(ask, server):
    server.reply = lambda posts: (401, rb'{"error": "Bad key very\/secret"}', {})
    with pytest.raises(ServerError, match=r"Bad key \[key\]"):
        ask(["a"], api_key="very/secret")


def test_a_placeholder_key_spoils_no_answer(ask, out):
    ask(["a chip"], api_key="a")
    assert "The water holds a chip." in out.read_text()


@pytest.mark.parametrize(
    ("url", "key", "message"),
    [
        ("", "", "expected an http"),
        ("localhost:11434", "", "expected an http"),
        ("http://localhost:port/v1", "", "expected an http"),
        (f"https://me:{KEY}@models.example/v1", "", "no password"),
        (f"https://models.example/v1?key={KEY}", "", "no password"),
        ("http://models.example/v1", KEY, "unencrypted"),
        ("https://models.example/v1", f"{KEY}\nmore", "one line"),
    ],
)
def test_an_unsafe_address_or_key_is_refused_without_being_repeated(url, key, message):
    with pytest.raises(InputError, match=message) as raised:
        Endpoint.of(url, key)
    assert KEY not in str(raised.value)


def test_an_address_is_taken_as_people_paste_it():
    assert Endpoint.of(" http://[::1]:8/v1/chat/completions/", KEY) == Endpoint("http://[::1]:8/v1", KEY, True)
    assert Endpoint.of("http://0.0.0.0:8000/v1", KEY).on_this_machine
    assert not Endpoint.of("http://192.168.1.5/v1", KEY).on_this_machine


def test_a_server_that_is_not_running_is_named_before_any_slow_work(ask):
    with socket.socket() as unused, pytest.raises(ServerError, match="does not answer"):
        unused.bind(("127.0.0.1", 0))
        ask(["a", "b"], url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1", count=1, encoder="never-loaded")


def test_without_the_extra_it_says_how_to_install_it(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InfodemicError, match=r"infodemic\[ask\]"):
        ask(["a post"])
