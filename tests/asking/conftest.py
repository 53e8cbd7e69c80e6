import pytest
from chat_server import chat_server

import infodemic


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("INFODEMIC_API_KEY", raising=False)
    with chat_server() as server:
        yield server


@pytest.fixture
def out(tmp_path):
    return tmp_path / "hints.csv"


@pytest.fixture
def ask(server, out):
    def call(posts, **given):
        return infodemic.ask(posts, **{"out": out, "url": server.url, "model": "judge"} | given)

    return call
