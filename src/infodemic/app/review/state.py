"""What one request sees: the stored posts, the labels and the open run."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from infodemic.app.review.runs import OpenRun
from infodemic.errors import InputError
from infodemic.store.labels import Answer
from infodemic.store.tally import Tally

View = dict[str, Any]
"""What the page is sent, as JSON."""
Number = Annotated[int, Field(gt=-(2**63), lt=2**63)]
"""One that SQLite can hold."""


class Labels:
    """One revision of the label store."""

    def __init__(self, revision: int, history: Sequence[Answer]) -> None:
        self.revision, self.tally = revision, Tally(history)
        self.verdicts, self.disputed = self.tally.verdicts(), set(self.tally.disputed())
        self.answers = {answer.id: answer for answer in history}
        self.history: dict[str, list[Answer]] = {}
        """By the post's key, oldest first."""
        for answer in history:
            self.history.setdefault(answer.key, []).append(answer)

    def shown(self, key: str) -> str | None:
        return "disputed" if key in self.disputed else self.verdicts.get(key)


@dataclass(frozen=True)
class Post:
    id: int
    """Its row in the post store. A post that only a label remembers has that answer's id, negated."""
    key: str
    text: str
    post_id: str
    day: int | None
    copies: int = 1
    score: float | None = None
    flag: bool = False
    date: str | None = None
    link: str | None = None
    claim_id: str | None = None
    disputes: bool = False
    fact_check_claim: str | None = None
    fact_check_url: str | None = None
    stance: str | None = None


_SELECT = f"SELECT {', '.join(field.name for field in fields(Post))} FROM posts"


@dataclass(frozen=True)
class State:
    database: sqlite3.Connection
    labels: Labels
    run: OpenRun

    @cached_property
    def dates(self) -> dict[int | None, str]:
        """By the day's id, the latest run's first."""
        return dict(self.database.execute("SELECT id, date FROM days ORDER BY run DESC"))

    def post(self, number: int) -> Post:
        if answer := self.labels.answers.get(-number):
            return self._remembered(answer)
        if row := self.database.execute(f"{_SELECT} WHERE id = ?", (number,)).fetchone():
            return Post(*row)
        raise InputError("That post is no longer in the run folder. Reload the page.")

    def post_with(self, key: str) -> Post:
        """Return the open run's copy of a post, or else the latest."""
        query = f"{_SELECT} WHERE key = ? AND leader ORDER BY day = ? DESC, day DESC LIMIT 1"
        if row := self.database.execute(query, (key, self.run.day)).fetchone():
            return Post(*row)
        if key not in self.labels.history:
            raise InputError("The posts under review have changed. Try again in a moment.")
        return self._remembered(self.labels.history[key][-1])

    def drawn_post(self, draw: int) -> Post:
        pool = self.run.pool
        row = pool.order[draw]
        query = f"{_SELECT} INDEXED BY posts_by_key WHERE key = ? AND day = ? AND text = ? AND post_id = ? LIMIT 1"
        found = self.database.execute(query, (pool.keys[row], self.run.day, pool.texts[row], pool.ids[row])).fetchone()
        return Post(*found) if found else self.post_with(pool.keys[row])

    def only_labelled(self) -> list[Post]:
        """Return the labelled posts that are not in the post store: purged ones, and those from labels files."""
        query = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM posts WHERE posts.key = value)"
        keys = self.database.execute(query, (json.dumps(list(self.labels.verdicts)),))
        return [self._remembered(self.labels.history[key][-1]) for (key,) in keys]

    def is_live(self, day: int | None) -> bool:
        return self.run.live and day == self.run.day

    def score(self, key: str, day: int | None, stored: float | None) -> float | None:
        return self.run.fit.scores.get(key, stored) if self.is_live(day) else stored

    @cached_property
    def _day_of_target(self) -> dict[str, int]:
        return dict(self.database.execute("SELECT target, id FROM days"))

    def _remembered(self, answer: Answer) -> Post:
        return Post(-answer.id, answer.key, answer.text, answer.post_id, self._day_of_target.get(answer.target))
