"""The same posts scored in one batch, and through a real server by many clients on loopback."""

import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection

import numpy as np

from benchmarks.context import Context
from benchmarks.store import Cell, Row
from infodemic.detect.detector import Detector
from infodemic.detect.methods.interface import Task
from infodemic.encoders.defaults import ENGLISH_ENCODER
from infodemic.errors import ModelError

CLIENTS, POSTS = 32, 1280


def cells(context: Context) -> list[Cell]:
    encoder = context.encoder or ENGLISH_ENCODER
    return [
        Cell({"posts_in_request": size, "encoder": encoder}, partial(_run, context, encoder, size)) for size in (1, 8)
    ]


def _run(context: Context, encoder: str, size: int) -> Row:
    folder = context.shared_model("adapt", "fast", Task(context.corpus("constraint:train10").texts), encoder=encoder)
    posts = list(dict.fromkeys(context.corpus("constraint:validation").texts))
    texts, warm_up = posts[:POSTS], posts[-CLIENTS:]
    detector = Detector.load(folder)
    detector.score_texts(warm_up)
    started = time.perf_counter()
    expected = detector.score_texts(texts)
    batch_speed = len(texts) / (time.perf_counter() - started)

    command = [sys.executable, "-m", "infodemic", "serve", str(folder), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"INFODEMIC_TOKEN": ""}
    ) as server:
        try:
            if not (port := re.search(r":(\d+)/", server.stdout.readline() if server.stdout else "")):
                raise ModelError("The server did not start. Its message is above.")
            ask = partial(_ask, int(port[1]))
            ask(warm_up)
            started = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as clients:
                answers = list(clients.map(ask, (texts[i : i + size] for i in range(0, len(texts), size))))
            speed = len(texts) / (time.perf_counter() - started)
        finally:
            server.terminate()
    scores, delays = np.concatenate([scores for scores, _ in answers]), [delay for _, delay in answers]
    return {
        "batch_speed": batch_speed,
        "speed": speed,
        "ratio": speed / batch_speed,
        "median_delay": float(np.median(delays)),
        "slow_delay": float(np.percentile(delays, 99)),
        "errors": int((~np.isclose(scores, expected, atol=1e-4)).sum()),
    }


def _ask(port: int, texts: list[str]) -> tuple[list[float], float]:
    started = time.perf_counter()
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("POST", "/score", json.dumps({"texts": texts}), {"Content-Type": "application/json"})
        results = json.loads(connection.getresponse().read()).get("results")
    scores = [result["misinfo_score"] for result in results] if results else [np.nan] * len(texts)
    return scores, time.perf_counter() - started
