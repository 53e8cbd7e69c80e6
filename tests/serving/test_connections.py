"""A real server, whose detector scores a batch only when the test lets it."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest
from servers import ask

SERVER = """
import sys, types, numpy
from infodemic.app.service.app import scoring_app
from infodemic.app.web import stalling, stopping
from infodemic.app.web.address import Address
from infodemic.app.web.server import run

def score_texts(texts):
    print(texts[0][:4], flush=True)
    sys.stdin.readline()
    return numpy.full(len(texts), 0.25)

stalling.STALL_SECONDS, stopping.GRACE_SECONDS = float(sys.argv[1]), 0
listener = Address(port=0).bind()
listener.listen()
print(listener.getsockname()[1], flush=True)
try:
    run(scoring_app(types.SimpleNamespace(score_texts=score_texts, threshold=0.5), None), listener)
except KeyboardInterrupt:
    sys.exit(130)
"""
LARGE = ["long" * 1750] * 1000
HEAD = b"POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 20\r\n\r\n"


@pytest.fixture
def server(request):
    command = [sys.executable, "-c", SERVER, str(getattr(request, "param", 600))]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as process:
        try:
            process.port = int(process.stdout.readline())
            yield process
        finally:
            process.kill()


def sent(server, texts):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=120)
    connection.request("POST", "/score", json.dumps({"texts": texts}), {"Content-Type": "application/json"})
    return closing(connection)


def test_abandoned_work_is_dropped(server):
    with sent(server, LARGE):
        assert server.stdout.readline() == "long\n"
    while 'status="499"' not in ask(server.port, "/metrics")[1]:
        pass
    server.stdin.write("\n" * 2000)
    assert ask(server.port, "/score", {"texts": ["word"]})[0] == 200
    assert "infodemic_posts_total 2.0\n" in ask(server.port, "/metrics")[1]


@pytest.mark.parametrize("server", [2], indirect=True)
def test_stalled_clients_are_closed_and_one_that_waits_for_its_answer_is_not(server):
    with sent(server, ["word"]) as waiting:
        assert server.stdout.readline() == "word\n"
        stalled = [socket.create_connection(("127.0.0.1", server.port), timeout=120) for _ in range(3)]
        for client, start in zip(stalled, (b"", HEAD[:30], HEAD + b'{"texts"'), strict=True):
            client.sendall(start)
        for client in stalled:
            with client:
                assert client.recv(1) == b""
        server.stdin.write("\n")
        assert waiting.getresponse().status == 200


def test_ctrl_c_answers_what_is_waiting_and_says_nothing(server):
    with sent(server, LARGE) as waiting:
        assert server.stdout.readline() == "long\n"
        server.send_signal(signal.SIGINT)
        assert waiting.getresponse().status == 503
    assert server.communicate("\n" * 2000) == ("", "") and server.returncode == 130
