"""The home page: the register, sorted and filtered, and what is new in it for one person."""

import json
import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from infodemic.app.review.board import Board, Line
from infodemic.app.review.state import State, View, fact_check_view, listed
from infodemic.files import whole_file
from infodemic.records.judgements import Status, Verdict
from infodemic.text.repeats import folded

# These were set by looking at the page.
_BARS, _CLAIMS_OF_A_STORY, _NEWS_OF_A_KIND = 24, 3, 3

_ORDERS: dict[str, Callable[[Line], Any]] = {
    "pressing": lambda line: 0,
    "posts": lambda line: -line.entry.posts,
    "reach": lambda line: -(line.entry.reach or 0),
    "growth": lambda line: change.posts_before - change.posts_now if (change := line.entry.change) else 0,
    "disputed": lambda line: -line.entry.disputing,
    "newest": lambda line: (-line.entry.first_run, -line.entry.id),
    "number": lambda line: line.entry.id,
}
News = Literal["back", "new", "surging"]


class Listing(BaseModel):
    search: str = Field("", max_length=500)
    sort: Literal["pressing", "posts", "reach", "growth", "disputed", "newest", "number"] = "pressing"
    verdict: Verdict | Literal["", "none"] = ""
    status: Status | Literal[""] = ""
    owner: str | None = None
    """Empty for the claims that nobody has."""
    story: int = 0
    news: News | Literal[""] = ""
    by_story: bool = False
    count: int = Field(50, ge=1, le=100_000)


class Visits:
    """When each person last looked. What was new then stays new until more posts come, so a reload loses nothing."""

    def __init__(self, file: Path) -> None:
        self._file, self._lock = file, threading.Lock()

    def since(self, name: str, board: Board, caught_up: bool = False) -> int:
        """Note a visit, and return the run after which things are new. For a newcomer, the last posts are."""
        *_, before, last = 0, 0, *sorted(board.arrivals)
        with self._lock:
            visits = json.loads(self._file.read_text()) if self._file.exists() else {}
            since, looked = known = visits.get(folded(name), [before and last - 1, 0])
            visit = [board.run if caught_up else looked if 0 < looked < last else since, board.run]
            if visit != known:
                with whole_file(self._file) as draft:
                    draft.write_text(json.dumps(visits | {folded(name): visit}))
        return int(visit[0])


def register_view(state: State, board: Board, listing: Listing, since: int) -> View:
    news = _news(board, since)
    lines = [line for line, _ in news[listing.news]] if listing.news else list(board.lines.values())
    words, digits = folded(listing.search).split(), listing.search.strip(" #")
    number = board.decisions.claim(int(digits)) if digits.isdecimal() else 0
    found = sorted((line for line in lines if _fits(line, listing, words, number)), key=_ORDERS[listing.sort])
    found.sort(key=lambda line: line.entry.id != number)  # many a link has those digits too
    stories = _stories(board)
    shown = _by_story(found, stories) if listing.by_story else found
    days = list(state.dates)
    return {
        "total": len(found),
        "left": len(shown[listing.count :]),
        "items": [line_view(line) | {"bars": _bars(line, days)} for line in shown[: listing.count]],
        "stories": {
            line.entry.story: stories[line.entry.story]
            for line in shown[: listing.count]
            if line.entry.story in stories
        },
        "period": [state.dates[days[0]], state.dates[days[-1]]] if len(days) > 1 else None,
        "owners": sorted({line.entry.decided.get("owner", "") for line in board.lines.values()} - {""}),
        "reach_unit": state.snapshot.reach_unit,
        "compared_with": board.compared_with,
        "news": {
            kind: {
                "total": len(own),
                "items": [line_view(line) | {"added": added} for line, added in own[:_NEWS_OF_A_KIND]],
            }
            for kind, own in news.items()
            if own
        },
    }


def line_view(line: Line) -> View:
    entry = line.entry
    return {
        "claim": entry.id,
        "text": listed(entry.title),
        "worded_by": entry.worded_by,
        "example": listed(line.example) if entry.worded_by == "model" else "",
        "story": entry.story,
        "posts": entry.posts,
        "stances": {"repeats": len(line.repeating), "disputes": entry.disputing, "unclear": line.unclear},
        "reach": entry.reach,
        "trend": entry.trend,
        "verdict": entry.verdict,
        "status": entry.status,
        "owner": entry.decided.get("owner", ""),
        "fact_check": fact_check_view(entry.fact_check, entry.stance),
        "accepted": bool(entry.decided.get("fact_check")),
    }


def _fits(line: Line, listing: Listing, words: list[str], number: int) -> bool:
    entry = line.entry
    return (
        listing.verdict in ("", entry.verdict or "none")
        and listing.status in ("", entry.status)
        and listing.owner in (None, entry.decided.get("owner", ""))
        and listing.story in (0, entry.story)
        and (entry.id == number or all(word in line.words for word in words))
    )


def _news(board: Board, since: int) -> dict[News, list[tuple[Line, int]]]:
    """Each claim comes with how many of the posts that repeat it have come since. In a first run nothing stands out."""
    news: dict[News, list[tuple[Line, int]]] = {"back": [], "new": [], "surging": []}
    first = min((post for run, post in board.arrivals.items() if run > since), default=math.inf)
    for line in board.lines.values() if since else ():
        entry, added = line.entry, int((line.repeating >= first).sum())
        if entry.status == "ignored":
            continue
        if entry.first_run > since:
            news["new"].append((line, added))
        elif added and entry.is_debunked:
            news["back"].append((line, added))
        elif added and entry.trend in ("new", "growing"):
            news["surging"].append((line, added))
    return news


def _stories(board: Board) -> dict[int | None, View]:
    """A story of one claim is just that claim."""
    claims, posts = Counter[int | None](), Counter[int | None]()
    for line in board.lines.values():
        claims[line.entry.story] += 1
        posts[line.entry.story] += line.entry.posts
    return {
        story: {"name": name, "claims": claims[story], "posts": posts[story]}
        for story, name in board.stories.items()
        if claims[story] > 1
    }


def _by_story(lines: list[Line], stories: dict[int | None, View]) -> list[Line]:
    """A story takes the place of its first claim, and shows only a few, so that it does not bury the next."""
    grouped = defaultdict(list)
    for line in lines:
        grouped[line.entry.story if line.entry.story in stories else -line.entry.id].append(line)
    return [line for own in grouped.values() for line in own[:_CLAIMS_OF_A_STORY]]


def _bars(line: Line, days: list[Any]) -> list[int]:
    """All claims share one axis. With many days, a bar holds several."""
    bars = [0] * min(_BARS, len(days))
    for place, day in enumerate(days):
        if figures := line.entry.days.get(day):
            bars[place * len(bars) // len(days)] += figures.posts
    return bars
