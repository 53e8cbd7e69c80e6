"""The workspace at one moment. The queue, the report, the terminal and the page all take their figures from here."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from infodemic.coordination.groups import Group
from infodemic.records.judgements import Judgement
from infodemic.records.table import Table
from infodemic.store.accounts import Spread, accounts_of, stored_groups
from infodemic.store.database import AMONG
from infodemic.store.decisions import Decisions
from infodemic.store.posts import MIGRATED_DAY, PostStore, Run, Target, in_run
from infodemic.store.queue import Queue, Reading
from infodemic.store.register import IN_CLAIMS, Backdrop, Entry, Register, entries_of, history_of, register_of
from infodemic.store.shares import Measured, by_day, shares_of
from infodemic.store.tally import Tally
from infodemic.text.repeats import post_key

_TOP_CLAIMS, _FIRST_POSTS = 10, 5
"""What the docs promise of `--json`."""


@dataclass
class Snapshot:
    """It reads `store` only when asked, so it lasts as long as that transaction. `adapt` must have been run."""

    store: PostStore
    tally: Tally
    judgements: list[Judgement]
    held: Sequence[str] = ()
    """Texts that the caller holds, which a queue of as many then shares."""

    @cached_property
    def run(self) -> Run:
        """The last run of `adapt`."""
        run = self.store.last_run(adapting=True)
        assert run
        return run

    @cached_property
    def targets(self) -> list[Target]:
        """By date, up to the last run's."""
        targets = self.store.targets()
        return targets[: 1 + [target.id == self.run.target for target in targets].index(True)]

    @property
    def target(self) -> Target:
        return self.targets[-1]

    @cached_property
    def decisions(self) -> Decisions:
        return Decisions(self.judgements, self.store.joined_claims())

    @property
    def reach_unit(self) -> str:
        return self.run.figures.get("reach_unit") or ""

    @property
    def is_reportable(self) -> bool:
        """Earlier releases did not record all that their last report says."""
        return "to_read" in self.run.figures

    def posts(self, where: str = "1", *values: object, lean: bool = False) -> Queue:
        """The posts of every day that fit an SQL condition."""
        numbers = [number for (number,) in self.store.select(f"SELECT id FROM posts WHERE {where}", *values)]
        held = dict(zip(self.held, self.held, strict=True)) if 2 * len(numbers) > len(self.held) else {}
        return Queue.read(self.store, numbers, Reading(self.tally, self.decisions, self.reach_unit, held, lean))

    @cached_property
    def queue(self) -> Queue:
        """The posts that were last given."""
        return self.posts(in_run(self.run.id))

    def claimed(self, every_day: bool = False) -> Queue:
        """Those of them, or of all posts, that are in a claim or were taken out of one."""
        where = f"(claim NOT NULL OR key {AMONG}) AND {1 if every_day else in_run(self.run.id)}"
        return self.posts(where, self.decisions.corrected)

    @cached_property
    def _backdrop(self) -> Backdrop:
        return Backdrop.read(self.store, self.decisions, self.target, self.reach_unit)

    def register(self, queue: Queue, every: bool = False) -> Register:
        return register_of(self.store, self.decisions, self._backdrop, queue, every)

    def of_claim(self, claim: int) -> tuple[Queue, np.ndarray]:
        """Return posts of every day, and the rows of those that are in a claim."""
        queue = self.posts(IN_CLAIMS, self.decisions.parts(claim), self.decisions.corrected)
        return queue, np.flatnonzero(queue.claims == claim)

    def entries(self, numbers: Iterable[int]) -> list[Entry]:
        """Return these claims over every day, with no trend, reading only their own posts."""
        claims = set(map(self.decisions.claim, numbers)) - {0}
        parts = [part for claim in claims for part in self.decisions.parts(claim)]
        history = history_of(self.store, self.decisions, self.reach_unit, parts)
        queue = self.posts(IN_CLAIMS, parts, self.decisions.corrected)
        return entries_of(self.store, self.decisions, queue, claims, history, {})

    def spread(self, claim: int) -> Spread:
        return Spread.of(*self.of_claim(claim))

    @cached_property
    def every_claim(self) -> Register:
        """With their days, verdicts and fact-checks, but none of their posts."""
        return self.register(self.posts("0"), every=True)

    @cached_property
    def accounts(self) -> pl.DataFrame:
        has_authors = self.store.select("SELECT 1 FROM posts WHERE author NOT NULL LIMIT 1")
        debunked = {entry.id for entry in self.every_claim.ranked if entry.is_debunked} if has_authors else set()
        return accounts_of(self.store, self.decisions, self.reach_unit, debunked)

    def groups(self) -> list[Group]:
        return stored_groups(self.store)

    @cached_property
    def shares(self) -> list[Measured]:
        return shares_of(self.targets, self.tally)

    def label_table(self) -> Table:
        """Every day's labels, as they are exported. `day` is the post's, while the workspace has the post."""
        table, dates = (
            self.tally.table(self.store.pool(self.run.target)),
            {day.id: day.date for day in self.store.days()},
        )
        query = "SELECT day FROM posts WHERE key = ? ORDER BY ifnull(post_id, '') != ?, text != ?, run DESC LIMIT 1"
        found = (self.store.select(query, post_key(text), post_id, text) for post_id, text, *_ in table.rows())
        return Table([*table.names, "day"], [*table.columns, [dates[own[0][0]] if own else "" for own in found]])

    def conflicts(self) -> list[dict[str, Any]]:
        """Each post that has both labels, with the one that stands meanwhile and who gave which."""
        voices = {key: self.tally.voices(key) for key in self.tally.conflicts}
        return [
            {
                "id": next((answer.post_id for answer in answers if answer.post_id), ""),
                "text": answers[-1].text,
                "label": self.tally.verdicts[key],
                "labels": [{"by": answer.giver, "label": answer.verdict} for answer in answers],
            }
            for key, answers in voices.items()
        ]

    def figures(self) -> dict[str, Any]:
        """What labels say of the last run's posts, and of those before."""
        days = [day for day in self.store.days() if day.date <= self.target.date or day.name == MIGRATED_DAY]
        return asdict(self.shares[-1]) | {
            "labels": self.tally.counts(),
            "samples": list(map(asdict, self.shares)),
            "days": list(map(asdict, by_day(days, self.targets, self.shares))),
        }

    def summary(self) -> dict[str, Any]:
        """The last run's figures, with its claims and all that labels say as they are now."""
        top = (
            f"id IN (SELECT id FROM (SELECT id, max(score) FROM posts WHERE {in_run(self.run.id)} AND read_first "
            "GROUP BY ifnull(claim, -id) ORDER BY 2 DESC, id LIMIT ?))"  # or one rumour would fill them
        )
        first, copies = (
            self.posts(top, _FIRST_POSTS),
            "SELECT count(*) FROM posts WHERE key = ? AND run = ?",
        )
        posts = [
            {
                "id": first.posts.ids[row],
                "text": first.posts.texts[row],
                "score": float(first.scores[row]),
                "copies": self.store.select(copies, first.keys[row], self.run.id)[0][0],
                "claim_id": int(first.claims[row]) or None,
                "link": first.posts.links[row] or None,
            }
            for row in (-first.scores).argsort(kind="stable")
        ]
        claims = self.register(self.claimed()).ranked
        return (
            {"run": self.run.id, "time": self.run.time}
            | self.run.figures
            | self.figures()
            | {"claims": len(claims), "top_claims": [claim.row() for claim in claims[:_TOP_CLAIMS]]}
            | {"read_first": posts, "conflicts": self.conflicts()}
        )
