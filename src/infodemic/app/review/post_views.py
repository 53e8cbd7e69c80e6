"""The pages that list posts: a claim's, a fact-check's, an account's, a group's, and a search."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import numpy as np
import polars as pl

from infodemic.app.review.board import Board, claims_named, clearest_first
from infodemic.app.review.register_views import line_view
from infodemic.app.review.state import Labels, State, View, fact_check_view, listed, pictures_view
from infodemic.errors import InputError, counted
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Stance
from infodemic.records.judgements import Answer, Judgement
from infodemic.store.accounts import Spread, account_figures
from infodemic.store.database import AMONG
from infodemic.store.posts import search_query
from infodemic.store.queue import Queue
from infodemic.text.display import readable
from infodemic.text.repeats import folded, post_key

LISTED_POSTS = 50
"""How many different posts are listed until the reader asks for more."""
FIELDS = ("text", "verdict", "status", "owner", "note")
_READ_PER_LISTED = 10
"""A search reads this many posts for each that it lists, since most may be copies."""
_DRAWN_ACCOUNTS, _LISTED_GROUPS = 24, 100
"""Of a group, those with the strongest ties. More would not fit round a small graph."""
_VERDICT_WORDS = {"misinformation": "misinformation", "reliable": "fine", "unsure": "unsure"}


def claim_view(state: State, board: Board, number: int, stance: Stance, count: int) -> View:
    if not (line := board.lines.get(board.decisions.claim(number))):
        raise InputError(f"There is no claim {number}. It was undone, or never made.")
    entry, (queue, rows) = line.entry, state.snapshot.of_claim(line.entry.id)
    own = [row for row in clearest_first(queue, rows) if queue.stances[row] == stance]
    days = [(date, *entry.days.get(day or 0, (0, 0))[:2]) for day, date in state.dates.items()]
    active = [place for place, (_, posts, _) in enumerate(days) if posts]
    siblings = sum(other.entry.story == entry.story for other in board.lines.values()) if entry.story else 0
    last_run = board.run, queue.numbers[rows].tolist()
    return line_view(line) | {
        "text": entry.title,
        "example": entry.text if entry.worded_by == "post" else readable(line.example),
        "merged": sorted(board.decisions.parts(entry.id)[1:]),
        "in_last_run": state.select(f"SELECT count(*) FROM posts WHERE +run = ? AND id {AMONG}", *last_run)[0][0],
        "story_name": board.stories.get(entry.story or 0) if siblings > 1 else None,
        "decided": {name: entry.decided.get(name, "") for name in FIELDS},
        "reach_unit": state.snapshot.reach_unit,
        "change": entry.change and [entry.change.posts_before, entry.change.posts_now, board.compared_with],
        "days": days[active[0] : active[-1] + 1] if active else [],
        "listed": _different(state, queue, own, count),
        "spread": _spread_view(state, Spread.of(queue, rows)),
        "steps": _steps(state.labels, board, entry.id),
    }


def search_view(state: State, search: str, count: int) -> View:
    """The newest posts that have these words."""
    most = count * _READ_PER_LISTED
    newest = "id IN (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid DESC LIMIT ?)"
    query = search_query(search)
    queue = state.snapshot.posts(newest, query, most) if query else state.snapshot.posts("0")
    return _different(state, queue, range(len(queue))[::-1], count) | {"capped": len(queue) == most}


def checks_view(board: Board, search: str, count: int) -> View:
    """Those that most posts repeat come first."""
    checks, posts, claims = _checked(board)
    words = folded(search).split()
    found = [key for key, check in checks.items() if not words or all(word in folded(check.claim) for word in words)]
    found.sort(key=lambda key: (-len(posts[key]), -len(claims[key])))
    items = [_check(key, checks[key]) | {"posts": len(posts[key]), "claims": claims[key]} for key in found[:count]]
    return {"total": len(found), "items": items}


def check_view(state: State, board: Board, key: str, count: int) -> View:
    checks, posts, claims = _checked(board)
    if key not in checks:
        raise InputError("There is no such fact-check.")
    return _check(key, checks[key]) | {
        "posts": len(posts[key]),
        "claims": [line_view(board.lines[number]) for number in claims[key]],
        "listed": _numbered(state, sorted(posts[key], reverse=True), count),
    }


def accounts_view(state: State, board: Board, search: str, count: int) -> View:
    found = board.accounts.filter(
        pl.col("author").str.to_lowercase().str.contains(search.strip().lower(), literal=True)
    )
    groups = board.groups[:_LISTED_GROUPS]
    return {
        "total": len(found),
        "items": found.head(count).to_dicts(),
        "reach_unit": state.snapshot.reach_unit,
        "groups": [{"group": group.number, "seen": group.seen} for group in groups],
    }


def account_view(state: State, board: Board, author: str, count: int) -> View:
    if not (rows := board.accounts.filter(pl.col("author") == author).to_dicts()):
        raise InputError("No post here is by that account.")
    repeated = account_figures(state.snapshot.store, board.decisions, "", author)[author].claims
    lines = [line for number, line in board.lines.items() if number in repeated]
    numbers = state.select("SELECT id FROM posts WHERE author = ? ORDER BY id DESC", author)
    return rows[0] | {
        "claims": [line_view(line) for line in lines],
        "debunked_claims": sum(line.entry.is_debunked for line in lines),
        "reach_unit": state.snapshot.reach_unit,
        "listed": _numbered(state, [number for (number,) in numbers], count),
    }


def group_view(state: State, board: Board, number: int, count: int) -> View:
    if not (group := next((group for group in board.groups if group.number == number), None)):
        raise InputError(f"The last run found no group {number}.")
    drawn = list(dict.fromkeys(account for tie in group.ties for account in tie[:2]))[:_DRAWN_ACCOUNTS]
    queue = state.snapshot.posts(f"id {AMONG}", group.rows[:count])
    row_of = {post: row for row, post in enumerate(queue.numbers.tolist())}
    return {
        "seen": group.seen,
        "accounts": group.accounts,
        "drawn": drawn,
        "ties": [tie for tie in group.ties if tie.account_a in drawn and tie.account_b in drawn],
        "listed": {
            "items": [_post(state, queue, row_of[post]) for post in group.rows[:count] if post in row_of],
            "more": len(group.rows) > count,
        },
    }


def _post(state: State, queue: Queue, row: int, copies: int = 1) -> View:
    posts = queue.posts
    return {
        "post": int(queue.numbers[row]),
        "text": readable(posts.texts[row]),
        "author": posts.authors[row],
        "date": state.dates.get(int(queue.days[row])) if np.isnat(posts.dates[row]) else str(posts.dates[row]),
        "link": posts.links[row],
        "reach": None if np.isnan(posts.reach[row]) else float(posts.reach[row]),
        "copies": copies,
        "claim": int(queue.claims[row]),
        "stance": queue.stances[row],
        "label": state.labels.shown(queue.keys[row]),
        "inherited": queue.inherited[row],
    } | pictures_view(queue, row)


def _different(state: State, queue: Queue, rows: Iterable[int], count: int) -> View:
    """Each post once, with how many of these rows are its copies."""
    copies: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        copies[queue.keys[row]].append(row)
    items = [_post(state, queue, own[0], len(own)) for own in list(copies.values())[:count]]
    return {"items": items, "more": len(copies) > count}


def _numbered(state: State, numbers: Sequence[int], count: int) -> View:
    """`numbers` are those of posts, the newest first."""
    queue = state.snapshot.posts(f"id {AMONG}", list(numbers[: count * _READ_PER_LISTED]))
    found = _different(state, queue, range(len(queue))[::-1], count)
    return found | {"more": found["more"] or len(numbers) > count * _READ_PER_LISTED}


def _spread_view(state: State, spread: Spread) -> View:
    view = {name: getattr(spread, name) for name in ("accounts", "top_share", "by_reach", "links", "domains")}
    return view | {
        "top": list(map(asdict, spread.top)),
        "earliest": [_post(state, spread.queue, row) for row in spread.earliest],
        "furthest": [_post(state, spread.queue, row) for row in spread.furthest],
    }


def _checked(board: Board) -> tuple[dict[str, FactCheck], dict[str, set[int]], dict[str, list[int]]]:
    """Return every fact-check by its key, with the posts that repeat it and the claims that have it."""
    checks = {key: check for key, check in board.checks.items() if key}
    posts, claims = defaultdict(set), defaultdict(list)
    for repeats in (board.unclaimed, *(line.checked for line in board.lines.values())):
        for check, numbers in repeats.items():
            posts[post_key(check.claim)].update(numbers)
    for number, line in board.lines.items():
        if own := line.entry.fact_check:
            checks.setdefault(key := post_key(own.claim), own)
            claims[key].append(number)
    return checks, posts, claims


def _check(key: str, check: FactCheck) -> View:
    return {"key": key, "rating": check.rating} | (fact_check_view(check, None) or {})


def _steps(labels: Labels, board: Board, claim: int) -> list[View]:
    """Who did what, the latest first. That includes labelling posts together as the claim's."""
    parts, edits, labellings = board.decisions.parts(claim), defaultdict(list), defaultdict(list)
    for one in board.judgements:
        edits[one.batch].append(one)
    for answer in labels.answers.values():
        if answer.kind == "claim" and answer.origin in map(str, parts) and answer.batch not in edits:
            labellings[answer.batch].append(answer)
    steps: list[tuple[Answer | Judgement, str, str]] = [
        (own[0], own[0].author, _did(own))
        for own in edits.values()
        if any(board.decisions.claim(number) == claim for one in own for number in claims_named(one))
    ]
    steps += [
        (own[0], own[0].reviewer, f"labelled {counted(len(own), 'post')} “{_VERDICT_WORDS[own[0].verdict]}”")
        for own in labellings.values()
    ]
    return [
        {"step": first.batch, "time": first.time, "author": author, "did": did, "undone": bool(first.undone)}
        | {"undone_by": labels.undoers.get(first.batch)}
        for first, author, did in sorted(steps, key=lambda step: step[0].time)[::-1]
    ]


def _did(step: list[Judgement]) -> str:
    first, moves = step[0], [one for one in step if one.kind == "move"]
    posts = counted(len(moves), "post")
    if first.kind == "new":
        made = f"made claim {first.claim}" + (f" of {posts}" if moves else "")
        return f"split {posts} off claim {first.value}, as claim {first.claim}" if first.value else made
    if first.kind == "merge":
        return f"merged claim {', '.join(str(one.claim) for one in step)} into {first.value}"
    if first.kind != "move":
        return ", and ".join(map(_set, step))
    if not first.claim:
        return f"took out {posts}"
    stance = step[-1].value
    if all(one.value == str(first.claim) for one in moves):
        return f"listed {posts} under “{stance}”"
    return f"moved {posts} to claim {first.claim}"


def _set(judgement: Judgement) -> str:
    kind, value = judgement.kind, judgement.value
    if kind == "fact_check":
        return f"gave it the fact-check of “{listed(json.loads(value)['claim'])}”"
    if kind == "rejection":
        return f"rejected the fact-check of “{listed(value)}”"
    name = "wording" if kind == "text" else kind
    said = _VERDICT_WORDS.get(value, value) if kind == "verdict" else value
    return f"set the {name} to “{said}”" if value else f"cleared the {name}"
