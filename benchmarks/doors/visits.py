"""The service and the desk, called in this process. It runs as a script, and writes `out/visits.json`."""

import json
import sys
import time
import uuid
from pathlib import Path
from typing import Any

import polars as pl
from fastapi.testclient import TestClient

from infodemic.encoders.tokens import chunks

_HEADERS = {"Authorization": "Bearer token"}


def _service() -> dict[str, float]:
    from infodemic import load
    from infodemic.app.service.app import MOST_TEXTS, scoring_app

    with TestClient(scoring_app(load("student"), "token"), headers=_HEADERS) as client:
        for texts in chunks(pl.read_csv("posts.csv", infer_schema=False)["text"].to_list(), MOST_TEXTS):
            client.post("/score", json={"texts": texts}).raise_for_status()
    return {}


def _desk() -> dict[str, float]:
    """Return the seconds of each page, as a person first comes to it."""
    from infodemic.app.review.access import Access
    from infodemic.app.review.app import review_app
    from infodemic.app.review.desk import Desk

    client, seconds = TestClient(review_app(Desk(Path("out/run")), Access("token"), "cpu"), headers=_HEADERS), {}

    def visit(title: str, path: str, **body: Any) -> Any:
        started = time.perf_counter()
        answer = client.post(f"/api/{path}", json={"tab": "tab", "reviewer": "bench"} | body).raise_for_status().json()
        seconds[title] = round(time.perf_counter() - started, 3)
        return answer

    visit("the first page", "claims")
    largest = visit("the register, sorted", "claims", sort="posts")["items"][0]["claim"]
    visit("the largest claim", "claim", number=largest)
    visit("a search for 'a'", "search", search="a")
    visit("the accounts", "accounts")
    post = visit("the first post to label", "next")["post"]
    visit("the list of posts", "queue")
    visit("an answer", "answer", post=post, request=uuid.uuid4().hex, verdict="misinformation")
    visit("the next post to label", "next")
    visit("a verdict", "edit", request=uuid.uuid4().hex, claim=largest, kind="set", field="verdict", value="unsure")
    visit("its claim's page again", "claim", number=largest)
    return seconds


if __name__ == "__main__":
    Path("out/visits.json").write_text(json.dumps({"service": _service, "desk": _desk}[sys.argv[1]]()))
