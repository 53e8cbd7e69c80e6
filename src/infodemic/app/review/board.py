"""The register of every day's claims, held in memory, since reading it takes seconds in a large workspace."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from infodemic.coordination.groups import Group
from infodemic.records.fact_checks import FactCheck
from infodemic.records.judgements import Judgement
from infodemic.store.database import AMONG
from infodemic.store.decisions import Decisions
from infodemic.store.queue import Queue
from infodemic.store.register import Entry
from infodemic.store.snapshot import Snapshot
from infodemic.text.repeats import folded

Repeats = dict[FactCheck, list[int]]
"""The numbers of the posts that repeat each fact-checked claim."""
_OF_THE_CLAIM_ALONE = ("verdict", "status", "owner", "note")
"""The edits that change nothing that a line says of its posts."""


@dataclass(frozen=True)
class Line:
    """A claim, with what the pages need of its posts."""

    entry: Entry
    example: str
    """Its clearest post."""
    unclear: int
    repeating: np.ndarray
    """The numbers of the posts that repeat it."""
    checked: Repeats

    @classmethod
    def of(cls, entry: Entry, queue: Queue, own: np.ndarray) -> Self:
        rows = clearest_first(queue, own)
        repeating = [row for row in rows if queue.stances[row] == "repeats"]
        example = queue.posts.texts[(repeating or rows)[0]] if rows else ""
        unclear = entry.posts - entry.disputing - len(repeating)
        return cls(entry, example, unclear, queue.numbers[repeating], _repeats(queue, rows))

    @cached_property
    def words(self) -> str:
        """What a search of the register looks in."""
        decided = self.entry.decided
        return folded(" ".join([self.entry.text, self.example, decided.get("owner", ""), decided.get("note", "")]))


@dataclass(frozen=True)
class Board:
    run: int
    judgements: list[Judgement]
    decisions: Decisions
    lines: dict[int, Line]
    """By the claim's number, the most pressing first."""
    stories: dict[int, str]
    compared_with: str | None
    arrivals: dict[int, int]
    """The number of the first post that each run added."""
    checks: dict[str | None, FactCheck]
    unclaimed: Repeats
    accounts: pl.DataFrame
    groups: list[Group]

    @classmethod
    def read(cls, snapshot: Snapshot) -> Self:
        decisions, store = snapshot.decisions, snapshot.store
        queue = snapshot.posts(f"claim NOT NULL OR fact_check NOT NULL OR key {AMONG}", decisions.corrected)
        register = snapshot.register(queue, every=True)
        return cls(
            snapshot.run.id,
            snapshot.judgements,
            decisions,
            {entry.id: Line.of(entry, queue, entry.rows) for entry in register.ranked},
            register.stories,
            register.compared_with,
            dict(store.select("SELECT i.run, min(p.id) FROM posts p JOIN imports i ON i.id = import GROUP BY 1")),
            store.fact_checks_by_key(),
            _repeats(queue, np.flatnonzero(queue.claims == 0).tolist()),
            snapshot.accounts,
            snapshot.groups(),
        )

    def patched(self, snapshot: Snapshot) -> Self:
        """Read again only the claims that edits have touched. The order, trends and accounts wait for a full read."""
        decisions, changed = snapshot.decisions, set(self.judgements) ^ set(snapshot.judgements)
        touched = self._touched(snapshot, {one for one in changed if one.kind not in _OF_THE_CLAIM_ALONE})
        fresh = {
            number: replace(line, entry=replace(line.entry, decided=decisions.of(number)))
            for number in {decisions.claim(one.claim) for one in changed} - touched
            if (line := self.lines.get(number))
        }
        for entry in snapshot.entries(touched):
            change = self.lines[entry.id].entry.change if entry.id in self.lines else None
            fresh[entry.id] = Line.of(replace(entry, change=change), *snapshot.of_claim(entry.id))
        lines = {number: line for number, line in self.lines.items() if number in fresh or number not in touched}
        return replace(self, judgements=snapshot.judgements, decisions=decisions, lines=lines | fresh)

    def _touched(self, snapshot: Snapshot, changed: set[Judgement]) -> set[int]:
        """Return the claims that the edits name, and those that their posts were in or are in now."""
        touched: set[int] = set()
        named = {number for one in changed for number in claims_named(one)}
        query = f"SELECT DISTINCT key, claim, stance FROM posts WHERE key {AMONG}"
        posts = snapshot.store.select(query, [one.post for one in changed if one.post])
        for decisions in (self.decisions, snapshot.decisions):
            touched |= {*map(decisions.claim, named), *(decisions.placed(*post)[0] for post in posts)}
        return touched - {0}


def clearest_first(queue: Queue, rows: np.ndarray) -> list[int]:
    return rows[np.lexsort((rows, -queue.clarity[rows]))].tolist()


def claims_named(judgement: Judgement) -> tuple[int, int]:
    """Return its claim, and the one that it was merged into or came from, or 0."""
    return judgement.claim, int(judgement.value or 0) if judgement.kind in ("merge", "move", "new") else 0


def _repeats(queue: Queue, rows: list[int]) -> Repeats:
    found = defaultdict(list)
    for row in rows:
        if (match := queue.matches[row]) and match.stance == "repeats":
            found[match.fact_check].append(int(queue.numbers[row]))
    return dict(found)
