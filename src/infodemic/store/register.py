"""The claims as people see them: their figures, their history, their trend and their order."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from infodemic.claims.assigning import LEAST_POSTS, name
from infodemic.claims.trends import Change, Trend, changes
from infodemic.records.claims import Claim
from infodemic.records.fact_checks import FactCheck
from infodemic.store.database import AMONG
from infodemic.store.decisions import Decisions
from infodemic.store.posts import Day, PostStore, Target, in_run
from infodemic.store.queue import Queue
from infodemic.text.display import readable
from infodemic.text.repeats import post_key

CLAIM_COLUMNS = {
    "claim_id": int, "claim": str, "posts": int, "disputing": int, "reach": int, "first_seen": str, "last_seen": str,
    "change": str, "share_before": float, "share_now": float, "score": float, "labelled_misinformation": int,
    "labelled_fine": int, "fact_check": str, "fact_check_claim": str, "fact_check_url": str, "fact_check_verdict": str,
    "stance": str, "posts_before": int, "posts_now": int, "posts_all_days": int, "worded_by": str, "story_id": int,
    "verdict": str, "status": str, "owner": str, "note": str, "accounts": int, "first_author": str,
}  # fmt: skip

IN_CLAIMS = f"id IN (SELECT id FROM posts WHERE claim {AMONG} UNION SELECT id FROM posts WHERE key {AMONG})"
"""SQL for the posts that may be in some claims. It takes their parts, and the keys of the corrected posts."""

_DISPUTE_IN_POSTS, _CHANCE_POWER = 0.5, 3
"""A dispute counts as half a post that scores 1. Both were chosen by the top claims of eight public corpora."""
_CHANCE_BY_RATING = {"debunked": 1.0, "confirmed": 0.0}
_CHANCE_BY_VERDICT = {"misinformation": 1.0, "reliable": 0.0}
_LEAST_SPAN = np.timedelta64(36, "h")
"""Within less, a file's halves differ by the time of day, and by which countries are awake."""
_LEAST_DAY = 0.2
"""Of the largest day that came with it. With fewer posts, a day is the edge of an export. Set by eye."""
_LEAST_HALF = 0.25
"""Of the posts. A file that is nearly all of one day has no halves to compare."""


class DayFigures(NamedTuple):
    posts: int = 0
    disputing: int = 0
    reach: float = 0.0


History = dict[int, dict[int, DayFigures]]
"""By the claim, and then by the day."""


@dataclass(frozen=True)
class Entry:
    """One claim. Reach, score and labels are those of its posts that do not dispute it."""

    id: int
    text: str
    worded_by: str
    """`post`, `model` or `person`."""
    story: int | None
    first_run: int
    rows: np.ndarray
    """Its posts in the queue: the clearest first, and those that dispute it last."""
    disputing: int
    score: float | None
    chance: float
    """Of being misinformation, for ordering only."""
    reach: float | None
    first_seen: datetime | None
    last_seen: datetime | None
    change: Change | None
    days: Mapping[int, DayFigures]
    labelled_misinfo: int
    labelled_fine: int
    fact_check: FactCheck | None
    stance: str | None
    """What most of its matched posts do with the fact-check's claim."""
    decided: Mapping[str, Any]
    accounts: int
    """Those who spread it in the queue's posts."""
    first_author: str

    @property
    def posts(self) -> int:
        return len(self.rows)

    @property
    def posts_all_days(self) -> int:
        return sum(day.posts for day in self.days.values())

    @property
    def name(self) -> str:
        """A few words that say which claim it is."""
        return name(Claim(self.id, self.text, self.worded_by != "post"))

    @property
    def title(self) -> str:
        """What it is called everywhere: a sentence whole, or the name of a post."""
        return (self.name if self.worded_by == "post" else self.text) if self.text else "(its posts were purged)"

    @property
    def trend(self) -> Trend:
        return self.change.trend if self.change else ""

    @property
    def verdict(self) -> str | None:
        return self.decided.get("verdict") or None

    @property
    def status(self) -> str:
        return self.decided.get("status") or "new"

    @property
    def is_debunked(self) -> bool:
        """By the desk's verdict or, until there is one, by a fact-check that its posts repeat."""
        if self.verdict:
            return self.verdict == "misinformation"
        return self.stance == "repeats" and self.fact_check is not None and self.fact_check.verdict == "debunked"

    def row(self) -> dict[str, Any]:
        """Of `claims.csv`."""
        change, check = self.change, self.fact_check
        cells = [
            self.id,
            self.title,
            self.posts,
            self.disputing,
            self.reach and round(self.reach),
            *(seen and seen.isoformat(" ") for seen in (self.first_seen, self.last_seen)),
            *((change.trend, round(change.before, 5), round(change.now, 5)) if change else (None,) * 3),
            self.score and round(self.score, 4),
            self.labelled_misinfo,
            self.labelled_fine,
            *((check.id, check.claim, check.url, check.verdict) if check else (None,) * 4),
            self.stance,
            *((change.posts_before, change.posts_now) if change else (None,) * 2),
            self.posts_all_days,
            self.worded_by,
            self.story,
            self.verdict,
            self.status,
            self.decided.get("owner") or None,
            self.decided.get("note") or None,
            self.accounts or None,
            self.first_author or None,
        ]
        return {
            name: None if cell is None else kind(cell)
            for (name, kind), cell in zip(CLAIM_COLUMNS.items(), cells, strict=True)
        }


@dataclass(frozen=True)
class Register:
    ranked: list[Entry]
    compared_with: str | None
    """The posts from which trends are measured, in words."""

    @cached_property
    def stories(self) -> dict[int, str]:
        """Each is named after its largest claim."""
        largest_last = sorted(self.ranked, key=lambda entry: (entry.posts_all_days, -entry.id))
        return {entry.story: entry.name for entry in largest_last if entry.story}

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame([entry.row() for entry in self.ranked], CLAIM_COLUMNS)


@dataclass(frozen=True)
class Backdrop:
    """What every register of a run has in common. Reading it takes all the run's posts, and every claimed one."""

    history: History
    trends: Mapping[int, Change]
    compared_with: str | None
    usual_reach: float

    @classmethod
    def read(cls, store: PostStore, decisions: Decisions, target: Target, reach_unit: str) -> "Backdrop":
        history, (before, now, compared_with) = history_of(store, decisions, reach_unit), compared_days(store, target)
        ((usual,),) = store.select(f"SELECT total(reach) / max(1, count(*)) FROM posts WHERE {in_run(target.run)}")
        return cls(history, _trends(store, decisions, history, before, now), compared_with, usual)


def register_of(
    store: PostStore, decisions: Decisions, backdrop: Backdrop, queue: Queue, every: bool = False
) -> Register:
    """List the claims of the queue's posts and those that have gone, or `every` one with a post or a judgement.

    They are in order of `priority`. A claim's spread is its posts, averaged with reach in units of a mean post's.
    """
    history, trends, usual = backdrop.history, backdrop.trends, backdrop.usual_reach
    listed = {*queue.claims.tolist(), *(number for number, change in trends.items() if change.is_missed)}
    listed |= {*history, *map(decisions.claim, decisions.judged)} if every else set()
    listed |= {number for number in map(decisions.claim, decisions.judged) if number not in history}  # watched for
    entries = entries_of(store, decisions, queue, listed, history, trends)

    def pressing(entry: Entry) -> float:
        spread: float = entry.posts - entry.disputing
        if usual and entry.reach is not None:
            spread = (spread + entry.reach / usual) / 2
        return priority(entry.chance, spread)

    # A stray post or two on a known claim is no sign that it is going round, unless it was found to be false.
    entries.sort(key=lambda one: (one.posts < LEAST_POSTS and not one.is_debunked, -pressing(one), -one.posts, one.id))
    return Register(entries, backdrop.compared_with)


def entries_of(
    store: PostStore,
    decisions: Decisions,
    queue: Queue,
    listed: set[int],
    history: History,
    trends: Mapping[int, Change],
) -> list[Entry]:
    order = np.lexsort((-queue.clarity, queue.disputes, queue.claims))
    numbers, starts = np.unique(queue.claims[order], return_index=True)
    members = dict(zip(numbers.tolist(), np.split(order, starts[1:]), strict=False))
    stored, checks = store.claims(), store.fact_checks_by_key()
    entries = []
    for number in listed & stored.keys():
        wording, by_model, story, first_run, *_ = stored[number]
        rows, decided = members.get(number, order[:0]), decisions.of(number)
        if wording and not by_model and decisions.placed(post_key(wording), number, "repeats") != (number, "repeats"):
            wording = _clearest_left(store, decisions, number) or wording
        check, stance = decisions.fact_check(number, stored, checks)
        making = rows[~queue.disputes[rows]]
        reach, labels, scores = queue.posts.reach[making], queue.labels[making], queue.scores[making]
        score = float(np.nanmean(scores)) if np.isfinite(scores).any() else None
        first_seen, last_seen = queue.period_of(rows) or (None, None)
        dated = making[~np.isnat(queue.posts.dates[making])]
        rating = check.verdict if check and stance == "repeats" else ""
        entries.append(
            Entry(
                number,
                decided.get("text") or readable(wording or (queue.posts.texts[rows[0]] if len(rows) else "")),
                "person" if decided.get("text") else "model" if by_model else "post",
                story,
                first_run,
                rows,
                len(rows) - len(making),
                score,
                _chance(score or 0.0, labels, len(rows) - len(making), rating, decided.get("verdict", "")),
                float(np.nansum(reach)) if np.isfinite(reach).any() else None,
                first_seen,
                last_seen,
                trends.get(number),
                history.get(number, {}),
                int((labels == 1).sum()),
                int((labels == 0).sum()),
                check,
                stance,
                decided,
                len({queue.posts.authors[row] for row in making.tolist()} - {""}),
                queue.posts.authors[dated[queue.posts.dates[dated].argmin()]] if len(dated) else "",
            )
        )
    return entries


def _clearest_left(store: PostStore, decisions: Decisions, claim: int) -> str:
    """The post that words a claim, once a person has said that the one before does not repeat it."""
    query = f"SELECT text, key, claim, stance FROM posts WHERE {IN_CLAIMS} ORDER BY clarity DESC, id"
    posts = store.select(query, decisions.parts(claim), decisions.corrected)
    return next((text for text, *found in posts if decisions.placed(*found) == (claim, "repeats")), "")


def priority(chance: float, spread: float) -> float:
    """The chance of misinformation is cubed, so that a much-shared news story stays below a small rumour."""
    return chance**_CHANCE_POWER * float(np.log1p(spread))


def history_of(store: PostStore, decisions: Decisions, reach_unit: str, only: list[int] | None = None) -> History:
    """Each claim's figures on each day. Those of purged days were set down when their posts went.

    With `only`, the figures are right for the claims with just those parts, and no other claim's posts are read.
    """
    where = f"claim NOT NULL OR key {AMONG}" if only is None else IN_CLAIMS
    counted = store.select(
        f"SELECT claim, stance, CASE WHEN key {AMONG} THEN key ELSE '' END, day, count(*), "
        f"total(reach * (reach_unit IS ?)) FROM posts WHERE {where} GROUP BY 1, 2, 3, 4",
        decisions.corrected,
        reach_unit,
        *([] if only is None else [only]),
        decisions.corrected,
    )
    live: dict[tuple[int, int], np.ndarray] = defaultdict(lambda: np.zeros(3))
    purged = live.copy()
    for found, stance, key, day, posts, reach in counted:
        claim, stance = decisions.placed(key, found, stance)
        live[claim, day] += (posts, posts, 0) if stance == "disputes" else (posts, 0, reach)
    for found, day, *counts in store.select("SELECT * FROM purged_claim_days"):
        purged[decisions.claim(found), day] += counts
    history: History = {}
    closed = {day for _, day in purged}  # their posts may have been given again, and found in other claims
    for (claim, day), figures in sorted(
        ({at: one for at, one in live.items() if at[1] not in closed} | purged).items()
    ):
        history.setdefault(claim, {})[day] = DayFigures(int(figures[0]), int(figures[1]), float(figures[2]))
    history.pop(0, None)
    return history


def _chance(score: float, labels: np.ndarray, disputing: int, rating: str, verdict: str) -> float:
    """The score, moved by disputes and half-way to a fact-check's rating. A label speaks for its own posts alone."""
    if verdict in _CHANCE_BY_VERDICT or not len(labels):
        return _CHANCE_BY_VERDICT.get(verdict, 0.0)
    against = _DISPUTE_IN_POSTS * disputing
    start = (len(labels) * score + against) / (len(labels) + against)
    start = (start + _CHANCE_BY_RATING.get(rating, start)) / 2
    return float(np.nan_to_num(labels, nan=start).mean())


def compared_days(store: PostStore, target: Target) -> tuple[Sequence[Day], Sequence[Day], str | None]:
    """The days that the target brought most of, or else its last, beside as many before. With none before, its halves.

    An export seldom ends at midnight. The few posts past it count with their file's days, and not as a day.
    """
    days = store.days()
    query = "SELECT day, count(*), total(import IN (SELECT id FROM imports WHERE target = ?)) FROM posts"
    own = {day: n for day, *n in store.select(f"{query} WHERE {in_run(target.run)} GROUP BY +day", target.id)}
    query = "SELECT t.id, max(d.posts) FROM targets t JOIN days d ON d.date BETWEEN first_date AND t.date"
    largest = dict(store.select(f"{query} WHERE first_date < t.date GROUP BY t.id"))
    whole = {day.id for day in days if day.posts >= _LEAST_DAY * largest.get(day.target, 0)}
    own_days = [day for day in days if day.id in own]
    brought = [day for day in own_days if day.id in whole and 2 * own[day.id][1] >= day.posts]
    first = (brought or [day for day in own_days if day.id in whole][-1:] or own_days)[0]
    earlier, now = days[: days.index(first)], own_days[own_days.index(first) :]
    while earlier and earlier[-1].id in own and earlier[-1].id not in whole:
        now.insert(0, earlier.pop())
    most = max(day.posts for day in now)
    count = sum(day.posts >= _LEAST_DAY * most for day in now)
    if starts := [place for place, day in enumerate(earlier) if day.id in whole][-count:]:
        before = earlier[starts[0] :]
        span = " to ".join(dict.fromkeys([before[0].date, before[-1].date]))
        return before, now, "the posts before these" if before[-1].date == now[0].date else f"the posts of {span}"
    if len(now) > 1:
        shares = np.cumsum([day.posts for day in now]) / sum(day.posts for day in now)
        middle = int(np.abs(shares[:-1] - 0.5).argmin())
        ((first, last),) = store.select(f"SELECT min(date), max(date) FROM posts WHERE {in_run(target.run)}")
        if abs(shares[middle] - 0.5) <= 0.5 - _LEAST_HALF and np.datetime64(last) - np.datetime64(first) >= _LEAST_SPAN:
            return now[: middle + 1], now[middle + 1 :], "the first half of the file"
    return [], now, None


def _trends(
    store: PostStore, decisions: Decisions, history: History, before: Sequence[Day], now: Sequence[Day]
) -> dict[int, Change]:
    """Posts that dispute a claim do not count. Those that made it before it was found do, or it would seem new."""

    def making(days: Sequence[Day]) -> np.ndarray:
        ids, counts = {day.id for day in days}, Counter[int]()
        for claim, posts in store.select(f"SELECT claim, posts FROM forerunners WHERE day {AMONG}", list(ids)):
            counts[decisions.claim(claim)] += posts
        for claim, own in history.items():
            counts[claim] += sum(one.posts - one.disputing for day, one in own.items() if day in ids)
        return np.array([counts[claim] for claim in history])

    if not (before and history):
        return {}
    totals = (sum(day.posts for day in days) for days in (before, now))
    return dict(zip(history, changes(making(before), making(now), *totals), strict=True))
