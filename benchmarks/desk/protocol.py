"""The desk's own requests, on made-up posts and planted claims. Only the first few posts are embedded."""

import statistics
import tempfile
import time
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from fastapi.testclient import TestClient

import infodemic
from benchmarks.context import Context
from benchmarks.store import Cell, Row
from infodemic.app.review.access import Access
from infodemic.app.review.app import review_app
from infodemic.app.review.desk import QUIET_SECONDS, Desk
from infodemic.claims.matching import Match
from infodemic.encoders.defaults import ENGLISH_ENCODER
from infodemic.records.fact_checks import FactCheck
from infodemic.records.posts import Posts
from infodemic.store import recording
from infodemic.store.arrival import arrival_of
from infodemic.store.pool import Pool
from infodemic.store.run_folder import Store

POSTS, CLAIMS, DAYS, CHECKS, ACCOUNTS = 200_000, 2000, 20, 200, 20_000
REPEATS, _PAUSE_SECONDS = 7, 0.2
_CLAIMED, _WORDS, _POOLED = 0.75, 20, 1000


def cells(context: Context) -> list[Cell]:
    encoder = context.encoder or ENGLISH_ENCODER
    return [Cell({"posts": POSTS, "claims": CLAIMS}, partial(_run, encoder))]


def _run(encoder: str) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        fill(folder := Path(scratch, "run"), encoder)
        return measure(folder)


def fill(folder: Path, encoder: str) -> None:
    """Claim n has a share of the posts in proportion to 1 / (n + 5), and a tenth of them dispute it."""
    rng = np.random.default_rng(0)

    def texts(count: int, stem: str = "word") -> list[str]:
        return [" ".join(f"{stem}{n}" for n in row) for row in (rng.zipf(1.2, (count, _WORDS)) % 50_000).tolist()]

    infodemic.adapt(texts(100, "n"), out=folder, encoder=encoder)  # the report needs a detector
    checks = [FactCheck(str(n), text) for n, text in enumerate(texts(CHECKS))]
    sizes, count = 1 / (np.arange(CLAIMS) + 6), POSTS // DAYS
    with Store(folder).posts(writing=True) as store:
        first = store.last_run()
        assert first
        store.select("DELETE FROM claims")
        store.select("UPDATE posts SET claim = NULL, stance = NULL")
        recording.set_fact_checks(store, [("checks.csv", check) for check in checks])
        for day in np.datetime64("2099-01-01T00:00:00") + np.arange(DAYS) * np.timedelta64(1, "D"):
            posts = Posts.of(
                texts(count),
                dates=day + rng.integers(86_400, size=count) * np.timedelta64(1, "s"),
                authors=[f"account{n}" for n in rng.integers(ACCOUNTS, size=count)],
                reach=rng.zipf(2, count).astype(float),
                reach_unit="reposts",
            )
            claims = ((1 + rng.choice(CLAIMS, count, p=sizes / sizes.sum())) * (rng.random(count) < _CLAIMED)).tolist()
            matches = [Match(checks[n - 1], 0.9, "repeats") if 0 < n <= CHECKS else None for n in claims]
            scores, pool = rng.random(count), Pool(posts.texts[:_POOLED], posts.ids[:_POOLED])
            scored = recording.Scored(scores, scores > 0.9, matches, range(_POOLED), pool, np.full(_POOLED, np.nan))
            run = recording.add_run(store, "", "fast", first.figures | {"reach_unit": "reposts"})
            numbers = recording.add_posts(store, run, arrival_of([posts], store), scored).tolist()
            stances = rng.choice(["repeats", "disputes"], count, p=[0.9, 0.1]).tolist()
            placed = [row for row in zip(claims, stances, numbers, posts.texts, strict=True) if row[0]]
            store.database.executemany("UPDATE posts SET claim = ?, stance = ? WHERE id = ?", (r[:3] for r in placed))
            store.database.executemany(
                "INSERT OR IGNORE INTO claims (id, wording, first_run, last_run, story) "
                "VALUES (?1, ?2, ?3, ?3, 1 + ?1 / 4)",
                ((claim, text, run) for claim, _, _, text in placed),
            )


def measure(folder: Path) -> Row:
    desk = Desk(folder)
    client = TestClient(review_app(desk, Access("token"), "cpu"), headers={"Authorization": "Bearer token"})

    def ask(path: str, **body: Any) -> Any:
        return client.post(f"/api/{path}", json={"tab": "tab", "reviewer": "bench"} | body).raise_for_status().json()

    def edit(claim: int, **change: Any) -> None:
        ask("edit", request=uuid.uuid4().hex, claim=claim, **change)
        ask("claim", number=claim)

    first = _timed(lambda _: ask("claims"), 1)
    usual, largest = CLAIMS // 20, ask("claims", sort="posts")["items"][0]
    check, posts = ask("fact-checks")["items"][0]["key"], ask("claim", number=usual)["listed"]["items"]
    requests: dict[str, Callable[[int], object]] = {
        "The register": lambda _: ask("claims", by_story=True),
        "The register, searched and sorted": lambda turn: ask("claims", search=f"word{turn + 2}", sort="reach"),
        f"A claim of {ask('claim', number=usual)['posts']:,} posts": lambda _: ask("claim", number=usual),
        f"The largest claim, of {largest['posts']:,} posts": lambda _: ask("claim", number=largest["claim"]),
        "A search of the posts for the commonest word": lambda _: ask("search", search="word1"),
        "The fact-checks": lambda _: ask("fact-checks"),
        "The most repeated fact-check": lambda _: ask("fact-check", search=check),
        "The accounts": lambda _: ask("accounts"),
        "An account": lambda turn: ask("account", search=posts[turn]["author"]),
        "A verdict, and its claim's page again": lambda turn: edit(
            usual + turn, kind="set", field="verdict", value="unsure"
        ),
        "A move, and its claim's page again": lambda turn: edit(usual + 1, kind="move", posts=[posts[turn]["post"]]),
        "A merge, and its claim's page again": lambda turn: edit(usual, kind="merge", others=[2 * usual + turn]),
        "A note on the largest claim, and its page again": lambda turn: edit(
            largest["claim"], kind="set", field="note", value=str(turn), was=str(turn - 1) if turn else ""
        ),
    }
    rows = {name: _timed(request, REPEATS) for name, request in requests.items()}
    version, busy = desk.status()["version"], []
    time.sleep(QUIET_SECONDS)
    while desk.status()["version"] == version:  # it changes once the register has been read again
        busy.append(_timed(lambda _: ask("claim", number=usual), 1)["clock"])
        time.sleep(_PAUSE_SECONDS)
    desk.close()
    return {
        "first": first,
        "requests": rows,
        "busy": {"median": statistics.median(busy or [0]), "slowest": max(busy, default=0)},
    }


def _timed(request: Callable[[int], object], repeats: int) -> dict[str, float]:
    """The median seconds, on the clock and of the processor."""
    times = []
    for turn in range(repeats):
        clock, processor = time.perf_counter(), time.process_time()
        request(turn)
        times.append((time.perf_counter() - clock, time.process_time() - processor))
    return {name: round(statistics.median(one[i] for one in times), 3) for i, name in enumerate(("clock", "processor"))}
